#pragma once

#include <cstdint>

#include "dp/extension_costs.hpp"
#include "dp/tile.hpp"

// The policy by which DP tiles find the best-scoring cell, for extension alignment.

namespace wavetile::dp {

/// One level of an extension. All its costs are relative to the best end before it.
struct ExtensionLevel {
  /// Makes the key of any improvement positive.
  static constexpr int kKeyBias = 1 << 20;

  int query_end;   ///< The step at which diagonal 0 reaches the query's end.
  int target_end;  ///< The same for the target.
  int end_bonus;
  int skew;  ///< What converts a tile's cell to a cost less the match bonus, per step.
  int first_diagonal;
  bool has_edge;  ///< Whether a diagonal of the level reaches the end of a sequence.

  [[nodiscard]] WT_INLINE int get_step_count() const {
    return min((query_end + target_end) / 2, +kLevelSteps);
  }
  /// The last step in which diagonal k is in the matrix, clamped to fit a cell.
  [[nodiscard]] WT_INLINE int get_last_step(int k) const {
    return clamp_step(min(query_end + k, target_end - k));
  }
  [[nodiscard]] WT_INLINE int get_bonus_step(int k) const { return clamp_step(query_end + k); }

  /// Orders ends by score, then by fewest bases, then by most query bases. INT64_MAX if
  /// `lowest_cost` is no better than the best end before the level.
  [[nodiscard]] WT_INLINE std::int64_t make_key(int lowest_cost, int step, int k) const {
    const int loss = lowest_cost - end_bonus;
    return loss >= 0 ? INT64_MAX
                     : (std::int64_t{loss + kKeyBias} << 32U) |
                           (std::int64_t{step} << kExtensionDiagonalBits) | (k - first_diagonal);
  }
  static WT_INLINE int get_gain(std::int64_t key) {
    return kKeyBias - static_cast<int>(key >> 32U);
  }
  static WT_INLINE int get_step(std::int64_t key) {
    return static_cast<int>(static_cast<std::uint32_t>(key) >> kExtensionDiagonalBits);
  }
  [[nodiscard]] WT_INLINE int get_diagonal(std::int64_t key) const {
    return first_diagonal + static_cast<int>(key & ((1 << kExtensionDiagonalBits) - 1));
  }

 private:
  static WT_INLINE int clamp_step(int step) { return max(0, min(step, kLevelSteps + 1)); }
};

/// For each diagonal of a vector, the best cell of a level so far. Cells that do not earn the end
/// bonus are charged it instead, so that no value is negative.
template <class V>
struct EndTracker {
  using Vec = typename V::Vec;

  Vec lowest_cost;  ///< Relative to the tile's offset.
  Vec best_step;    ///< The first with that cost.
  Vec last_step;    ///< This and the next are read only if the level has an edge.
  Vec bonus_step;

  WT_INLINE void update(const ExtensionLevel& level, int step, Vec cells) {
    const Vec steps = V::splat(step);
    const Vec skewed = V::splat(step * level.skew);
    const Vec charged = V::splat((step * level.skew) + level.end_bonus);
    Vec lowest;
    if (level.has_edge) {
      const Vec cost = V::add(cells, V::select_if_equal(steps, bonus_step, skewed, charged));
      lowest = V::select_if_equal(V::min(steps, last_step), steps, V::min(cost, lowest_cost),
                                  lowest_cost);
    } else {
      lowest = V::add_min(cells, charged, lowest_cost);
    }
    best_step = V::select_if_equal(lowest, lowest_cost, best_step, steps);
    lowest_cost = lowest;
  }
};

}  // namespace wavetile::dp
