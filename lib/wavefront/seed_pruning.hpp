#pragma once

#include <cstdint>

#include "bounds/seed_heuristic.hpp"
#include "wavefront/wavefront_set.hpp"

namespace wavetile::wavefront {

/// The diagonals that the next level can reach from cells of `wavefronts` that, by the seed
/// heuristic, can finish within `remaining_penalty`. It tests only diagonals near the edges of the
/// range, which move little per level.
template <class L>
WT_INLINE DiagonalRange prune_by_seed_heuristic(const WavefrontPenalties& penalties,
                                                const Geometry& pair,
                                                const SeedHeuristic& heuristic,
                                                const WavefrontSet& wavefronts,
                                                int remaining_penalty) {
  const DiagonalRange range = wavefronts.range.intersect(pair.get_diagonals());
  if (range.empty()) {
    return range;
  }
  const int scan_width = round_up(penalties.halo + kDiagonalAlignment + 1, 32) + 32;
  // A cell's score may be up to `m_depth` lower, and it may be in a gap whose opening is paid.
  remaining_penalty += penalties.m_depth + max(penalties.open[0], penalties.open[1]);
  int pruned_count[2] = {scan_width, scan_width};
  with_cell_type(pair, [&]<class Cell>(Cell) WT_LAMBDA {
    WT_NO_UNROLL
    for (int first = 0; first < scan_width; first += L::kThreads) {
      const int depth = min(first + L::get_thread_index(), range.width() - 1);
      const int edges[2] = {range.lo + depth, range.hi - 1 - depth};
      // A mismatch propagates every cell, so the newest rows of M have the furthest offsets.
      int offsets[2] = {kNull, kNull};
      for (int row = penalties.m_depth - penalties.mismatch; row < penalties.m_depth; ++row) {
        offsets[kI] = max(offsets[kI], decode_one(*wavefronts.get_cell<Cell>(row, edges[kI])));
        offsets[kD] = max(offsets[kD], decode_one(*wavefronts.get_cell<Cell>(row, edges[kD])));
      }
      L::issue_fetches();
      WT_UNROLL
      for (int gap_type = kI; gap_type <= kD; ++gap_type) {
        const int k = edges[gap_type];
        const int offset = offsets[gap_type];
        const int aligned_bases = max(0, (offset / kBitsPerBase) - (gap_type == kI ? k : 0));
        const SeedCosts costs = get_seed_costs(penalties, gap_type);
        const std::int64_t lower_bound =
            (std::int64_t{costs.diagonal} *
             (gap_type == kI ? pair.get_final_diagonal() - k : k - pair.get_final_diagonal())) +
            (std::int64_t{costs.unmatched_seed} *
             heuristic
                 .counts[gap_type]
                        [offset < 0 ? 0 : (aligned_bases + kSeedChunkBases - 1) / kSeedChunkBases]);
        pruned_count[gap_type] = offset >= 0 && lower_bound <= remaining_penalty
                                     ? min(pruned_count[gap_type], depth)
                                     : pruned_count[gap_type];
      }
      if (L::any_thread(pruned_count[kI] < scan_width) &&
          L::any_thread(pruned_count[kD] < scan_width)) {
        break;
      }
    }
  });
  const DiagonalRange retained{range.lo + L::reduce_min_threads(pruned_count[kI]),
                               range.hi - L::reduce_min_threads(pruned_count[kD])};
  return retained.empty()
             ? retained
             : DiagonalRange{retained.lo - penalties.halo, retained.hi + penalties.halo};
}

}  // namespace wavetile::wavefront
