#include "bounds/certifier.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstdlib>
#include <limits>

#include "bounds/kmer_sampler.hpp"

// Throughout this file the coordinates are transposed if necessary, so that the words are the
// query's and their occurrences the target's.

namespace wavetile::bounds {
namespace {

using WordSampler = KmerSampler<kMaxWordPatternBits / 2>;

/// Two bounds are evaluated together. They differ in the cost of a diagonal.
constexpr int kBoundCount = 2;
using Potentials = std::array<std::int64_t, kBoundCount>;
constexpr std::int64_t kInfinity = std::numeric_limits<std::int64_t>::max() / 2;

Segment orient_segment(Segment segment, bool is_transposed) {
  if (is_transposed) {
    const auto [begin, end, begin_skips, end_skips] = segment.region;
    segment.region = {begin.transpose(), end.transpose(), begin_skips.transpose(),
                      end_skips.transpose()};
  }
  return segment;
}

/// The diagonals that an alignment which costs no more than the guide can visit, and the split of
/// the query into blocks that are long compared with that band.
struct BlockLayout {
  std::int64_t min_diagonal;
  std::int64_t max_diagonal;
  int block_count;

  BlockLayout(const CutContext& context, const Segment& segment) {
    const Region& region = segment.region;
    const std::int64_t max_gap_bases = segment.get_cost() / context.penalties.get_min_extend();
    const int first = region.begin.get_diagonal();
    const int last = region.end.get_diagonal();
    if (region.is_global()) {
      const std::int64_t margin = (max_gap_bases - std::abs(last - first)) / 2;
      min_diagonal = std::min(first, last) - margin;
      max_diagonal = std::max(first, last) + margin;
    } else {
      min_diagonal = first - region.begin_skips.query - max_gap_bases;
      max_diagonal = first + region.begin_skips.target + max_gap_bases;
    }
    const std::int64_t block_length =
        std::max<std::int64_t>(context.block_length, 2 * (max_diagonal - min_diagonal));
    block_count = std::max(1, static_cast<int>(region.get_size().query / block_length));
  }
};

/// Counts k-mers by hash as 0, 1 or "more". A collision can only raise a count.
class OccurrenceTable {
 public:
  OccurrenceTable(std::int64_t expected_count, std::int64_t max_bytes) {
    // 16 to 32 counters of two bits for each k-mer, so that collisions lose 3% to 6% of the words.
    const std::uint64_t word_count = std::max<std::uint64_t>(
        1, std::min(std::bit_ceil(static_cast<std::uint64_t>(expected_count)),
                    std::bit_floor(static_cast<std::uint64_t>(max_bytes) / sizeof(std::uint32_t))));
    words_.resize(word_count);
    shift_ = 60 - std::countr_zero(word_count);
  }

  void add(std::uint64_t hash) {
    const std::uint64_t index = hash >> shift_;
    std::uint32_t& word = words_[index >> 4U];
    const std::uint32_t bit = 1U << (2 * (index & 15U));
    word |= bit | (word & bit) << 1U;
  }

  /// 0, 1, or 3 for more.
  [[nodiscard]] unsigned get_count(std::uint64_t hash) const {
    const std::uint64_t index = hash >> shift_;
    return (words_[index >> 4U] >> (2 * (index & 15U))) & 3U;
  }

 private:
  std::vector<std::uint32_t> words_;
  std::int64_t shift_;
};

/// The maximal runs of ambiguous letters in part of a sequence.
class AmbiguousRuns {
 public:
  struct Counts {
    std::int64_t base_count;
    std::int64_t run_count;
  };

  AmbiguousRuns() = default;
  AmbiguousRuns(PackedSequence sequence, int begin, int end) {
    for (int position = begin; position < end;) {
      const std::uint64_t mask = sequence.load_ambiguous_mask(position);
      const bool is_ambiguous = (mask & 1U) != 0;
      const int next =
          std::min(end, position + find_first_base(is_ambiguous ? mask ^ kLowBits : mask));
      if (is_ambiguous) {
        if (runs_.empty() || runs_.back().end != position) {
          runs_.push_back({position, position, runs_.empty() ? 0 : runs_.back().cumulative_count});
        }
        runs_.back().end = next;
        runs_.back().cumulative_count += next - position;
      }
      position = next;
    }
  }

  /// The bases before `position`, and the runs that begin before it.
  [[nodiscard]] Counts count_before(int position) const {
    const auto next = std::ranges::lower_bound(runs_, position, {}, &Run::begin);
    if (next == runs_.begin()) {
      return {0, 0};
    }
    return {next[-1].cumulative_count - std::max(0, next[-1].end - position), next - runs_.begin()};
  }

 private:
  struct Run {
    int begin;
    int end;
    int cumulative_count;  ///< The bases of this run and all earlier ones.
  };
  std::vector<Run> runs_;
};

/// An anchor that is tested. Its potentials count only the words and anchors of its own block.
struct Candidate {
  Cut cut;
  Potentials min_before;  ///< Over all earlier anchors.
  Potentials max_after;   ///< Over the later anchors up to and including the next candidate.
};

/// The potential of an anchor is the guide's cost before it less the lower bound before it.
struct BlockPotentials {
  std::vector<Candidate> candidates;  ///< The block's first anchor is the first.
  Potentials first = {-kInfinity, -kInfinity};
  Potentials min = {kInfinity, kInfinity};
  std::int64_t word_count = 0;
};

class Certifier {
 public:
  Certifier(const CutContext& context, const Guide& guide, const Segment& segment,
            const WordSettings& settings)
      : context_(context),
        guide_(guide),
        settings_(settings),
        segment_(orient_segment(segment, settings.uses_target_words)),
        layout_(context, segment_),
        query_(settings.uses_target_words ? context.pair.target : context.pair.query),
        target_(settings.uses_target_words ? context.pair.query : context.pair.target),
        has_ambiguous_costs_(context.penalties.ambiguous && query_.plane_count > 1),
        // The first makes skipped target bases neutral, and the second a long gap of target bases.
        diagonal_costs_{context.penalties.skip, context.penalties.get_min_extend()} {
    for (int bound = 0; bound < kBoundCount; ++bound) {
      word_costs_[bound] =
          context.penalties.get_word_cost(diagonal_costs_[bound], settings.word_length);
    }
    if (has_ambiguous_costs_) {
      const Region& region = segment_.region;
      query_ambiguous_ = {query_, region.begin.query, region.end.query};
      target_ambiguous_ = {target_, region.begin.target, region.end.target};
    }
  }

  [[nodiscard]] std::vector<Cut> certify_cuts() const {
    std::vector<BlockPotentials> blocks(layout_.block_count);
    context_.run_tasks(layout_.block_count, [&](int block) { blocks[block] = scan_block(block); });

    std::size_t candidate_count = 0;
    for (const BlockPotentials& block : blocks) {
      candidate_count += block.candidates.size();
    }
    std::vector<std::uint8_t> is_certified(candidate_count);
    for (int bound = 0; bound < kBoundCount; ++bound) {
      test_candidates(blocks, bound, is_certified);
    }
    std::vector<Cut> cuts;
    cuts.reserve(candidate_count);
    std::size_t index = 0;
    for (const BlockPotentials& block : blocks) {
      for (const Candidate& candidate : block.candidates) {
        if (is_certified[index++] != 0) {
          cuts.push_back({orient(candidate.cut.point), candidate.cut.cost});
        }
      }
    }
    return cuts;
  }

 private:
  [[nodiscard]] Point orient(Point point) const {
    return settings_.uses_target_words ? point.transpose() : point;
  }

  /// The least that an ambiguous query base costs, in a column or in a gap.
  [[nodiscard]] std::int64_t get_ambiguous_base_cost(int bound) const {
    return std::min(context_.penalties.ambiguous.value_or(0),
                    context_.penalties.get_min_extend() + diagonal_costs_[bound]);
  }

  /// What ambiguous letters before `point` add to its potential. The query's raise the lower bound.
  /// The target's lower it, as they break a word for less than the word cost: one word at each end
  /// of a run, and any that lie wholly opposite the run.
  [[nodiscard]] std::int64_t get_ambiguous_term(int bound, Point point) const {
    const std::int64_t column_cost = context_.penalties.ambiguous.value_or(0);
    const int length = settings_.word_length;
    const std::int64_t edge_discount = std::max<std::int64_t>(0, word_costs_[bound] - column_cost);
    const std::int64_t base_discount =
        std::max<std::int64_t>(0, ((word_costs_[bound] + length - 1) / length) - column_cost);
    const auto [base_count, run_count] = target_ambiguous_.count_before(point.target);
    return (2 * edge_discount * run_count) + (base_discount * base_count) -
           (get_ambiguous_base_cost(bound) * query_ambiguous_.count_before(point.query).base_count);
  }

  /// The potential of a point of the guide, without the words before it.
  [[nodiscard]] std::int64_t get_potential(int bound, Point point, std::int64_t cost) const {
    const std::int64_t potential =
        cost - (std::int64_t{diagonal_costs_[bound]} * point.get_diagonal());
    if (has_ambiguous_costs_) [[unlikely]] {
      return potential + get_ambiguous_term(bound, point);
    }
    return potential;
  }

  /// The most by which skipping up to `skips` bases at one end costs less than the lower bound
  /// charges for them. The query bases that may be skipped begin at `first_query_position`.
  [[nodiscard]] std::int64_t get_skip_discount(int bound, Point skips,
                                               int first_query_position) const {
    const std::int64_t skip_cost = context_.penalties.skip;
    std::int64_t query_discount = 0;
    if (skips.query > 0) {
      // The discount is linear in the number of words touched, so it peaks at the fewest or most.
      for (const std::int64_t extra_words : {0, (skips.query - 1) / settings_.word_length}) {
        const std::int64_t base_count = 1 + (extra_words * settings_.word_length);
        query_discount =
            std::max(query_discount, (word_costs_[bound] * (1 + extra_words)) -
                                         ((skip_cost + diagonal_costs_[bound]) * base_count));
      }
      query_discount +=
          get_ambiguous_base_cost(bound) *
          (query_ambiguous_.count_before(first_query_position + skips.query).base_count -
           query_ambiguous_.count_before(first_query_position).base_count);
    }
    return std::max(query_discount, (diagonal_costs_[bound] - skip_cost) * skips.target);
  }

  /// Greedily chooses disjoint words that occur in the target either nowhere, or once and on the
  /// guide. The latter are the anchors.
  [[nodiscard]] BlockPotentials scan_block(int block_index) const {
    const Region& region = segment_.region;
    const int word_length = settings_.word_length;
    const auto get_block_begin = [&](int index) {
      return region.begin.query +
             get_part_offset(region.get_size().query, layout_.block_count, index);
    };
    const int begin = get_block_begin(block_index);
    const int end = get_block_begin(block_index + 1);
    const auto clamp_to_target = [&](std::int64_t position) {
      return static_cast<int>(
          std::clamp<std::int64_t>(position, region.begin.target, region.end.target));
    };
    const int window_begin = clamp_to_target(begin + layout_.min_diagonal);
    const int window_end = clamp_to_target(end + layout_.max_diagonal);

    const WordSampler sampler(word_length, settings_.pattern_bits);
    OccurrenceTable table((window_end - window_begin) >> settings_.pattern_bits,
                          context_.max_table_bytes);
    sampler.for_each_kmer(target_, window_begin, window_end,
                          [&](int /*position*/, std::uint64_t hash) { table.add(hash); });

    BlockPotentials block;
    block.candidates.reserve(((end - begin) / std::max(settings_.cut_spacing, word_length)) + 1);
    Potentials min_before = block.min;
    Potentials max_after = block.first;
    const auto finish_candidate = [&] {
      (block.candidates.empty() ? block.first : block.candidates.back().max_after) = max_after;
      max_after = {-kInfinity, -kInfinity};
    };

    const PackedSequence query = query_;
    const int last_position = end - word_length;
    int position = begin;
    int next_candidate_position = begin;
    std::int64_t word_count = 0;
    // Advances `position` to the next word that starts at or before `last` and has `count`
    // occurrences.
    const auto find_word = [&](int last, unsigned count) {
      while (position <= last) {
        const std::uint64_t selected = sampler.select_positions(query.load_bases(position));
        position += selected == 0 ? WordSampler::kStride : std::countr_zero(selected) >> 1;
        if (selected == 0 || position > last) {
          continue;
        }
        if (table.get_count(sampler.hash_kmer(query.load_bases(position))) == count &&
            (query.load_ambiguous_mask(position) & get_prefix_bits(word_length)) == 0) {
          return true;
        }
        ++position;
      }
      return false;
    };
    const auto count_absent_words = [&](int last) {
      for (; find_word(last, 0); position += word_length) {
        ++word_count;
      }
    };

    auto run = std::ranges::partition_point(guide_.runs, [&](const MatchRun& other) {
      return orient(other.begin).query + other.length <= begin;
    });
    for (; run != guide_.runs.end() && position <= last_position; ++run) {
      const Point run_begin = orient(run->begin);
      const int last_anchor_position =
          std::min(last_position, run_begin.query + run->length - word_length);
      if (run->length < word_length) {
        continue;
      }
      count_absent_words(std::min(last_position, run_begin.query - 1));
      for (; find_word(last_anchor_position, 1); position += word_length, ++word_count) {
        const Point anchor = run_begin + (position - run_begin.query);
        Potentials potentials;
        for (int bound = 0; bound < kBoundCount; ++bound) {
          potentials[bound] =
              get_potential(bound, anchor, run->cost) - (word_costs_[bound] * word_count);
          max_after[bound] = std::max(max_after[bound], potentials[bound]);
        }
        if (position >= next_candidate_position) {
          next_candidate_position = position + settings_.cut_spacing;
          finish_candidate();
          // Between the anchor's first two matches, so that no gap spans the cut.
          block.candidates.push_back({{anchor + 1, run->cost}, min_before, {}});
        }
        for (int bound = 0; bound < kBoundCount; ++bound) {
          min_before[bound] = std::min(min_before[bound], potentials[bound]);
        }
      }
    }
    count_absent_words(last_position);
    finish_candidate();
    block.min = min_before;
    block.word_count = word_count;
    return block;
  }

  /// An alignment that uses anchors a and b and none between them is strictly worse than with the
  /// guide between them if potential(b) < potential(a) - word cost. A candidate is certified if
  /// that holds for all a before it and all b after it, where the segment's ends count as anchors.
  void test_candidates(const std::vector<BlockPotentials>& blocks, int bound,
                       std::vector<std::uint8_t>& is_certified) const {
    const Region& region = segment_.region;
    const std::int64_t word_cost = word_costs_[bound];
    std::vector<std::int64_t> min_before_block;
    std::int64_t min_before = get_potential(bound, region.begin, segment_.begin_cost) -
                              get_skip_discount(bound, region.begin_skips, region.begin.query);
    std::int64_t offset = 0;  // The cost of the words of earlier blocks.
    for (const BlockPotentials& block : blocks) {
      min_before_block.push_back(min_before);
      min_before = std::min(min_before, block.min[bound] - offset - word_cost);
      offset += word_cost * block.word_count;
    }

    std::int64_t max_after =
        get_potential(bound, region.end, segment_.end_cost) - offset +
        get_skip_discount(bound, region.end_skips, region.end.query - region.end_skips.query);
    std::size_t index = is_certified.size();
    for (std::size_t block_index = blocks.size(); block_index-- > 0;) {
      const BlockPotentials& block = blocks[block_index];
      offset -= word_cost * block.word_count;
      for (auto candidate = block.candidates.rbegin(); candidate != block.candidates.rend();
           ++candidate) {
        max_after = std::max(max_after, candidate->max_after[bound] - offset);
        min_before = std::min(min_before_block[block_index],
                              candidate->min_before[bound] - offset - word_cost);
        is_certified[--index] |= static_cast<std::uint8_t>(max_after < min_before);
      }
      max_after = std::max(max_after, block.first[bound] - offset);
    }
  }

  const CutContext& context_;
  const Guide& guide_;
  WordSettings settings_;
  Segment segment_;
  BlockLayout layout_;
  PackedSequence query_;
  PackedSequence target_;
  bool has_ambiguous_costs_;
  std::array<int, kBoundCount> diagonal_costs_;
  Potentials word_costs_{};
  AmbiguousRuns query_ambiguous_;
  AmbiguousRuns target_ambiguous_;
};

}  // namespace

int get_window_length(const CutContext& context, const Segment& segment, bool uses_target_words) {
  const Segment oriented = orient_segment(segment, uses_target_words);
  const BlockLayout layout(context, oriented);
  const Point size = oriented.region.get_size();
  return static_cast<int>(std::min<std::int64_t>(
      size.target, (size.query / layout.block_count) + layout.max_diagonal - layout.min_diagonal));
}

std::vector<Cut> certify_cuts(const CutContext& context, const Guide& guide, const Segment& segment,
                              const WordSettings& settings) {
  return Certifier(context, guide, segment, settings).certify_cuts();
}

}  // namespace wavetile::bounds
