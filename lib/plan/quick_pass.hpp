#pragma once

#include <cstdint>
#include <optional>

#include "plan/planner.hpp"
#include "wavefront/quick_pass_layout.hpp"

namespace wavetile::plan {

/// The launch that finishes a batch's pairs of low penalty, before any has a ceiling.
struct QuickPass {
  int limit;  ///< The highest penalty that it finishes.
  int blocks;
  int scratch_words;  ///< Per block, in shared memory.
  wavefront::QuickLayout layout;

  [[nodiscard]] std::int64_t get_element_count() const {
    return std::int64_t{layout.words} * blocks;
  }
};

/// Empty if `parameters`, `hints` or the device's memory exclude the quick pass. `max_length` is
/// the length of the longest sequence.
std::optional<QuickPass> plan_quick_pass(const Parameters& parameters, const Hints& hints,
                                         const DeviceLimits& device, std::int64_t pairs,
                                         int max_length);

}  // namespace wavetile::plan
