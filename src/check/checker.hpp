#pragma once

#include <cstdint>
#include <limits>
#include <span>

#include "wavetile/aligner.hpp"

namespace wavetile::check {

enum class Verdict : std::uint8_t {
  correct,
  suboptimal,  ///< Only with a band: valid, but a better alignment exists.
  incorrect,
  unproven,  ///< Valid, but confirming the optimal score would take more than `max_cells`.
};

/// About ten seconds of one thread.
inline constexpr double kDefaultMaxCells = 1e10;

/// Verifies one result without the aligner's code. With `options.cigar` it rescores the operations.
/// It then recomputes the optimal score, or confirms that a filtered pair is below the filter.
/// Thread-safe.
[[nodiscard]] Verdict verify(const Options& options, const Pair& pair, const Alignment& alignment,
                             std::span<const std::uint32_t> ops,
                             double max_cells = std::numeric_limits<double>::infinity());

}  // namespace wavetile::check
