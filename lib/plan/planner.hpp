#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "plan/ceilings.hpp"
#include "plan/device_limits.hpp"
#include "plan/layout.hpp"
#include "plan/parameters.hpp"
#include "wavetile/options.hpp"

namespace wavetile::plan {

struct Launch {
  std::vector<LaunchEntry> entries;  ///< By descending cost.
  std::vector<int> task_indices;     ///< Of each entry, in the planned tasks.
  int ceiling;                       ///< The maximum over the entries.
  BlockShape block;
  int blocks_per_worker;
  int workers;
  StoreLayout store;
  WorkspaceLayout layout;
  Algorithm algorithm;
  int slot_count;  ///< Of tuning::kPlanSlots, for its whole plan: the share of memory that it
                   ///< assumes.

  [[nodiscard]] std::int64_t get_bytes() const { return layout.total * kElementBytes; }
};

BlockShape plan_probe_block(const Parameters& parameters, const DeviceLimits& device);
/// Its scratch is the letters'. The checkpoints of each block, `get_dp_probe_word_count`, are in
/// global memory.
BlockShape plan_dp_probe_block(const Parameters& parameters, const DeviceLimits& device);
int get_dp_probe_word_count(const Parameters& parameters);

/// Launches that cover the tasks, hardest first. Each has under kElementBound elements and at most
/// `device.memory` bytes. Throws LimitError for a task that fits in no launch.
std::vector<Launch> plan_launches(const Parameters& parameters, const Hints& hints,
                                  const DeviceLimits& device, std::span<const Task> tasks);

}  // namespace wavetile::plan
