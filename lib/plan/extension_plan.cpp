#include "plan/extension_plan.hpp"

#include <string>

#include "plan/layout.hpp"
#include "wavetile/errors.hpp"

namespace wavetile::plan {

ExtensionAttempt plan_extension_attempt(const dp::ExtensionCosts& extension, int max_length,
                                        int attempt, std::int64_t limit_bytes,
                                        std::int64_t pair_index) {
  constexpr int kMaxWidth = 1 << dp::kExtensionDiagonalBits;
  const int width = dp::get_extension_width(extension, max_length, attempt);
  if (width > kMaxWidth) {
    throw LimitError(pair_index, "its extension exceeds the limit of " + std::to_string(kMaxWidth) +
                                     " diagonals; lower the Z-drop");
  }
  const std::int64_t word_count = dp::get_extension_word_count(extension, width);
  if (word_count * kElementBytes > limit_bytes) {
    throw LimitError(pair_index, "workspace of " +
                                     std::to_string((word_count * kElementBytes + 1023) / 1024) +
                                     " KiB for an extension over " + std::to_string(width) +
                                     " diagonals exceeds the memory limit of " +
                                     std::to_string(limit_bytes) + " bytes");
  }
  return {width, word_count};
}

}  // namespace wavetile::plan
