#pragma once

#include "wavefront/wavefront_set.hpp"

namespace wavetile::wavefront {

/// A window of diagonals, advanced through one level with nulls beyond its edges.
struct Tile {
  WavefrontSet from;
  WavefrontSet to;
  DiagonalRange window;
  DiagonalRange exact;  ///< `window` without its halos: the diagonals that are written.
  int first_score;
  int score_count;
  DiagonalRange termination_range;  ///< The diagonals on which to detect ends.

  [[nodiscard]] WT_INLINE bool may_terminate() const {
    return !exact.intersect(termination_range).empty();
  }
};

/// The default traits of a tiles type, which derives from this and redeclares those that differ.
struct TileTraits {
  /// Whether each level runs in a non-inlined function, so that the tiles' loop has all registers.
  static constexpr bool kNoinlineLevels = false;
  /// Whether most levels have many tiles. If so, each tile's input is prefetched, and the last tile
  /// is not narrowed.
  static constexpr bool kWideWavefronts = false;
  using FastPathTiles = void;  ///< The tiles of `run_fast_path_levels`, if there are any.
};

}  // namespace wavetile::wavefront
