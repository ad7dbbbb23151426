#pragma once

#include "wavefront/cpu/tile_shape.hpp"
#include "wavefront/tile.hpp"
#include "wavefront/wavefront_table.hpp"

namespace wavetile::cpu {

/// One thread's tiles, for any penalties. Their history is a ring in scratch memory.
template <class L, class Source>
struct RingTiles : wavefront::TileTraits {
  using Lanes = L;
  using PenaltySource = Source;
  static constexpr wavefront::ScratchShape kShape = kScratchShape;

  /// The narrowest tile that holds `width` diagonals.
  static WT_INLINE int fit_width(int width) {
    return round_up(width, max(L::kCount, kDiagonalAlignment));
  }

  /// Returns the best end. The arguments are passed by value so that they stay in registers.
  // NOLINTNEXTLINE(performance-unnecessary-value-param)
  static WT_NOINLINE AlignmentEnd advance(wavefront::WavefrontPenalties runtime_penalties,
                                          Problem problem, wavefront::Tile tile, int* scratch) {
    const wavefront::WavefrontPenalties penalties = PenaltySource::get_penalties(runtime_penalties);
    wavefront::WavefrontTable<L, true> ring(penalties, scratch, tile.window, 1, tile.first_score);
    ring.load(problem.pair, tile.from, {});
    const bool may_terminate = tile.may_terminate();
    AlignmentEnd best;
    for (int step = 0; step < tile.score_count; ++step) {
      ring.compute_next_score(problem, may_terminate, best);
      if (best.get_penalty() < ring.get_next_score()) {
        return best;  // No later score can improve on it, so this level's output is never read.
      }
    }
    ring.save(problem.pair, tile.to, tile.exact);
    return best;
  }
};

}  // namespace wavetile::cpu
