#pragma once

#include <cstdint>

#include "bounds/seed_heuristic.hpp"
#include "dp/ambiguous_heuristic.hpp"
#include "dp/level.hpp"

namespace wavetile::dp {

/// Selects the diagonals of each checkpoint of the exact pass: all that an alignment within the
/// ceiling can visit during its level. So neither cost nor CIGAR depends on the ceiling.
template <class L, class F>
class RangeSelector {
 public:
  /// `seeds` may be empty.
  WT_INLINE RangeSelector(const AlignmentContext& context, int ceiling, const SeedHeuristic& seeds)
      : band_(get_band(context.costs, context.problem.pair, ceiling)),
        ceiling_(ceiling),
        seeds_(seeds) {}

  WT_INLINE void lower_ceiling(int bound) { ceiling_ = min(ceiling_, bound); }

  /// The range of the checkpoint at `antidiagonal`, which follows `previous`.
  [[nodiscard]] WT_INLINE DiagonalRange select_range(const AlignmentContext& context,
                                                     const Checkpoint& previous,
                                                     int antidiagonal) const {
    const Geometry& pair = context.problem.pair;
    DiagonalRange range = find_reachable_range(context, previous, antidiagonal - kLevelSteps);
    // Alignments that start during this level or the next.
    const auto add = [&](DiagonalRange starts) WT_LAMBDA {
      starts = starts.intersect(band_);
      range = starts.empty() ? range
                             : DiagonalRange{min(range.lo, starts.lo), max(range.hi, starts.hi)};
    };
    const int nearest = antidiagonal - (2 * kLevelSteps) - 1;
    const int furthest = antidiagonal + kLevelSteps + 1;
    if (antidiagonal == 0 || has_starts(pair.free_ends.target_start, antidiagonal)) {
      add({nearest, furthest + 1});
    }
    if (has_starts(pair.free_ends.query_start, antidiagonal)) {
      add({negate(furthest), 1 - nearest});
    }
    return align_to_groups(range.intersect(band_).intersect(get_matrix_range(pair, antidiagonal)));
  }

  /// Whether a free start of `free_length` bases reaches the level that ends at `antidiagonal`.
  static WT_INLINE bool has_starts(int free_length, int antidiagonal) {
    return free_length > 0 && antidiagonal - kLevelSteps <= free_length;
  }

 private:
  static constexpr int kNoEdge = kMaxCeiling;
  /// The most diagonals between a stored cell and one of the next checkpoint that depends on it.
  static constexpr int kReach = kLevelSteps + 1;

  /// The diagonals that the next level can reach from the live groups of `checkpoint`. It scans
  /// from the edges, which move little from level to level. Half of a warp takes each edge.
  [[nodiscard]] WT_INLINE DiagonalRange find_reachable_range(const AlignmentContext& context,
                                                             const Checkpoint& checkpoint,
                                                             int antidiagonal) const {
    constexpr int kSideThreads = max(L::kThreads / 2, 1);
    const DiagonalRange range = checkpoint.range;
    // The lowest diagonal, and the highest one negated.
    int low = kNoEdge;
    int high = kNoEdge;
    WT_NO_UNROLL
    for (int first = 0; first < range.width(); first += kSideThreads * kGroupDiagonals) {
      const bool scans_low = range.lo + first - kReach < low;
      const bool scans_high = 1 - range.hi + first - kReach < high;
      if (!scans_low && !scans_high) {
        break;
      }
      const int depth = min(first + (L::get_thread_index() % kSideThreads * kGroupDiagonals),
                            range.width() - kGroupDiagonals);
      if constexpr (L::kThreads == 1) {
        low = scans_low ? min(low, get_edge(context, checkpoint, antidiagonal, kI, depth)) : low;
        high =
            scans_high ? min(high, get_edge(context, checkpoint, antidiagonal, kD, depth)) : high;
      } else {
        const int side = L::get_thread_index() / kSideThreads;
        const int edge = get_edge(context, checkpoint, antidiagonal, side, depth);
        low = min(low, L::reduce_min_threads(side == kI ? edge : kNoEdge));
        high = min(high, L::reduce_min_threads(side == kD ? edge : kNoEdge));
      }
    }
    return {low, 1 - high};
  }

  /// The lowest diagonal (kI), or the highest one negated (kD), that the next level can reach from
  /// the group `depth` diagonals inside that edge of `checkpoint`; kNoEdge if the group is not
  /// live.
  [[nodiscard]] WT_INLINE int get_edge(const AlignmentContext& context,
                                       const Checkpoint& checkpoint, int antidiagonal, int side,
                                       int depth) const {
    const CheckpointView<L, F> view(checkpoint);
    const int extend = context.costs.flat.extend;
    const int lo =
        side == kI ? checkpoint.range.lo + depth : checkpoint.range.hi - kGroupDiagonals - depth;
    const int hi = lo + kGroupDiagonals - 1;
    // A row may hold its cost plus one extension.
    const int budget = ceiling_ + extend - view.get_minimum(view.get_index(lo >> 1));
    const std::int64_t low_budget = budget - get_remaining_cost(context, antidiagonal, kI, lo);
    const std::int64_t high_budget = budget - get_remaining_cost(context, antidiagonal, kD, hi);
    // The group's other end is nearer to the finish by this much.
    const int group_cost = extend * (kGroupDiagonals - 1);
    if (budget < 0 || min(low_budget, high_budget) + group_cost < 0) {
      return kNoEdge;
    }
    // Each diagonal further out is paid for twice: on the way out, and back.
    const auto detour_budget = static_cast<unsigned>(max<std::int64_t>(
        0, min<std::int64_t>(side == kI ? low_budget : high_budget, 2 * extend * kReach)));
    return (side == kI ? lo : negate(hi)) -
           static_cast<int>(detour_budget / static_cast<unsigned>(2 * extend));
  }

  /// A lower bound on the cost of finishing from diagonal k at any time during the level after
  /// `antidiagonal`, by the gap on `side` and the seeds that this gap does not span.
  [[nodiscard]] WT_INLINE std::int64_t get_remaining_cost(const AlignmentContext& context,
                                                          int antidiagonal, int side, int k) const {
    const Costs& costs = context.costs;
    const Geometry& pair = context.problem.pair;
    const int distance = side == kI ? pair.get_final_diagonal() - k : k - pair.get_final_diagonal();
    const int free_length = side == kI ? pair.free_ends.target_finish : pair.free_ends.query_finish;
    const std::int64_t cost = (std::int64_t{costs.flat.extend} * (distance - free_length)) +
                              (std::int64_t{costs.skip} * free_length);
    if (seeds_.counts[kI] == nullptr) {
      return cost;
    }
    const std::int64_t count = get_remaining_count(pair, antidiagonal, side, k, 0);
    if (needs_limits(costs, pair, context.problem.sequences.planes)) {
      // The gap may cover the other sequence's ambiguous bases. The caller extrapolates this bound
      // to the whole group, and to the diagonals that the level reaches.
      const std::int64_t other_count =
          get_remaining_count(pair, antidiagonal, kI + kD - side, k, kGroupDiagonals) -
          max(0, distance + kReach);
      return cost + (get_ambiguous_base_cost(costs) * max(count, other_count));
    }
    // A gap that is already open breaks a seed without paying for its opening.
    return cost + max<std::int64_t>(0, (costs.seed * count) - costs.get_max_open());
  }

  /// The heuristic's count for the query (kI) or the target (kD), from `margin` bases after those
  /// that the level after `antidiagonal` can reach from diagonal k.
  [[nodiscard]] WT_INLINE std::int64_t get_remaining_count(const Geometry& pair, int antidiagonal,
                                                           int side, int k, int margin) const {
    const int position = ((antidiagonal + (side == kI ? -k : k)) >> 1) + kReach + 1 + margin;
    const int length = side == kI ? pair.n : pair.m;
    const int chunk = (max(0, min(position, length)) + kSeedChunkBases - 1) / kSeedChunkBases;
    return L::assume_global(side == kI ? seeds_.counts[kI] : seeds_.counts[kD])[chunk];
  }

  DiagonalRange band_;
  int ceiling_;
  SeedHeuristic seeds_;
};

}  // namespace wavetile::dp
