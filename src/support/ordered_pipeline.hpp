#pragma once

#include <algorithm>
#include <chrono>
#include <condition_variable>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <functional>
#include <limits>
#include <list>
#include <mutex>
#include <thread>
#include <utility>
#include <vector>

namespace wavetile::io {

enum class StageOrder : std::uint8_t {
  parallel,    ///< Any number of chunks at once, in any order.
  sequential,  ///< One chunk at a time, in input order.
};

struct PipelineLimits {
  int thread_count = 1;
  /// The maximum number of chunks between the start of `read` and the end of the last stage.
  int chunk_count = 1;
};

/// Reads chunks one at a time and passes each through a list of stages, on its own threads.
///
/// A thread stays with its chunk, which is in its cache. If a sequential stage is not yet due, the
/// thread leaves the chunk to whichever completes the preceding one, and takes other work. `Chunk`
/// objects are default-constructed and then reused. A thread is added for each chunk read, so a
/// small input starts few.
///
/// The input ends when `read` returns false, after a chunk for which a stage returns false, or
/// before a chunk for which `read` or a stage throws. The chunks before the end pass all stages.
/// Those after it are discarded with their errors, so the error reported is the first in input
/// order. Failure to create a thread is such an error, a `std::system_error`.
template <class Chunk>
class OrderedPipeline {
 public:
  using Function = std::function<bool(Chunk&)>;
  struct Stage {
    StageOrder order;
    Function process;
  };

  /// Starts at once. `on_finish`, if given, is called once when `wait` would return, on a thread of
  /// the pipeline. It must not throw, block or use the pipeline.
  OrderedPipeline(PipelineLimits limits, Function read, std::vector<Stage> stages,
                  std::function<void()> on_finish = {})
      : limits_(limits), stages_(std::move(stages)), on_finish_(std::move(on_finish)) {
    stages_.insert(stages_.begin(), {StageOrder::sequential, std::move(read)});
    next_indices_.resize(stages_.size());
    const std::scoped_lock lock(mutex_);
    start_thread();
  }

  /// Discards unfinished chunks. Blocks until the calls of `read` and of the stages have returned.
  ~OrderedPipeline() {
    {
      const std::scoped_lock lock(mutex_);
      end_index_ = 0;
    }
    work_available_.notify_all();
    for (std::thread& thread : threads_) {
      thread.join();
    }
  }

  OrderedPipeline(const OrderedPipeline&) = delete;
  OrderedPipeline& operator=(const OrderedPipeline&) = delete;
  OrderedPipeline(OrderedPipeline&&) = delete;
  OrderedPipeline& operator=(OrderedPipeline&&) = delete;

  /// Blocks until every chunk before the end of the input has passed all stages, and rethrows the
  /// error that ended the input, if any. Calls for discarded chunks may still be running.
  void wait() {
    std::unique_lock lock(mutex_);
    finished_.wait(lock, [&] { return is_finished(); });
    rethrow_error();
  }

  /// Like `wait`, but returns false if `timeout` expires first.
  bool wait_for(std::chrono::milliseconds timeout) {
    std::unique_lock lock(mutex_);
    if (!finished_.wait_for(lock, timeout, [&] { return is_finished(); })) {
      return false;
    }
    rethrow_error();
    return true;
  }

 private:
  struct Slot {
    Chunk chunk{};
    std::size_t index = 0;
    std::size_t stage = 0;  // Stage 0 is `read`.
    bool is_running = false;
  };
  using SlotIterator = typename std::list<Slot>::iterator;

  // All of these require `mutex_`.

  void start_thread() {
    threads_.emplace_back([this] { run_worker(); });
  }

  void rethrow_error() const {
    if (error_) {
      std::rethrow_exception(error_);
    }
  }

  [[nodiscard]] bool is_finished() const {
    return (active_.empty() ? next_indices_[0] : active_.front().index) >= end_index_;
  }

  [[nodiscard]] bool is_runnable(const Slot& slot) const {
    return !slot.is_running && slot.index < end_index_ &&
           (stages_[slot.stage].order == StageOrder::parallel ||
            next_indices_[slot.stage] == slot.index);
  }

  [[nodiscard]] bool can_read() const {
    return next_indices_[0] < end_index_ && std::ssize(active_) < limits_.chunk_count &&
           (active_.empty() || active_.back().stage > 0);
  }

  SlotIterator find_runnable() {
    return std::ranges::find_if(active_, [&](const Slot& slot) { return is_runnable(slot); });
  }

  [[nodiscard]] bool has_work() { return can_read() || find_runnable() != active_.end(); }

  SlotIterator activate_slot() {
    if (unused_.empty()) {
      unused_.emplace_back();
    }
    const auto slot = unused_.begin();
    active_.splice(active_.end(), unused_, slot);
    slot->index = next_indices_[0];
    slot->stage = 0;
    return slot;
  }

  // Has no effect if the chunk `chunk_index` is already discarded.
  void end_input(std::size_t chunk_index, std::size_t end_index, std::exception_ptr error) {
    if (chunk_index < end_index_) {
      end_index_ = end_index;
      error_ = std::move(error);
    }
  }

  // Releases `lock` during the call.
  void run_stage(Slot& slot, std::unique_lock<std::mutex>& lock) {
    slot.is_running = true;
    const bool wakes_worker = idle_thread_count_ > 0 && has_work();
    lock.unlock();
    if (wakes_worker) {
      work_available_.notify_one();  // Unlocked, so that the worker does not block on the mutex.
    }
    try {
      const bool has_more = stages_[slot.stage].process(slot.chunk);
      lock.lock();
      if (!has_more) {
        end_input(slot.index, slot.stage == 0 ? slot.index : slot.index + 1, nullptr);
      } else if (slot.stage == 0 && slot.index < end_index_ &&
                 std::ssize(threads_) < limits_.thread_count) {
        start_thread();
      }
    } catch (...) {
      if (!lock) {
        lock.lock();
      }
      end_input(slot.index, slot.index, std::current_exception());
    }
    slot.is_running = false;
    ++next_indices_[slot.stage++];
  }

  void run_worker() {
    std::unique_lock lock(mutex_);
    while (true) {
      ++idle_thread_count_;
      work_available_.wait(lock, [&] { return is_finished() || has_work(); });
      --idle_thread_count_;
      if (is_finished()) {
        work_available_.notify_all();
        finished_.notify_all();
        if (on_finish_) {
          std::exchange(on_finish_, nullptr)();
        }
        return;
      }
      auto slot = find_runnable();
      try {
        slot = slot == active_.end() ? activate_slot() : slot;
      } catch (...) {
        end_input(next_indices_[0], next_indices_[0], std::current_exception());
        continue;
      }
      while (slot->stage < stages_.size() && is_runnable(*slot)) {
        run_stage(*slot, lock);
      }
      if (slot->stage == stages_.size()) {
        unused_.splice(unused_.begin(), active_, slot);
      }
    }
  }

  PipelineLimits limits_;
  std::vector<Stage> stages_;

  std::mutex mutex_;  // Guards all below, except the chunk of a running slot.
  std::function<void()> on_finish_;
  std::condition_variable work_available_;
  std::condition_variable finished_;
  std::list<Slot> active_;                 // In input order.
  std::list<Slot> unused_;                 // Most recently used first.
  std::vector<std::size_t> next_indices_;  // For each stage, the number of chunks that passed it.
  std::size_t end_index_ = std::numeric_limits<std::size_t>::max();
  int idle_thread_count_ = 0;
  std::exception_ptr error_;
  std::vector<std::thread> threads_;
};

/// Runs `read` sequentially, `process` in parallel and `finish` sequentially on every chunk, until
/// `read` or `finish` returns false. Blocks until the end, and rethrows the first error.
template <class Chunk, class Read, class Process, class Finish>
void run_ordered_pipeline(int thread_count, const Read& read, const Process& process,
                          const Finish& finish) {
  const auto process_and_continue = [&](Chunk& chunk) {
    process(chunk);
    return true;
  };
  // One thread must not read ahead: a pipe may block on a chunk that `finish` does not need.
  OrderedPipeline<Chunk> pipeline(
      {.thread_count = thread_count, .chunk_count = (2 * thread_count) - 1}, std::cref(read),
      {{StageOrder::parallel, process_and_continue}, {StageOrder::sequential, std::cref(finish)}});
  pipeline.wait();
}

}  // namespace wavetile::io
