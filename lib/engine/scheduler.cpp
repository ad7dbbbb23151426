#include "engine/scheduler.hpp"

#include <algorithm>
#include <chrono>
#include <utility>

#include "engine/log.hpp"
#include "support/tuning.hpp"

namespace wavetile::engine {

namespace {

std::exception_ptr make_shutdown_error() {
  return std::make_exception_ptr(Error("the aligner was destroyed before the batch was done"));
}

}  // namespace

Scheduler::Scheduler(const Options& options, const Model& model)
    : options_(options),
      model_(model),
      max_batch_pairs_(
          options.hints.batch_size > 0
              ? std::clamp(options.hints.batch_size, tuning::kMinBatchPairs, tuning::kMaxBatchPairs)
              : tuning::kMaxBatchPairs),
      cpu_(options.hints.first_ceiling,
           options.memory > 0 ? options.memory : available_memory() / tuning::kFreeMemoryDivisor),
      pool_(get_thread_count(options)) {
  if (options.hints.batch_size > 0 && options.hints.batch_size != max_batch_pairs_) {
    log(options, LogLevel::debug, "the GPU takes up to ", max_batch_pairs_, " pairs at a time");
  }
  std::unique_lock lock(mutex_);
  if (options.device == Device::cpu) {
    state_ = GpuState::unavailable;
  } else if (options.device == Device::gpu) {
    request_gpu(lock, true);
  }
}

Scheduler::~Scheduler() {
  {
    const std::scoped_lock lock(mutex_);
    is_stopping_ = is_cpu_cancelled_ = true;
  }
  state_changed_.notify_all();
  queue_changed_.notify_all();
  if (device_manager_.joinable()) {
    device_manager_.join();
  }
  fail_queued_slices(make_shutdown_error());
  pool_.stop();
}

bool Scheduler::is_tiny(std::int64_t bases) const {
  return options_.device != Device::gpu && bases <= tuning::kMaxTinyBatchBases;
}

Completion Scheduler::register_producer() {
  // Completions and the device manager post to the pool, where they could not report a failure.
  pool_.start();
  const std::scoped_lock lock(mutex_);
  ++producer_count_;
  return make_completion([this] {
    const std::scoped_lock completion_lock(mutex_);
    if (--producer_count_ == 0) {
      queue_changed_.notify_one();
    }
  });
}

void Scheduler::enqueue(std::span<QueuedSlice> entries) {
  std::unique_lock lock(mutex_);
  for (QueuedSlice& entry : entries) {
    total_word_count_ += entry.cpu_nanoseconds ? 0 : entry.slice->words.size();
    total_segment_nanoseconds_ += entry.cpu_nanoseconds.value_or(0);
    pending_word_count_ += entry.slice->words.size();
    queue_.push_back(std::move(entry));
  }
  if (state_ == GpuState::not_requested) {
    const double milliseconds_per_thread = total_segment_nanoseconds_ / 1e6 / pool_.size();
    request_gpu(lock, total_word_count_ >= tuning::kBatchWords ||
                          milliseconds_per_thread >= tuning::kSegmentMillisecondsBeforeGpuStart);
  }
  const std::exception_ptr error = gpu_error_;
  lock.unlock();

  if (error) {
    fail_queued_slices(error);
  } else if (uses_gpu()) {
    queue_changed_.notify_one();
  } else {
    post_cpu_tasks(std::ssize(entries));
  }
}

void Scheduler::post_cpu_tasks(std::int64_t count) {
  for (std::int64_t i = 0; i < count; ++i) {
    pool_.post([this] { align_next_slice_on_cpu(); });
  }
}

void Scheduler::post_to_cpu(Slice& slice, const Model& model, std::int64_t pair_count,
                            const Completion& completion) {
  pool_.post([this, &slice, model, pair_count, completion] {
    align_on_calling_thread(slice, model, pair_count);
  });
}

plan::DeviceKind Scheduler::get_expected_device() const {
  const std::scoped_lock lock(mutex_);
  return state_ == GpuState::initializing || state_ == GpuState::ready ? plan::DeviceKind::gpu
                                                                       : plan::DeviceKind::cpu;
}

void Scheduler::align_on_calling_thread(Slice& slice, const Model& model, std::int64_t pair_count) {
  if (!cpu_.align(slice, model, is_stopping_)) {
    slice.error = make_shutdown_error();
  }
  statistics_.record_cpu_slice(slice, pair_count);
}

/// The most threads that may align now. The caller holds `mutex_`.
int Scheduler::get_cpu_thread_limit() const {
  const int threads = pool_.size();
  if (state_ == GpuState::unavailable) {
    return threads;
  }
  constexpr int kBusy = tuning::kThreadsPerBusyThread;
  constexpr int kIdle = tuning::kThreadsPerIdleThread;
  return is_backlog_large_ && state_ == GpuState::initializing
             ? (threads + kBusy - 1) / kBusy
             : threads - ((threads + (kIdle / 2)) / kIdle);
}

void Scheduler::align_next_slice_on_cpu() {
  using Clock = std::chrono::steady_clock;
  QueuedSlice entry;  // Destroyed after the lock.
  std::unique_lock lock(mutex_);
  if (is_cpu_cancelled_ || queue_.empty() || cpu_slice_count_ >= get_cpu_thread_limit()) {
    return;
  }
  entry = queue_.pop_front();
  ++cpu_slice_count_;
  lock.unlock();
  // A slow pair is reported with the CPU's time only if no GPU takes it over.
  const SlowPairHandler* handler = entry.slice->slow_pair_sink.handler;
  const SlowPairHandler report_without_gpu = [this, handler](std::int64_t pair,
                                                             std::string_view description) {
    if (!wait_for_gpu() && handler != nullptr) {
      (*handler)(pair, description);
    }
  };
  entry.slice->slow_pair_sink.handler = &report_without_gpu;
  const Clock::time_point start = Clock::now();
  const bool finished = cpu_.align(*entry.slice, *entry.model, is_cpu_cancelled_);
  entry.slice->slow_pair_sink.handler = handler;
  const Clock::duration elapsed = Clock::now() - start;
  lock.lock();
  --cpu_slice_count_;
  if (state_ != GpuState::unavailable) {
    is_backlog_large_ =
        is_backlog_large_ ||
        elapsed * queue_.size() >
            std::chrono::milliseconds(tuning::kLargeBacklogMilliseconds) * pool_.size();
    post_cpu_tasks(1);  // Replaces a task that returned early because of the thread limit.
  }
  if (finished) {
    pending_word_count_ -= entry.slice->words.size();
    statistics_.record_cpu_slice(*entry.slice, entry.pair_count);
  } else if (is_stopping_) {
    entry.slice->error = make_shutdown_error();
  } else {
    queue_.push_front(std::move(entry));
  }
  queue_changed_.notify_one();
}

void Scheduler::fail_queued_slices(const std::exception_ptr& error) {
  SliceQueue failed;
  {
    const std::scoped_lock lock(mutex_);
    std::swap(failed, queue_);
  }
  while (!failed.empty()) {
    failed.pop_front().slice->error = error;
  }
}

Statistics Scheduler::get_statistics() const {
  Statistics statistics = statistics_.get_totals();
  const std::scoped_lock lock(mutex_);
  if (options_.device == Device::automatic && statistics.cpu_pairs > 0) {
    statistics.cpu_reason =
        state_ == GpuState::unavailable     ? gpu_failure_
        : state_ == GpuState::not_requested ? "too small to be worth starting a GPU"
        : state_ == GpuState::initializing  ? "done before a GPU had started"
                                            : "while the GPU started, or tiny batches";
  }
  statistics.peak_workspace_bytes =
      std::max(cpu_.get_peak_workspace_bytes(),
               devices_ != nullptr ? devices_->get_peak_workspace_bytes() : 0);
  return statistics;
}

}  // namespace wavetile::engine
