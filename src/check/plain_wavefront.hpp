#pragma once

#include <cstdint>
#include <optional>

#include "check/letters.hpp"
#include "wavetile/options.hpp"

namespace wavetile::check {

/// The greatest common divisor of the wavefront's costs, which are twice the penalties.
int get_cost_gcd(const Scoring& scoring);

/// The optimal score, or nothing if it is below `min_score`, by the wavefront algorithm. It ignores
/// `scoring.ambiguous_score`. Time is quadratic and memory linear in the penalty.
std::optional<std::int64_t> compute_wavefront_score(const Letters& query, const Letters& target,
                                                    const Scoring& scoring,
                                                    const FreeEnds& free_ends,
                                                    std::int64_t min_score);

}  // namespace wavetile::check
