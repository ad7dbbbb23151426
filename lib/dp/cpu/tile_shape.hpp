#pragma once

#include "dp/letters.hpp"

// The layout of a CPU thread's scratch, in words. Each part is sized for 32-bit cells.

namespace wavetile::dp {

/// Cells before and after a row: a vector of the widest instruction set.
inline constexpr int kRowMargin = 32;
inline constexpr int kRowStride = kMaxTileCells + (3 * kRowMargin);
inline constexpr int kCpuLetterWordCount = (kMaxTileCells + (4 * kRowMargin)) / 2;
inline constexpr int kCpuTableOffset = (2 * kCpuLetterWordCount) + (6 * kRowStride);
inline constexpr int kCpuScratchWordCount = kCpuTableOffset + (kLevelSteps * kConeCells);

}  // namespace wavetile::dp
