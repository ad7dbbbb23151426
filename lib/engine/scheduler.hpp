#pragma once

#include <atomic>
#include <condition_variable>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <thread>
#include <vector>

#include "cpu/cpu_aligner.hpp"
#include "engine/device_pool.hpp"
#include "engine/slice_queue.hpp"
#include "engine/statistics_recorder.hpp"
#include "support/completion.hpp"
#include "support/thread_pool.hpp"

namespace wavetile::engine {

inline int get_thread_count(const Options& options) {
  return options.threads > 0 ? options.threads : allowed_cpus();
}

/// Assigns packed slices to devices. They wait in one queue. The pool's threads take them one at a
/// time until the GPUs are ready, and from then on each GPU's submission threads take batches.
/// scheduler.cpp has the queue's producer and CPU sides, and scheduler_gpu.cpp the GPUs' threads.
class Scheduler {
 public:
  Scheduler(const Options& options, const Model& model);
  /// Sets an error on each unfinished slice.
  ~Scheduler();
  Scheduler(const Scheduler&) = delete;
  Scheduler& operator=(const Scheduler&) = delete;

  [[nodiscard]] ThreadPool& get_pool() { return pool_; }
  [[nodiscard]] cpu::CpuAligner& get_cpu_aligner() { return cpu_; }
  [[nodiscard]] bool uses_gpu() const { return options_.device == Device::gpu || is_gpu_ready_; }
  /// Whether the CPU aligns `bases` bases faster than a round trip to any GPU.
  [[nodiscard]] bool is_tiny(std::int64_t bases) const;
  [[nodiscard]] std::int64_t get_max_batch_pairs() const { return max_batch_pairs_; }

  /// Pinned memory for a slice's words, which saves the staging copy. Null until a GPU is ready.
  /// Blocks while the pinned budget is exhausted, so the caller must have queued its other slices.
  [[nodiscard]] Arena::Lease acquire_pinned(std::int64_t words);
  /// While the result is held, a GPU delays a partial batch for more slices. Throws
  /// std::system_error if the pool has no thread and cannot create one.
  [[nodiscard]] Completion register_producer();
  /// Each slice must live until its completion is released. The caller must be a
  /// registered producer: deregistering wakes a GPU that became ready during the call.
  void enqueue(std::span<QueuedSlice> entries);
  /// Has a thread of the pool align `slice` under `model`, whichever device is in use.
  void post_to_cpu(Slice& slice, const Model& model, std::int64_t pair_count,
                   const Completion& completion);
  void align_on_calling_thread(Slice& slice, const Model& model, std::int64_t pair_count);

  /// Starts the GPUs and returns the first one's limits, with its workspace budget as its memory.
  /// Empty if no GPU is usable.
  std::optional<plan::DeviceLimits> wait_for_gpu();
  /// The device that will probably align a slice that is queued now.
  [[nodiscard]] plan::DeviceKind get_expected_device() const;
  void record_cuts(const CutCounts& counts) { statistics_.record_cuts(counts); }
  [[nodiscard]] Statistics get_statistics() const;

 private:
  enum class GpuState : std::uint8_t { not_requested, initializing, ready, unavailable };

  void post_cpu_tasks(std::int64_t count);
  [[nodiscard]] int get_cpu_thread_limit() const;
  void align_next_slice_on_cpu();
  void fail_queued_slices(const std::exception_ptr& error);

  void request_gpu(std::unique_lock<std::mutex>& lock, bool immediately);
  bool wait_for_gpu_demand();
  void run_device_manager();
  void handle_gpu_failure();
  void run_submission_loop(DevicePool& devices, gpu::SharedGpu& gpu);
  std::vector<QueuedSlice> wait_for_batch();

  const Options& options_;
  const Model& model_;
  std::int64_t max_batch_pairs_;
  cpu::CpuAligner cpu_;
  StatisticsRecorder statistics_;

  std::atomic<bool> is_gpu_ready_ = false;
  std::atomic<bool> is_cpu_cancelled_ = false;  ///< Set when a GPU is ready, and at shutdown.
  std::atomic<bool> is_stopping_ = false;
  std::atomic<std::int64_t> pending_word_count_ = 0;  ///< Of queued and running slices.

  std::mutex batch_mutex_;    ///< Held by the submission thread that is forming a batch.
  mutable std::mutex mutex_;  ///< Guards all below.
  std::condition_variable state_changed_;
  std::condition_variable queue_changed_;
  SliceQueue queue_;
  std::int64_t total_word_count_ = 0;     ///< Of all whole pairs ever queued.
  double total_segment_nanoseconds_ = 0;  ///< Of all segments ever queued, on a CPU.
  int producer_count_ = 0;
  int cpu_slice_count_ = 0;        ///< Slices that the CPU is aligning.
  bool is_backlog_large_ = false;  ///< By the CPU's speed, while a GPU starts.
  GpuState state_ = GpuState::not_requested;
  std::exception_ptr gpu_error_;  ///< Only under Device::gpu.
  std::string gpu_failure_;       ///< Only under Device::automatic.
  const DevicePool* devices_ = nullptr;

  std::thread device_manager_;
  ThreadPool pool_;
};

}  // namespace wavetile::engine
