#pragma once

#include <chrono>
#include <mutex>
#include <span>

#include "engine/slice_queue.hpp"
#include "wavetile/aligner.hpp"

namespace wavetile::engine {

/// Sums the counters of finished slices, and times the GPUs. Thread-safe.
class StatisticsRecorder {
 public:
  void record_cpu_slice(const Slice& slice, std::int64_t pair_count) {
    const std::scoped_lock lock(mutex_);
    add_slice(slice, pair_count, statistics_.cpu_pairs);
  }

  void record_cuts(const CutCounts& counts) {
    const std::scoped_lock lock(mutex_);
    statistics_.cuts += counts;
  }

  void begin_gpu_batch() {
    const std::scoped_lock lock(mutex_);
    if (running_batch_count_++ == 0) {
      gpu_start_time_ = Clock::now();
    }
  }

  void end_gpu_batch(std::span<const QueuedSlice> batch) {
    const std::scoped_lock lock(mutex_);
    for (const QueuedSlice& entry : batch) {
      add_slice(*entry.slice, entry.pair_count, statistics_.gpu_pairs);
    }
    if (--running_batch_count_ == 0) {
      statistics_.gpu_seconds +=
          std::chrono::duration<double>(Clock::now() - gpu_start_time_).count();
    }
  }

  /// Without `cpu_reason` and `peak_workspace_bytes`.
  [[nodiscard]] Statistics get_totals() const {
    const std::scoped_lock lock(mutex_);
    return statistics_;
  }

 private:
  using Clock = std::chrono::steady_clock;

  void add_slice(const Slice& slice, std::int64_t pair_count, std::int64_t& device_pair_count) {
    if (!slice.error) {
      device_pair_count += pair_count;
      statistics_.cells += slice.counters.cells;
      statistics_.ideal_cells += slice.counters.ideal_cells;
      statistics_.paths += slice.counters.paths;
    }
  }

  mutable std::mutex mutex_;
  Statistics statistics_;
  int running_batch_count_ = 0;
  Clock::time_point gpu_start_time_;
};

}  // namespace wavetile::engine
