#pragma once

#include <cstdint>
#include <optional>

#include "dp/short_band.hpp"
#include "plan/planner.hpp"

namespace wavetile::plan {

/// The launch in which each GPU thread aligns short pairs by DP in a static band.
struct ShortPairPass {
  static constexpr int kBlockWarps = 2;

  int max_step_count;  ///< The most bases of a pair that it takes.
  int max_penalty;     ///< No pair that it finishes has a higher one.
  int max_op_count;
  int blocks;

  /// A warp's table, which its threads' CIGARs follow.
  [[nodiscard]] WT_INLINE constexpr int get_table_word_count() const {
    return kWarpSize * dp::kShortPairStepWords * round_up(max_step_count, 2);
  }
  [[nodiscard]] WT_INLINE constexpr int get_warp_word_count() const {
    return get_table_word_count() + (kWarpSize * max_op_count);
  }
  [[nodiscard]] std::int64_t get_element_count() const {
    return std::int64_t{get_warp_word_count()} * kBlockWarps * blocks;
  }
};

/// None if the model, the hints or the memory rule it out, or if no pair is short. `min_bases` and
/// `max_bases` are the fewest and the most bases of a pair.
std::optional<ShortPairPass> plan_short_pair_pass(const Parameters& parameters, const Hints& hints,
                                                  const DeviceLimits& device, std::int64_t pairs,
                                                  int min_bases, int max_bases);

/// Whether the pass finishes a task whose penalty is its bound.
bool can_finish(const ShortPairPass& pass, const Parameters& parameters, const Task& task);

}  // namespace wavetile::plan
