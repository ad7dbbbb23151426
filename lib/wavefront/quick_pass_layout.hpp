#pragma once

#include "model/packed_pair.hpp"
#include "tiling/checkpoint_store.hpp"
#include "tiling/geometry.hpp"

namespace wavetile::wavefront {

/// One worker's store in the quick pass.
struct QuickLayout {
  CheckpointLayout levels;  ///< Followed by one level of the band that bounds the penalty.
  int ops;
  int words;
};

/// The quick kernel has code only for 16-bit cells.
WT_INLINE bool is_quick_pass_eligible(const PackedPair& pair) {
  return Geometry{pair.query_length, pair.target_length, {}}.uses_16bit_offsets();
}

}  // namespace wavetile::wavefront
