#pragma once

#include <cstdint>
#include <span>
#include <string>

#include "wavetile/aligner.hpp"

namespace wavetile::test {

/// The operations in SAM's letters, such as "3=1X2I".
std::string format_cigar(std::span<const std::uint32_t> ops);

/// What is wrong with an alignment, or nothing if its operations are merged, describe the letters
/// of its spans, skip no more than the free ends allow, and add up to its score.
std::string validate_cigar(const Pair& pair, const Scoring& scoring, const FreeEnds& free_ends,
                           const Alignment& alignment, std::span<const std::uint32_t> ops);

}  // namespace wavetile::test
