#pragma once

#include "dp/checkpoint.hpp"

// The static band in which one GPU thread aligns a short pair.

namespace wavetile::dp {

inline constexpr int kShortBandDiagonals = 32;
/// Words of a thread's table for each antidiagonal.
inline constexpr int kShortPairStepWords = kShortBandDiagonals / 4;
/// The most bases of a pair. Longer ones seldom cost so little that the band proves them.
inline constexpr int kMaxShortPairSteps = 768;
/// The cost of an absent cell. It is above all that the band proves, and with the bias of
/// kMaxShortPairSteps it is still under the cap of a 16-bit format.
inline constexpr int kShortPairCap = 14000;

WT_INLINE DiagonalRange get_short_band(const Geometry& pair) {
  const int lo = round_down((pair.get_final_diagonal() >> 1) - (kShortBandDiagonals / 2) + 1, 2);
  return {lo, lo + kShortBandDiagonals};
}

/// Costs below this are optimal if found within the band: leaving it and coming back costs at
/// least as much. 0 if the band lacks a corner of the matrix, or a diagonal beside the first.
WT_INLINE int get_short_band_cost_limit(const Costs& costs, const Geometry& pair) {
  const DiagonalRange band = get_short_band(pair);
  if (!band.contains(-1) || !band.contains(1) || !band.contains(pair.get_final_diagonal())) {
    return 0;
  }
  const auto get_cost_through = [&](int k) WT_LAMBDA {
    return get_start_cost(costs, pair, k) + get_finish_cost(costs, pair, k);
  };
  return static_cast<int>(min(get_cost_through(band.lo - 1), get_cost_through(band.hi)));
}

}  // namespace wavetile::dp
