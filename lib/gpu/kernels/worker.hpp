#pragma once

#include <cstdint>

#include "gpu/launch.hpp"
#include "simd/warp_group.hpp"

// What the planned launches of both algorithms share: a worker's queue and results.

namespace wavetile::gpu {

template <class W>
WT_INLINE std::uint32_t* get_worker_store(const PlannedLaunch& launch) {
  return launch.workspace + launch.layout.workers +
         (std::int64_t{W::get_block() / launch.blocks_per_worker} * launch.layout.per_worker);
}

/// Calls `align(group, entry, ops, cells)` with the entry of this worker's own index, and then with
/// the most expensive that are left, and stores the results.
template <class W, class Align>
WT_INLINE void run_worker(const PlannedLaunch& launch, const Align& align) {
  const plan::WorkspaceLayout& layout = launch.layout;
  const int worker_index = W::get_block() / launch.blocks_per_worker;
  const int workers = launch.grid.blocks / launch.blocks_per_worker;
  auto* counters = reinterpret_cast<plan::LaunchCounters*>(launch.workspace);
  WarpGroup<W> group(
      reinterpret_cast<GroupBarrierState*>(launch.workspace + layout.barriers) + worker_index,
      launch.blocks_per_worker);
  const bool is_writer_thread = group.get_warp_rank() == 0 && W::get_lane() == 0;

  std::int64_t cells = 0;
  for (int index = worker_index; index < launch.entry_count;) {
    const plan::LaunchEntry entry =
        reinterpret_cast<const plan::LaunchEntry*>(launch.workspace + layout.entries)[index];
    const PairResult result =
        align(group, entry, launch.workspace + layout.ops + entry.first_op, cells);
    if (is_writer_thread) {
      reinterpret_cast<PairResult*>(launch.workspace + layout.results)[index] = result;
    }
    if (workers >= launch.entry_count) {
      break;  // With no entry to wait for, the other warps exit while the first traces back.
    }
    const int next =
        W::shuffle(is_writer_thread ? workers + W::atomic_add(&counters->next, 1) : 0, 0);
    index = static_cast<int>(group.reduce_min(group.get_warp_rank() == 0 ? next : INT64_MAX));
  }
  if (is_writer_thread) {
    W::atomic_add(&counters->cells, cells);
  }
}

}  // namespace wavetile::gpu
