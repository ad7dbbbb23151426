#pragma once

#include <cstdint>
#include <optional>

#include "check/letters.hpp"
#include "wavetile/options.hpp"

namespace wavetile::check {

/// The optimal score, or nothing if it is below `min_score`, by Gotoh's recurrence. It computes
/// only the cells from which `min_score` may be reached, so time is proportional to the length
/// times the penalty. Memory is linear in the target's length.
std::optional<std::int64_t> compute_gotoh_score(const Letters& query, const Letters& target,
                                                const Scoring& scoring, const FreeEnds& free_ends,
                                                std::int64_t min_score);

}  // namespace wavetile::check
