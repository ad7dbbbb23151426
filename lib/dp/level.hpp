#pragma once

#include <cstdint>

#include "dp/tile.hpp"
#include "tiling/alignment_end.hpp"

// Checkpoint f lies at antidiagonal 64 f. The first holds start cells alone, and each later one is
// the result of a level.

namespace wavetile::dp {

/// The diagonals that the checkpoint at `antidiagonal` can need: those that its level visits in the
/// matrix, and those of the next level's start cells.
WT_INLINE DiagonalRange get_matrix_range(const Geometry& pair, int antidiagonal) {
  const int previous = antidiagonal - kLevelSteps - 1;
  const int next = antidiagonal + kLevelSteps + 1;
  return {max(negate(next), previous - (2 * pair.n)), min(next, (2 * pair.m) - previous) + 1};
}

/// Gives the cells on and before the matrix's first row and column their costs.
template <class L, class F>
// NOLINTNEXTLINE(performance-unnecessary-value-param): by value they stay in registers.
WT_NOINLINE void initialize_start_cells(Costs costs, Geometry pair, Checkpoint checkpoint,
                                        int antidiagonal, DiagonalRange diagonals) {
  lower_cells<L, F>(costs, checkpoint, diagonals, antidiagonal == 0, [&](int k) WT_LAMBDA {
    return max(k, negate(k)) < antidiagonal - (k & 1)
               ? kMaxCost
               : static_cast<int>(min<std::int64_t>(get_start_cost(costs, pair, k), kMaxCost));
  });
}

/// Computes `to`, the checkpoint at `antidiagonal`, from the one before it. It ends with a barrier.
template <class Tiles, class Group>
WT_INLINE void compute_checkpoint(const AlignmentContext& context, Group& group,
                                  const Checkpoint& from, const Checkpoint& to, int antidiagonal) {
  const Geometry& pair = context.problem.pair;
  if (antidiagonal > 0) {
    advance_tiles<Tiles>(context, from, to, antidiagonal - kLevelSteps, group.get_warp_rank(),
                         group.get_warp_count());
    group.reduce_min(INT64_MAX);
  }
  // Past the last free start, a gap along the matrix's edge gives the same costs.
  if (antidiagonal > max(pair.free_ends.query_start, pair.free_ends.target_start)) {
    return;
  }
  WT_NO_UNROLL
  for (int side = kI; side <= kD && group.get_warp_rank() == 0; ++side) {
    const DiagonalRange diagonals = side == kI ? DiagonalRange{antidiagonal - 2, to.range.hi}
                                               : DiagonalRange{to.range.lo, 2 - antidiagonal};
    initialize_start_cells<typename Tiles::Lanes, typename Tiles::Format>(context.costs, pair, to,
                                                                          antidiagonal, diagonals);
  }
  group.reduce_min(INT64_MAX);
}

/// The best end among the `diagonals` that have left the matrix by `antidiagonal`.
template <class L, class F>
WT_INLINE AlignmentEnd find_best_end(const AlignmentContext& context, const Checkpoint& checkpoint,
                                     int antidiagonal, DiagonalRange diagonals) {
  const Geometry& pair = context.problem.pair;
  diagonals = diagonals.intersect(checkpoint.range).intersect(pair.get_diagonals());
  // The diagonals that have not left.
  const DiagonalRange inside{antidiagonal - (2 * pair.n) + 1, (2 * pair.m) - antidiagonal};
  if (diagonals.empty() || (inside.lo <= diagonals.lo && diagonals.hi <= inside.hi)) {
    return {};
  }
  const CheckpointView<L, F> view(checkpoint);
  AlignmentEnd best;
  WT_NO_UNROLL
  for (int side = kI; side <= kD; ++side) {
    const DiagonalRange ended =
        diagonals.intersect(side == kI ? DiagonalRange{diagonals.lo, inside.lo}
                                       : DiagonalRange{inside.hi, diagonals.hi});
    WT_NO_UNROLL
    for (int k = ended.lo + L::get_thread_index(); k < ended.hi; k += L::kThreads) {
      const int cost = view.get_cost(k & 1, k >> 1) - ((k & 1) * context.costs.flat.extend);
      best.key =
          min(best.key,
              make_alignment_end(pair, cost + get_finish_cost(context.costs, pair, k), k).key);
    }
  }
  return {L::reduce_min(best.key)};
}

}  // namespace wavetile::dp
