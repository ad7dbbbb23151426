#include <algorithm>
#include <chrono>
#include <system_error>

#include "engine/log.hpp"
#include "engine/scheduler.hpp"
#include "support/tuning.hpp"

namespace wavetile::engine {

using std::chrono::milliseconds;

Arena::Lease Scheduler::acquire_pinned(std::int64_t words) {
  if (!is_gpu_ready_) {
    return {};
  }
  // Memory that one GPU has pinned is pinned for all.
  return devices_->get_gpus().front()->pinned_slices.acquire(words * plan::kElementBytes, true);
}

std::optional<plan::DeviceLimits> Scheduler::wait_for_gpu() {
  std::unique_lock lock(mutex_);
  if (state_ == GpuState::not_requested && !is_stopping_) {
    request_gpu(lock, true);
  }
  state_changed_.wait(lock, [&] { return state_ != GpuState::initializing || is_stopping_; });
  if (gpu_error_) {
    std::rethrow_exception(gpu_error_);
  }
  if (devices_ == nullptr) {
    return std::nullopt;
  }
  return devices_->get_gpus().front()->get_limits();
}

/// Starts the device manager, which unless `immediately` first waits for enough work. `lock` holds
/// `mutex_`, and is released temporarily if the thread cannot be created.
void Scheduler::request_gpu(std::unique_lock<std::mutex>& lock, bool immediately) {
  if (immediately) {
    state_ = GpuState::initializing;
  }
  try {
    if (!device_manager_.joinable()) {
      device_manager_ = std::thread([this] { run_device_manager(); });
    }
    state_changed_.notify_all();
  } catch (const std::system_error&) {
    state_ = GpuState::initializing;  // So that no other caller retries.
    lock.unlock();
    handle_gpu_failure();
    lock.lock();
  }
}

/// Returns once the GPUs are requested or the CPU has been busy for some polls; false at shutdown.
bool Scheduler::wait_for_gpu_demand() {
  std::unique_lock lock(mutex_);
  const auto is_decided = [&] { return is_stopping_ || state_ == GpuState::initializing; };
  const auto is_busy = [&] { return cpu_slice_count_ > 0 || !queue_.empty(); };
  // The work of segments is known in advance, and `enqueue` requests the GPUs if it is large.
  const auto get_poll_limit = [&] {
    return total_word_count_ > 0
               ? tuning::kBusyPollsBeforeGpuStart
               : tuning::kSegmentMillisecondsBeforeGpuStart / tuning::kBusyPollMilliseconds;
  };
  for (int polls = 0; polls < get_poll_limit() && !is_decided(); polls += is_busy() ? 1 : 0) {
    state_changed_.wait(lock, [&] { return is_decided() || is_busy(); });
    state_changed_.wait_for(lock, milliseconds(tuning::kBusyPollMilliseconds), is_decided);
  }
  state_ = GpuState::initializing;
  return !is_stopping_;
}

/// Opens the GPUs, owns them and their submission threads, and closes them at shutdown.
void Scheduler::run_device_manager() {
  if (!wait_for_gpu_demand()) {
    return;
  }
  std::optional<DevicePool> devices;
  std::vector<std::jthread> threads;
  try {
    devices.emplace(options_, model_);
    const int threads_per_gpu = std::clamp(3 * pool_.size() / 4, tuning::kMinSubmissionThreads,
                                           tuning::kMaxSubmissionThreads);
    for (int i = 0; i < threads_per_gpu; ++i) {
      for (const auto& gpu : devices->get_gpus()) {
        threads.emplace_back([this, &pool = *devices, &gpu] { run_submission_loop(pool, *gpu); });
      }
    }
  } catch (const std::exception&) {
    // One submission thread is enough to align.
    if (threads.empty()) {
      handle_gpu_failure();
      return;
    }
  }

  std::unique_lock lock(mutex_);
  state_ = GpuState::ready;
  devices_ = &*devices;
  is_gpu_ready_ = is_cpu_cancelled_ = true;
  state_changed_.notify_all();
  state_changed_.wait(lock, [&] { return is_stopping_.load(); });
  devices_ = nullptr;
}

/// Called in a handler of the exception that prevented the GPUs' start. Under Device::gpu every
/// slice then fails; otherwise the CPU aligns them.
void Scheduler::handle_gpu_failure() {
  std::exception_ptr error;
  std::string cause;
  try {
    throw;
  } catch (const std::system_error& failure) {
    error = std::current_exception();  // The host lacks threads, and the GPU is not at fault.
    cause = std::string("cannot create a thread: ") + failure.what();
  } catch (const std::exception& failure) {
    cause = failure.what();
    error = std::make_exception_ptr(DeviceError("no usable GPU: " + cause));
  }
  const bool is_gpu_required = options_.device == Device::gpu;
  if (!is_gpu_required) {
    log(options_, LogLevel::warning, "no usable GPU, so the CPU aligns: ", cause);
  }
  {
    const std::scoped_lock lock(mutex_);
    state_ = GpuState::unavailable;
    if (is_gpu_required) {
      gpu_error_ = error;
    } else {
      gpu_failure_ = "no usable GPU: " + cause;
      post_cpu_tasks(queue_.size());
    }
    state_changed_.notify_all();
  }
  if (is_gpu_required) {
    fail_queued_slices(error);
  }
}

void Scheduler::run_submission_loop(DevicePool& devices, gpu::SharedGpu& gpu) {
  gpu::BatchRunner runner = devices.make_runner(gpu, model_, pending_word_count_);
  std::unique_ptr<gpu::BatchRunner> segment_runner;  // For the one other model that is queued.
  std::vector<Slice*> slices;
  while (true) {
    std::vector<QueuedSlice> batch = wait_for_batch();
    if (batch.empty()) {
      return;
    }
    slices.resize(batch.size());
    std::ranges::transform(batch, slices.begin(), &QueuedSlice::slice);
    statistics_.begin_gpu_batch();
    const Model& model = *batch.front().model;
    std::vector<Slice*> declined_slices;
    try {
      if (&model != &model_ && !segment_runner) {
        devices.load_kernels(gpu, model);
        // NOLINTNEXTLINE(modernize-make-unique): a runner cannot be moved
        segment_runner.reset(
            new gpu::BatchRunner(devices.make_runner(gpu, model, pending_word_count_)));
      }
      declined_slices = (&model == &model_ ? runner : *segment_runner).run(slices);
    } catch (const std::exception&) {
      for (Slice* slice : slices) {
        slice->error = std::current_exception();
      }
    }
    const auto release_words = [this](Slice& slice) {
      pending_word_count_ -= slice.words.size();
      slice.unpin_words();
    };
    const auto declined = std::ranges::partition(batch, [&](const QueuedSlice& entry) {
      return std::ranges::count(declined_slices, entry.slice) == 0;
    });
    const std::span<const QueuedSlice> finished(batch.begin(), declined.begin());
    for (const QueuedSlice& entry : finished) {
      release_words(*entry.slice);
    }
    statistics_.end_gpu_batch(finished);
    for (const QueuedSlice& entry : declined) {
      log(options_, LogLevel::info, "the CPU aligns ", entry.pair_count,
          " pairs, as one of them would outlast the watchdog of a GPU that drives a display");
      align_on_calling_thread(*entry.slice, model, entry.pair_count);
      release_words(*entry.slice);
    }
  }
}

/// Empty at shutdown.
std::vector<QueuedSlice> Scheduler::wait_for_batch() {
  const std::scoped_lock batch_lock(batch_mutex_);
  std::unique_lock lock(mutex_);
  do {
    queue_changed_.wait(lock, [&] { return is_stopping_ || !queue_.empty(); });
    // Producers, and CPU threads that are cancelled, are about to queue more.
    queue_changed_.wait_for(lock, milliseconds(tuning::kBatchFillTimeoutMilliseconds), [&] {
      return is_stopping_ || producer_count_ + cpu_slice_count_ == 0 ||
             queue_.get_word_count() >= tuning::kBatchWords;
    });
  } while (queue_.empty() && !is_stopping_);
  return is_stopping_ ? std::vector<QueuedSlice>() : queue_.pop_batch(max_batch_pairs_);
}

}  // namespace wavetile::engine
