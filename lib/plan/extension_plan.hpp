#pragma once

#include <cstdint>

#include "dp/extension_costs.hpp"

namespace wavetile::plan {

/// The memory of one attempt to find the ends of extensions.
struct ExtensionAttempt {
  int width;                ///< In diagonals.
  std::int64_t word_count;  ///< Of one worker.
};

/// Attempt number `attempt`, from 0, for sequences of at most `max_length` bases. Throws
/// LimitError, for the pair at `pair_index`, if one worker needs more than `limit_bytes`.
ExtensionAttempt plan_extension_attempt(const dp::ExtensionCosts& extension, int max_length,
                                        int attempt, std::int64_t limit_bytes,
                                        std::int64_t pair_index);

}  // namespace wavetile::plan
