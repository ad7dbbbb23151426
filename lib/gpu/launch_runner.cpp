#include "gpu/launch_runner.hpp"

#include <algorithm>

#include "support/checked_cast.hpp"
#include "support/tuning.hpp"
#include "wavetile/errors.hpp"

namespace wavetile::gpu {

using plan::kElementBytes;

void LaunchRunner::add_task(Slice& slice, int index, int device_pair_index,
                            PairResult probe_result) {
  plan::Task& task =
      tasks_.emplace_back(plan::make_task(parameters_, slice, index, probe_result.score));
  task.device_pair_index = device_pair_index;
  task.is_worst_case = false;
  locations_.push_back({&slice, index, 0});
  finish_or_requeue(checked_cast<int>(tasks_.size() - 1), probe_result, 0);
}

void LaunchRunner::finish_or_requeue(int task_index, PairResult result, std::int64_t first_op) {
  plan::Task& task = tasks_[static_cast<std::size_t>(task_index)];
  TaskLocation& location = locations_[static_cast<std::size_t>(task_index)];
  if (plan::prepare_next_attempt(parameters_, hints_.first_ceiling, task, result,
                                 *location.slice)) {
    if (shared_.gpu->get_limits().has_watchdog &&
        plan::estimate_cost(parameters_, task) > tuning::kWatchdogPairNanoseconds) {
      throw WatchdogLimitError();
    }
    unplanned_.push_back(task_index);
  } else {
    location.slice->results[location.index] = result;
    location.first_op = first_op;
  }
}

void LaunchRunner::run(const BatchKernelArguments& batch, double load) {
  plan::DeviceLimits limits = shared_.get_limits();
  limits.load = load;
  while (!unplanned_.empty()) {
    std::vector<plan::Launch> launches = plan_round(limits);
    const auto slot = shared_.acquire_plan_slot(launches);
    bool allocation_failed = false;
    for (plan::Launch& launch : launches) {
      if (!allocation_failed && start_launch(batch, launch)) {
        continue;
      }
      // Another process has the memory. The remaining launches are planned again with less.
      if (!std::exchange(allocation_failed, true)) {
        limits.memory = launch.get_bytes() - (launch.get_bytes() / 8) - 1;
      }
      unplanned_.insert(unplanned_.end(), launch.task_indices.begin(), launch.task_indices.end());
    }
    collect_pending_launches();
  }
}

/// Plans all of `unplanned_`, and empties it. The launches' `task_indices` index `tasks_`.
std::vector<plan::Launch> LaunchRunner::plan_round(const plan::DeviceLimits& limits) {
  const std::vector<int> indices = std::exchange(unplanned_, {});
  std::vector<plan::Task> tasks;
  tasks.reserve(indices.size());
  for (const int index : indices) {
    tasks.push_back(tasks_[static_cast<std::size_t>(index)]);
  }
  try {
    std::vector<plan::Launch> launches = plan::plan_launches(parameters_, hints_, limits, tasks);
    for (plan::Launch& launch : launches) {
      for (int& index : launch.task_indices) {
        index = indices[static_cast<std::size_t>(index)];
      }
    }
    return launches;
  } catch (const LimitError& error) {
    if (limits.memory == shared_.workspaces.get_budget()) {
      throw;
    }
    is_out_of_device_memory_ = true;
    throw LimitError(error.pair(), error.cause() + "; the rest of the GPU's memory is in use");
  }
}

/// Moves `launch` to `pending_`, or returns false if its workspace cannot be allocated.
bool LaunchRunner::start_launch(const BatchKernelArguments& batch, plan::Launch& launch) {
  // A kernel that waited for its stream would block the hardware queue, and every stream in that.
  if (pending_.size() == streams_.size()) {
    collect_last_launch();
  }
  Arena::Lease workspace = shared_.workspaces.acquire(launch.get_bytes(), false);
  if (!workspace) {
    collect_pending_launches();  // Blocking while holding a workspace could deadlock.
    workspace = shared_.workspaces.acquire(launch.get_bytes(), true);
  }
  if (!workspace) {
    return false;
  }
  on_launch_(launch);
  const plan::WorkspaceLayout layout = launch.layout;
  Grid grid = make_grid(launch.block, std::int64_t{launch.workers} * launch.blocks_per_worker);
  grid.is_cooperative = launch.blocks_per_worker > 1;
  std::uint32_t* device = workspace.get();
  const bool is_dp = launch.algorithm == Algorithm::dp;
  const PlannedLaunch arguments{batch,
                                grid,
                                checked_cast<int>(launch.entries.size()),
                                launch.blocks_per_worker,
                                launch.store,
                                layout,
                                device};

  Arena::Lease staging =
      shared_.acquire_pinned(std::max(layout.ops, layout.workers - layout.entries));
  std::uint32_t* host = staging.get();
  std::ranges::copy(launch.entries, reinterpret_cast<plan::LaunchEntry*>(host));
  Stream& stream = *streams_[pending_.size()];
  pending_.push_back({std::move(launch), std::move(workspace), std::move(staging)});
  stream.clear(device, layout.entries * kElementBytes);
  stream.upload(device + layout.entries, host, (layout.workers - layout.entries) * kElementBytes);
  stream.launch(is_dp ? KernelLaunch{DpAlignLaunch{arguments}} : AlignLaunch{arguments});
  return true;
}

/// The last launch has the cheapest pairs, and ends first. Its copy is queued only after its kernel
/// ends: streams share hardware queues, where it would block other kernels.
void LaunchRunner::collect_last_launch() {
  Stream& stream = *streams_[pending_.size() - 1];
  stream.wait();
  download_results(pending_.back(), stream);
  pending_.pop_back();
}

void LaunchRunner::collect_pending_launches() {
  while (!pending_.empty()) {
    collect_last_launch();
  }
}

void LaunchRunner::download_results(const PendingLaunch& pending, Stream& stream) {
  const plan::Launch& launch = pending.launch;
  const plan::WorkspaceLayout& layout = launch.layout;
  const std::uint32_t* device = pending.workspace.get();
  stream.download(pending.staging.get(), device, layout.ops * kElementBytes);
  stream.wait();
  locations_.front().slice->counters.cells +=
      reinterpret_cast<const plan::LaunchCounters*>(pending.staging.get())->cells;
  const auto* results = reinterpret_cast<const PairResult*>(pending.staging.get() + layout.results);

  // `ops_staging_` holds this range of the launch's operations.
  int staged_begin = 0;
  int staged_end = 0;
  for (std::size_t i = 0; i < launch.entries.size(); ++i) {
    const int begin = launch.entries[i].first_op;
    const int count = results[i].op_count;
    const std::int64_t first_op = ops_.size();
    if (count > 0 && begin + count > staged_end) {
      const int words = std::min(std::max(count, tuning::kOpsDownloadWords),
                                 layout.barriers - layout.ops - begin);
      staged_begin = begin;
      staged_end = begin + words;
      ops_staging_.reset();
      ops_staging_ = shared_.acquire_pinned(words);
      stream.download(ops_staging_.get(), device + layout.ops + begin, words * kElementBytes);
      stream.wait();
    }
    if (count > 0) {
      std::copy_n(ops_staging_.get() + (begin - staged_begin), count, ops_.grow(count));
    }
    finish_or_requeue(launch.task_indices[i], results[i], first_op);
  }
}

void LaunchRunner::reset() {
  pending_.clear();
  ops_.clear();
  ops_staging_.reset();
  tasks_.clear();
  locations_.clear();
  unplanned_.clear();
}

}  // namespace wavetile::gpu
