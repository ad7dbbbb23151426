#pragma once

#include "wavefront/scratch.hpp"

namespace wavetile::wavefront {

inline constexpr int kTileWidth = 256;
inline constexpr int kRowPadding = 2;
inline constexpr int kQuickTileWidth = 128;

/// Words of shared memory in which a tile may stage its bases.
inline constexpr int kStagedWords = 1536;

/// A ring holds a whole tile of 16-bit cells, or half a tile of 32-bit cells, which the probe may
/// need.
constexpr ScratchShape get_scratch_shape(bool ring, bool stages) {
  return {.ring_width = ring ? kTileWidth / 2 : 0,
          .probe_width = ring ? kTileWidth / 2 : kMaxProbeWidth,
          .padding = kRowPadding,
          .extra_rows = 0,
          .staged_words = stages ? kStagedWords : 0};
}

}  // namespace wavetile::wavefront
