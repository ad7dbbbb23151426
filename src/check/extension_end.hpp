#pragma once

#include <cstdint>

#include "check/letters.hpp"
#include "wavetile/options.hpp"

namespace wavetile::check {

struct ExtensionEnd {
  std::int64_t query_length = 0;
  std::int64_t target_length = 0;
};

/// The prefixes that an extension aligns, by Gotoh's recurrence over antidiagonals with the Z-drop
/// rule of docs/scoring.md. Time is proportional to their length times `z_drop`.
ExtensionEnd find_extension_end(const Letters& query, const Letters& target, const Scoring& scoring,
                                const Extension& extension);

}  // namespace wavetile::check
