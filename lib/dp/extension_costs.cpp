#include "dp/extension_costs.hpp"

#include <algorithm>
#include <numeric>

#include "support/checked_cast.hpp"
#include "support/tuning.hpp"

namespace wavetile::dp {

ExtensionCosts make_extension_costs(const Model& model) {
  Model rescaled = model;
  rescaled.penalty_gcd = std::gcd(model.penalty_gcd, model.end_bonus);
  ExtensionCosts extension{make_costs(rescaled), 0, 0};
  Costs& costs = extension.costs;
  extension.z_drop = model.z_drop * costs.scale / rescaled.penalty_gcd;
  extension.end_bonus = model.end_bonus * costs.scale / rescaled.penalty_gcd;

  // A 16-bit cell at the cap must be beyond the Z-drop after a level, and a tracked cost must stay
  // under the bits of a half-precision infinity.
  constexpr int kCap = Format<std::uint16_t, 1>::kCap;
  constexpr int kInfinityBits = 0x7c00;
  const int growth = (2 * (costs.get_max_open() + costs.steep.extend)) +
                     (2 * kLevelSteps * costs.flat.extend) + costs.mismatch;
  if (extension.z_drop + growth >= kCap || kCap + growth + extension.end_bonus >= kInfinityBits) {
    costs.format = FormatKind::wide;
  }
  return extension;
}

int get_extension_width(const ExtensionCosts& extension, int max_length, int attempt) {
  // Each end of a range is rounded to a group.
  const std::int64_t matrix_width = (std::int64_t{2} * max_length) + 1 + (2 * kGroupDiagonals);
  std::int64_t width = (extension.z_drop / extension.costs.flat.extend) + (2 * kLevelSteps);
  for (int i = 0; i <= attempt && width < matrix_width; ++i) {
    width *= tuning::kExtensionWidthFactor;
  }
  return round_up(checked_cast<int>(std::min(width, matrix_width)), kGroupDiagonals);
}

std::int64_t get_extension_word_count(const ExtensionCosts& extension, int width) {
  return with_format(extension.costs,
                     [&]<class F>(F) { return 2 * get_checkpoint_word_count<F>(width); });
}

}  // namespace wavetile::dp
