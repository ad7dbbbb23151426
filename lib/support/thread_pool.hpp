#pragma once

#include <condition_variable>
#include <cstdint>
#include <deque>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

namespace wavetile {

/// Creates its threads on demand, so that a small job starts few.
class ThreadPool {
 public:
  explicit ThreadPool(int threads) : size_(threads) {}
  ~ThreadPool() { stop(); }
  ThreadPool(const ThreadPool&) = delete;
  ThreadPool& operator=(const ThreadPool&) = delete;

  [[nodiscard]] int size() const { return size_; }

  /// Runs all queued tasks, including those that they post, and joins the threads.
  void stop();

  /// Creates the first thread, if there is none. Throws std::system_error if that fails.
  void start();
  /// Queues `task`, which must not throw, at the front if `urgent`. Throws as `start` does; once
  /// one thread exists, a failure to create more only leaves the pool smaller.
  void post(std::function<void()> task, bool urgent = false);
  /// Calls `body` for each index below `count`, in parallel, and waits. Rethrows the exception of
  /// the lowest index. The pool's own threads must not call it.
  void for_each(std::int64_t count, const std::function<void(std::int64_t)>& body);

 private:
  void add_thread();
  void run_worker();

  int size_;
  bool can_grow_ = true;  ///< False once creating a thread has failed.
  std::mutex mutex_;
  std::condition_variable posted_;
  std::deque<std::function<void()>> tasks_;
  std::vector<std::thread> threads_;
  std::size_t idle_ = 0;
  bool stopping_ = false;
};

}  // namespace wavetile
