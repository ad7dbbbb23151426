#pragma once

#include <cstdint>
#include <exception>
#include <functional>
#include <memory>
#include <span>
#include <utility>
#include <vector>

#include "gpu/shared_gpu.hpp"
#include "model/slice.hpp"
#include "plan/task_result.hpp"

namespace wavetile::gpu {

/// One pair would keep a kernel running until the GPU's watchdog terminates it.
struct WatchdogLimitError : std::exception {};

/// Where the result of a task goes.
struct TaskLocation {
  Slice* slice;
  int index;              ///< Of the pair in `slice`.
  std::int64_t first_op;  ///< In `LaunchRunner::get_ops`.
};

/// Aligns the pairs of a batch that the pre-passes only bounded: plans launches, runs them, and
/// plans again for the pairs that exceeded their ceiling.
class LaunchRunner {
 public:
  using Streams = std::vector<std::unique_ptr<Stream>>;

  /// The references must outlive it. The launches of one plan overlap on `streams`.
  LaunchRunner(SharedGpu& shared, const Streams& streams, const plan::Parameters& parameters,
               const Hints& hints, std::function<void(const plan::Launch&)> on_launch)
      : shared_(shared),
        streams_(streams),
        parameters_(parameters),
        hints_(hints),
        on_launch_(std::move(on_launch)) {}

  /// Adds pair `index` of `slice`, whose probe gave `probe_result`. This and `run` may throw
  /// WatchdogLimitError.
  void add_task(Slice& slice, int index, int device_pair_index, PairResult probe_result);
  /// Writes the result of each task to its slice. `load` is `plan::DeviceLimits::load`.
  void run(const BatchKernelArguments& batch, double load);
  /// Forgets the tasks and releases the workspaces. The streams must be idle.
  void reset();

  /// In the order of `add_task`.
  [[nodiscard]] std::span<const TaskLocation> get_locations() const { return locations_; }
  [[nodiscard]] const std::uint32_t* get_ops() const { return ops_.data(); }
  /// Whether, since the last call, `run` threw LimitError only because device memory was in use.
  bool take_out_of_memory_flag() { return std::exchange(is_out_of_device_memory_, false); }

 private:
  struct PendingLaunch {
    plan::Launch launch;
    Arena::Lease workspace;
    Arena::Lease staging;  ///< For uploading the entries, and downloading counters and results.
  };

  [[nodiscard]] std::vector<plan::Launch> plan_round(const plan::DeviceLimits& limits);
  bool start_launch(const BatchKernelArguments& batch, plan::Launch& launch);
  void collect_last_launch();
  void collect_pending_launches();
  void download_results(const PendingLaunch& pending, Stream& stream);
  void finish_or_requeue(int task_index, PairResult result, std::int64_t first_op);

  SharedGpu& shared_;
  const Streams& streams_;
  const plan::Parameters& parameters_;
  const Hints& hints_;
  std::function<void(const plan::Launch&)> on_launch_;

  std::vector<plan::Task> tasks_;
  std::vector<TaskLocation> locations_;  ///< By task.
  std::vector<int> unplanned_;           ///< Indices of the tasks for the next round.
  std::vector<PendingLaunch> pending_;
  Buffer<std::uint32_t> ops_;  ///< In the order of download.
  Arena::Lease ops_staging_;
  bool is_out_of_device_memory_ = false;
};

}  // namespace wavetile::gpu
