#include "support/thread_pool.hpp"

#include <algorithm>
#include <atomic>
#include <exception>
#include <system_error>

#include "support/completion.hpp"

namespace wavetile {

void ThreadPool::stop() {
  {
    const std::scoped_lock lock(mutex_);
    stopping_ = true;
  }
  posted_.notify_all();
  for (std::thread& thread : threads_) {
    thread.join();
  }
  threads_.clear();
}

void ThreadPool::start() {
  const std::scoped_lock lock(mutex_);
  if (!stopping_ && threads_.empty()) {
    add_thread();
  }
}

/// The caller holds `mutex_`.
void ThreadPool::add_thread() {
  try {
    threads_.emplace_back([this] { run_worker(); });
    ++idle_;
  } catch (const std::system_error&) {
    if (threads_.empty()) {
      throw;
    }
    can_grow_ = false;
  }
}

void ThreadPool::post(std::function<void()> task, bool urgent) {
  {
    const std::scoped_lock lock(mutex_);
    if (!stopping_ && can_grow_ && tasks_.size() >= idle_ && std::ssize(threads_) < size_) {
      add_thread();
    }
    tasks_.insert(urgent ? tasks_.begin() : tasks_.end(), std::move(task));
  }
  posted_.notify_one();
}

void ThreadPool::run_worker() {
  std::unique_lock lock(mutex_);
  while (true) {
    posted_.wait(lock, [&] { return stopping_ || !tasks_.empty(); });
    --idle_;
    if (tasks_.empty()) {
      return;
    }
    std::function<void()> task = std::move(tasks_.front());
    tasks_.pop_front();
    lock.unlock();
    task();
    task = nullptr;  // Outside the lock, as the destructors of its captures may post.
    lock.lock();
    ++idle_;
  }
}

void ThreadPool::for_each(std::int64_t count, const std::function<void(std::int64_t)>& body) {
  if (count == 1) {
    body(0);
    return;
  }
  std::atomic<std::int64_t> next = 0;
  std::mutex error_mutex;
  std::exception_ptr error;
  std::int64_t failed_index = count;
  const auto run_indices = [&] {
    for (std::int64_t index = next++; index < count; index = next++) {
      try {
        body(index);
      } catch (...) {
        next = count;
        const std::scoped_lock lock(error_mutex);
        if (index < failed_index) {
          failed_index = index;
          error = std::current_exception();
        }
      }
    }
  };
  run_and_wait([&](const Completion& completion) {
    for (std::int64_t i = 0; i < std::min<std::int64_t>(count, size_); ++i) {
      post([&, completion] { run_indices(); }, true);
    }
  });
  if (error) {
    std::rethrow_exception(error);
  }
}

}  // namespace wavetile
