#pragma once

#include <cstdint>

#include "dp/checkpoint.hpp"

namespace wavetile::dp {

/// What the search for an extension's end derives from a model, in the DP's units.
struct ExtensionCosts {
  Costs costs;  ///< Its format and unit may differ from those of the model's global alignments.
  int z_drop;
  int end_bonus;
};

/// The widest search, whose diagonals fit an ExtensionLevel key.
inline constexpr int kExtensionDiagonalBits = 25;

ExtensionCosts make_extension_costs(const Model& model);

/// The diagonals for which attempt number `attempt`, from 0, has memory. `max_length` is the length
/// of the longest sequence. A search wider than 2^kExtensionDiagonalBits must be refused.
int get_extension_width(const ExtensionCosts& extension, int max_length, int attempt);

/// The words that a search of at most `width` diagonals needs: two checkpoints.
std::int64_t get_extension_word_count(const ExtensionCosts& extension, int width);

}  // namespace wavetile::dp
