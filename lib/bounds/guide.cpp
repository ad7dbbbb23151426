#include "bounds/guide.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstdlib>
#include <limits>
#include <utility>

#include "bounds/kmer_chain.hpp"

namespace wavetile::bounds {
namespace {

/// One k-mer in 256 is enough to keep the greedy alignment on the right copy of a repeat.
constexpr int kSparsePatternBits = 8;

/// Extends an alignment from its last point, and records it in a `Guide`.
class GreedyAligner {
 public:
  GreedyAligner(const CutContext& context, Point start, Guide& guide)
      : context_(context), penalties_(context.penalties), guide_(guide), point_(start) {}

  /// Aligns up to exactly `end`. `depth` counts the enclosing calls.
  void align_to(Point end, int depth = 0) {
    // Each level is linear in the length, so this bounds the time on any input.
    constexpr int kMaxDepth = 6;
    constexpr int kMinChainedLength = 24;
    do {
      align_isolated_edits(end);
    } while ((end - point_).get_min() > 0 && align_edit_cluster(end));

    const Point gap_end = end - context_.pair.count_matches_before(end, (end - point_).get_min());
    const Point size = gap_end - point_;
    if (depth < kMaxDepth && size.get_min() >= kMinChainedLength) {
      // 64 to 128 k-mers of the shorter side, but at most a quarter of all.
      const int pattern_bits =
          std::clamp(static_cast<int>(std::bit_width(static_cast<unsigned>(size.get_min()))) - 7, 2,
                     kSparsePatternBits);
      std::vector<Point> chain = find_kmer_chain(context_, {point_, gap_end}, pattern_bits);
      if (!chain.empty()) {
        chain.push_back(end);
        for (const Point point : chain) {
          align_to(point, depth + 1);
        }
        return;
      }
    }
    align_with_one_gap(gap_end);
    add_matches((end - gap_end).query);
  }

 private:
  void add_matches(int length) {
    if (!guide_.runs.empty() && guide_.runs.back().begin + guide_.runs.back().length == point_) {
      guide_.runs.back().length += length;
    } else if (length > 0) {
      guide_.runs.push_back({point_, length, guide_.cost});
    }
    point_ = point_ + length;
  }

  /// Aligns matches, and one-base edits that are followed by matches, as far as possible.
  void align_isolated_edits(Point end) {
    constexpr int kMinMatchCount = 6;
    const SequencePair pair = context_.pair;
    add_matches(pair.count_matches_after(point_, (end - point_).get_min()));

    const std::int64_t gap_cost = penalties_.get_gap_cost(1);
    const std::int64_t mismatch_cost = penalties_.mismatch;
    Point point = point_;
    std::int64_t cost = guide_.cost;
    while ((end - point).get_min() > 1) {
      // Bits 0 and 1 of a key are the edit's step in the query and the target. The longest run
      // wins, and the mismatch among equals.
      const auto get_key = [&](Point step) {
        return (find_first_base(pair.load_mismatch_mask(point + step)) << 2) | (step.target << 1) |
               step.query;
      };
      const int key = std::max({get_key({1, 1}), get_key({1, 0}), get_key({0, 1})});
      if (key >> 2 < kMinMatchCount) {
        break;
      }
      point = point + Point{key & 1, (key >> 1) & 1};
      cost += gap_cost + (((key >> 1) & key & 1) * (mismatch_cost - gap_cost));
      const int length = pair.count_matches_after(point, (end - point).get_min());
      guide_.runs.push_back({point, length, cost});
      point = point + length;
    }
    point_ = point;
    guide_.cost = cost;
  }

  /// Aligns up to the cheapest nearby run of 8 matches. False if there is none before `end`.
  bool align_edit_cluster(Point end) {
    constexpr int kMaxShift = 24;
    constexpr int kRunLength = 8;
    constexpr int kMaxOffset = kLoadBases - kRunLength;
    std::int64_t best_cost = std::numeric_limits<std::int64_t>::max();
    Point best = point_;
    const auto try_diagonal = [&](Point start, std::int64_t gap_cost) {
      const int max_offset = std::min(kMaxOffset, (end - start).get_min() - 1);
      if (max_offset < 0) {
        return;
      }
      std::uint64_t blocked = context_.pair.load_mismatch_mask(start);
      blocked |= blocked >> 2U;
      blocked |= blocked >> 4U;
      blocked |= blocked >> 8U;
      const int offset = find_first_base(~blocked & kLowBits);
      // About half of the columns before the run are mismatches, and the last one is.
      const std::int64_t cost = gap_cost + (penalties_.mismatch * (offset + (offset > 0)) / 2);
      if (offset <= max_offset && cost < best_cost) {
        best_cost = cost;
        best = start + offset;
      }
    };
    try_diagonal(point_, 0);
    for (int shift = 1; shift <= kMaxShift; ++shift) {
      const std::int64_t gap_cost = penalties_.get_gap_cost(shift);
      if (gap_cost >= best_cost) {
        break;
      }
      try_diagonal(point_ + Point{shift, 0}, gap_cost);
      try_diagonal(point_ + Point{0, shift}, gap_cost);
    }
    if (best == point_) {
      return false;
    }
    align_with_one_gap(best);
    return true;
  }

  /// Aligns up to `end` with at most one gap, at its best position, or else with two gaps alone.
  void align_with_one_gap(Point end) {
    const SequencePair& pair = context_.pair;
    const Point size = end - point_;
    const int column_count = size.get_min();
    const std::int64_t discount =
        penalties_.mismatch - penalties_.ambiguous.value_or(penalties_.mismatch);
    // The cost of all columns on the last diagonal, and its change as a prefix moves to the first.
    std::int64_t column_cost = 0;
    std::int64_t change = 0;
    std::int64_t min_change = 0;
    for (int offset = 0; offset < column_count; offset += kLoadBases) {
      const std::array<Point, 2> points = {point_ + offset, end - column_count + offset};
      const std::array mismatches = {pair.load_mismatch_mask(points[0]),
                                     pair.load_mismatch_mask(points[1])};
      const std::array ambiguous = {pair.load_ambiguous_mask(points[0]),
                                    pair.load_ambiguous_mask(points[1])};
      for (int bit = 0; bit < 2 * std::min(kLoadBases, column_count - offset); bit += 2) {
        const auto get_cost = [&](int diagonal) {
          return (static_cast<int>((mismatches[diagonal] >> bit) & 1U) * penalties_.mismatch) -
                 (static_cast<int>((ambiguous[diagonal] >> bit) & 1U) * discount);
        };
        column_cost += get_cost(1);
        change += get_cost(0) - get_cost(1);
        min_change = std::min(min_change, change);
      }
    }
    guide_.cost +=
        std::min(penalties_.get_gap_cost(std::abs(size.get_diagonal())) + column_cost + min_change,
                 penalties_.get_gap_cost(size.query) + penalties_.get_gap_cost(size.target));
    point_ = end;
  }

  const CutContext& context_;
  FoldedPenalties penalties_;
  Guide& guide_;
  Point point_;
};

}  // namespace

Guide find_guide(const CutContext& context, const Region& region) {
  // From a corner, one task needs a chain only once its greedy alignment fails.
  std::vector<Point> points;
  if (!region.is_global() || region.get_size().get_min() >= 2 * context.block_length) {
    points = find_kmer_chain(context, region, kSparsePatternBits);
  }
  // A short query in a long target has few sampled k-mers, and no corner to start from.
  for (int bits = kSparsePatternBits - 3; points.empty() && !region.is_global() && bits > 0;
       bits -= 3) {
    points = find_kmer_chain(context, region, bits);
  }
  const Point start = points.empty() ? region.begin : region.get_nearest_start(points.front());
  const Point end = region.get_nearest_end(points.empty() ? start : points.back());
  points.insert(points.begin(), start);
  points.push_back(end);

  const int interval_count = static_cast<int>(points.size()) - 1;
  const int block_count =
      std::clamp((end - start).get_min() / context.block_length, 1, interval_count);
  std::vector<Guide> blocks(block_count);
  context.run_tasks(block_count, [&](int block) {
    const int first = get_part_offset(interval_count, block_count, block);
    const int last = get_part_offset(interval_count, block_count, block + 1);
    Guide guide;
    guide.runs.reserve((points[last] - points[first]).get_min() / 32);
    guide.cost =
        block == 0 ? std::int64_t{context.penalties.skip} * (start - region.begin).get_max() : 0;
    GreedyAligner aligner(context, points[first], guide);
    for (int index = first + 1; index <= last; ++index) {
      aligner.align_to(points[index]);
    }
    blocks[block] = std::move(guide);
  });

  std::size_t run_count = 0;
  for (const Guide& block : blocks) {
    run_count += block.runs.size();
  }
  Guide guide = std::move(blocks.front());
  guide.runs.reserve(run_count);
  for (int block = 1; block < block_count; ++block) {
    for (const MatchRun& run : std::exchange(blocks[block].runs, {})) {
      guide.runs.push_back({run.begin, run.length, guide.cost + run.cost});
    }
    guide.cost += blocks[block].cost;
  }
  guide.cost += std::int64_t{context.penalties.skip} * (region.end - end).get_max();
  return guide;
}

}  // namespace wavetile::bounds
