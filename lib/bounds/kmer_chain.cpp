#include "bounds/kmer_chain.hpp"

#include <algorithm>
#include <bit>
#include <cstdlib>
#include <limits>

#include "bounds/kmer_sampler.hpp"

namespace wavetile::bounds {
namespace {

using ChainSampler = KmerSampler<4>;

struct Kmer {
  int position;
  std::uint32_t hash;
};

/// The sampled k-mers of [`begin`, `end`) whose hash satisfies `is_kept`, by parallel block.
template <class Predicate>
std::vector<std::vector<Kmer>> collect_kmers(const CutContext& context, const ChainSampler& sampler,
                                             PackedSequence sequence, int begin, int end,
                                             const Predicate& is_kept) {
  const int block_count = std::max(1, (end - begin) / context.block_length / 4);
  std::vector<std::vector<Kmer>> blocks(block_count);
  context.run_tasks(block_count, [&](int block) {
    std::vector<Kmer> kmers;
    kmers.reserve(512);
    sampler.for_each_kmer(sequence, begin + get_part_offset(end - begin, block_count, block),
                          begin + get_part_offset(end - begin, block_count, block + 1),
                          [&](int position, std::uint64_t hash) {
                            if (const auto high = static_cast<std::uint32_t>(hash >> 32U);
                                is_kept(high)) {
                              kmers.push_back({position, high});
                            }
                          });
    blocks[block] = std::move(kmers);
  });
  return blocks;
}

/// The matches of sampled k-mers that occur once in each sequence's part of `region`, in order,
/// with the shorter sequence as the query. Hash collisions lose a few and may add false ones.
std::vector<Point> find_unique_matches(const CutContext& context, const Region& region,
                                       int kmer_length, int pattern_bits) {
  constexpr int kAbsent = -1;
  constexpr int kRepeated = -2;
  struct Slot {
    std::uint32_t hash = 0;
    int indexed_position = kAbsent;
    int scanned_position = kAbsent;
  };
  constexpr std::int64_t kMaxSlotCount = 1 << 17;  // Keeps the serial steps under 2 ms.

  // The shorter sequence is indexed. In these coordinates it is the query.
  const bool is_transposed = region.get_size().get_diagonal() < 0;
  const auto orient = [&](Point point) { return is_transposed ? point.transpose() : point; };
  const Point begin = orient(region.begin);
  const Point end = orient(region.end);
  const ChainSampler sampler(kmer_length, pattern_bits);

  // The table is direct-mapped. If it would be over half full, a share of the hashes is dropped.
  const std::uint32_t slot_range =
      std::bit_ceil(2U * (static_cast<unsigned>(end.query - begin.query) >> pattern_bits) + 16);
  const int slot_shift = std::countl_zero(slot_range) + 1;
  std::vector<Slot> slots(std::min<std::int64_t>(
      {slot_range, kMaxSlotCount, context.max_table_bytes / std::int64_t{sizeof(Slot)}}));
  const auto has_slot = [&](std::uint32_t hash) { return hash >> slot_shift < slots.size(); };

  const auto indexed_blocks =
      collect_kmers(context, sampler, is_transposed ? context.pair.target : context.pair.query,
                    begin.query, end.query, has_slot);
  for (const std::vector<Kmer>& block : indexed_blocks) {
    for (const auto [position, hash] : block) {
      Slot& slot = slots[hash >> slot_shift];
      slot = {hash, slot.hash == hash ? kRepeated : position, kAbsent};
    }
  }
  const auto is_indexed = [&](std::uint32_t hash) {
    return has_slot(hash) && slots[hash >> slot_shift].hash == hash;
  };
  for (const std::vector<Kmer>& block :
       collect_kmers(context, sampler, is_transposed ? context.pair.query : context.pair.target,
                     begin.target, end.target, is_indexed)) {
    for (const auto [position, hash] : block) {
      int& scanned_position = slots[hash >> slot_shift].scanned_position;
      scanned_position = scanned_position == kAbsent ? position : kRepeated;
    }
  }

  std::vector<Point> matches;
  for (const std::vector<Kmer>& block : indexed_blocks) {
    for (const auto [position, hash] : block) {
      const Slot& slot = slots[hash >> slot_shift];
      // Matches that overlap add nothing to a chain. Dropping them also restores the order.
      if (slot.indexed_position == position && slot.scanned_position >= 0 &&
          (matches.empty() || position >= matches.back().query + kmer_length)) {
        matches.push_back({position, slot.scanned_position});
      }
    }
  }
  return matches;
}

/// The longest subsequence of `points` whose target positions increase.
std::vector<Point> find_longest_increasing(const std::vector<Point>& points) {
  std::vector<int> tails;
  std::vector<int> predecessors(points.size());
  const auto get_target = [&](int index) { return points[index].target; };
  for (int index = 0; index < std::ssize(points); ++index) {
    if (tails.empty() || get_target(tails.back()) < get_target(index)) {
      predecessors[index] = tails.empty() ? -1 : tails.back();
      tails.push_back(index);
    } else {
      const auto tail = std::ranges::lower_bound(tails, get_target(index), {}, get_target);
      predecessors[index] = tail == tails.begin() ? -1 : tail[-1];
      *tail = index;
    }
  }
  std::vector<Point> chain(tails.size());
  int index = tails.empty() ? -1 : tails.back();
  for (auto point = chain.rbegin(); point != chain.rend(); ++point, index = predecessors[index]) {
    *point = points[index];
  }
  return chain;
}

/// The subsequence of `chain` that minimizes the cost of the gaps between its diagonals less a
/// reward for the matches around its points. That removes matches between copies of a repeat.
std::vector<Point> remove_outliers(const CutContext& context, const Region& region,
                                   const std::vector<Point>& chain) {
  constexpr int kMaxPredecessorCount = 16;
  constexpr int kMaxExtension = 2 * kLoadBases;
  const FoldedPenalties& penalties = context.penalties;
  const int match_reward = std::min(2 * penalties.get_min_extend(), penalties.mismatch / 2);
  const auto get_shift_cost = [&](Point from, Point to) {
    return penalties.get_gap_cost(std::abs((to - from).get_diagonal()));
  };

  std::vector<std::int64_t> costs(chain.size());
  std::vector<int> predecessors(chain.size(), -1);
  std::int64_t best_cost = get_shift_cost(region.begin, region.end);
  if (!region.is_global()) {
    best_cost = std::numeric_limits<std::int64_t>::max();
  }
  int last = -1;
  for (int index = 0; index < std::ssize(chain); ++index) {
    const Point point = chain[index];
    std::int64_t cost = get_shift_cost(region.get_nearest_start(point), point);
    for (int other = index - 1; other >= std::max(0, index - kMaxPredecessorCount); --other) {
      const std::int64_t other_cost = costs[other] + get_shift_cost(chain[other], point);
      if (other_cost < cost) {
        cost = other_cost;
        predecessors[index] = other;
      }
      if (chain[other].get_diagonal() == point.get_diagonal()) {
        break;
      }
    }
    const int match_count = context.pair.count_matches_after(
                                point, std::min(kMaxExtension, (region.end - point).get_min())) +
                            context.pair.count_matches_before(
                                point, std::min(kMaxExtension, (point - region.begin).get_min()));
    costs[index] = cost - (std::int64_t{match_reward} * match_count);
    if (const std::int64_t total =
            costs[index] + get_shift_cost(point, region.get_nearest_end(point));
        total < best_cost) {
      best_cost = total;
      last = index;
    }
  }
  std::vector<Point> kept;
  for (int index = last; index >= 0; index = predecessors[index]) {
    kept.push_back(chain[index]);
  }
  std::ranges::reverse(kept);
  return kept;
}

}  // namespace

std::vector<Point> find_kmer_chain(const CutContext& context, const Region& region,
                                   int pattern_bits) {
  // One k-mer in about 1,000 then has a random match.
  const int kmer_length = get_ceil_log4(region.get_size().get_max()) + 5;
  std::vector<Point> chain =
      find_longest_increasing(find_unique_matches(context, region, kmer_length, pattern_bits));
  if (region.get_size().get_diagonal() < 0) {
    std::ranges::transform(chain, chain.begin(), &Point::transpose);
  }
  return remove_outliers(context, region, chain);
}

}  // namespace wavetile::bounds
