#pragma once

#include "dp/letters.hpp"

// The sizes of a warp's shared memory, in words, which the planner and the kernels agree on.

namespace wavetile::dp {

/// The widest tile of a warp. With limits, or 32-bit cells, it has half as many cells.
inline constexpr int kWarpTileCells = 512;
/// Both sequences' staged letters.
inline constexpr int kWarpLetterWordCount = get_staged_letter_count(kWarpTileCells);
/// Vectors from one step of a recorded cone to the next. It is odd, so that the cells of a diagonal
/// lie in different banks.
inline constexpr int kConeStride = (kConeCells / 2) + 1;
inline constexpr int kConeLetterWordCount = get_staged_letter_count(kConeCells);

/// Of a block of `warp_count` warps. Its first warp has it all to trace back.
template <class F>
constexpr int get_block_scratch_word_count(int warp_count, bool traces) {
  const int cone = kConeLetterWordCount + (kLevelSteps * kConeStride * (F::kIs16Bit ? 1 : 2));
  return max(warp_count * kWarpLetterWordCount, traces ? cone : 0);
}

}  // namespace wavetile::dp
