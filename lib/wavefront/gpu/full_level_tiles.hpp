#pragma once

#include <cstdint>

#include "wavefront/gpu/history.hpp"
#include "wavefront/tile.hpp"

namespace wavetile::wavefront {

/// The quick pass's tiles, of at most MaxN diagonals per lane. Each writes a `FullLevel`. Only for
/// global alignment with 16-bit offsets.
template <class L, class Source, int MaxN>
struct FullLevelTiles : TileTraits {
  using Lanes = L;
  using PenaltySource = Source;
  using BandTiles = FullLevelTiles<L, Source, 1>;

  static WT_INLINE int fit_width(int width) { return min(fit_tile_width(width), kWidth); }

  static WT_INLINE AlignmentEnd advance(const WavefrontPenalties& full_level_penalties,
                                        const Problem& problem, const Tile& tile, int* scratch) {
    if constexpr (MaxN > 1) {
      if (tile.window.width() < kWidth) {
        return FullLevelTiles<L, Source, MaxN / 2>::advance(full_level_penalties, problem, tile,
                                                            scratch);
      }
    }
    const WavefrontPenalties penalties =
        add_row_counts(PenaltySource::get_penalties(full_level_penalties));
    const int k = tile.window.lo + (L::get_thread_index() * MaxN);
    const auto diagonals = make_diagonals<L, MaxN>(problem.pair, k, 1);
    History<L, PenaltySource, MaxN> history(penalties, scratch);
    RowStream from(tile.from, tile.from.range, k, full_level_penalties.rows - penalties.rows);
    history.load(from);
    L::sync();  // The band overwrites the level that it has just read.

    RowStream to(tile.to, tile.exact, k);
    history.save(to, penalties.m_depth);
    history.save(to, 0, penalties.m_depth);
    WT_NO_UNROLL
    for (int step = 0; step < penalties.scores_per_level; ++step) {
      // The only start cell is at score 0. Under fixed penalties, that level always has one
      // diagonal per lane.
      if constexpr (MaxN == 1 || !PenaltySource::kFixed) {
        to.write_next(compute_next_wavefront(penalties, problem, diagonals, tile.first_score + step,
                                             history));
      } else {
        to.write_next(
            compute_next_wavefront(penalties, problem, diagonals, NoStartCells{}, history));
      }
    }
    history.save(to, penalties.m_depth);
    return reaches_limit(penalties, history, diagonals.last)
               ? find_end(penalties, problem.pair, tile)
               : AlignmentEnd{};
  }

 private:
  using Cell = std::uint16_t;
  using RowStream = LaneRows<L, MaxN, Cell>;
  static constexpr int kWidth = MaxN * kWarpSize;

  /// Each lane tests one score on the final diagonal.
  static WT_INLINE AlignmentEnd find_end(const WavefrontPenalties& penalties, const Geometry& pair,
                                         const Tile& tile) {
    L::sync();
    const int k = pair.get_final_diagonal();
    const bool ends = tile.exact.contains(k) &&
                      L::get_thread_index() < penalties.scores_per_level &&
                      *tile.to.get_cell<Cell>(penalties.rows + L::get_thread_index(), k) ==
                          pair.get_last_offset(k);
    return ends ? make_alignment_end(penalties, pair, tile.first_score + L::get_thread_index(), k)
                : AlignmentEnd{};
  }
};

}  // namespace wavetile::wavefront
