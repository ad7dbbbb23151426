#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <limits>

#include "wavetile/options.hpp"

namespace wavetile::check {

/// The score of a cell that no path reaches. Adding real scores to it does not overflow.
inline constexpr std::int64_t kPruned = std::numeric_limits<std::int64_t>::min() / 2;

/// The best score of a path that ends in a gap, for each gap piece.
using GapScores = std::array<std::int64_t, 2>;

/// The gap scores one base after a cell with the best score `score` and the gap scores `gap`.
inline GapScores extend_gap(const Scoring& scoring, std::int64_t score, const GapScores& gap) {
  return {std::max(score - scoring.gap_open, gap[0]) - scoring.gap_extend,
          scoring.gap_extend2 > 0
              ? std::max(score - scoring.gap_open2, gap[1]) - scoring.gap_extend2
              : kPruned};
}

}  // namespace wavetile::check
