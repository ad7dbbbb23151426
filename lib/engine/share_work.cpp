#include "engine/share_work.hpp"

#include <algorithm>
#include <condition_variable>
#include <exception>
#include <memory>
#include <mutex>

namespace wavetile::engine {
namespace {

/// Outlives `share_work` if a task starts late. Such a task finds no index, and leaves `body`
/// alone.
struct SharedLoop {
  SharedLoop(int index_count, const std::function<void(int)>& loop_body)
      : count(index_count), body(&loop_body) {}

  void run_indices() {
    std::unique_lock lock(mutex);
    while (next_index < count) {
      const int index = next_index++;
      lock.unlock();
      std::exception_ptr failure;
      try {
        (*body)(index);
      } catch (...) {
        failure = std::current_exception();
      }
      lock.lock();
      error = error ? error : failure;
      if (++finished_count == count) {
        finished.notify_one();
      }
    }
  }

  int count;
  const std::function<void(int)>* body;
  std::mutex mutex;  ///< Guards all below.
  std::condition_variable finished;
  int next_index = 0;
  int finished_count = 0;
  std::exception_ptr error;
};

}  // namespace

void share_work(ThreadPool& pool, int count, const std::function<void(int)>& body) {
  if (count == 1) {
    body(0);
    return;
  }
  const auto loop = std::make_shared<SharedLoop>(count, body);
  try {
    for (int helper = 1; helper < std::min(count, pool.size()); ++helper) {
      pool.post([loop] { loop->run_indices(); }, true);
    }
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): this thread does the rest
  }
  loop->run_indices();
  std::unique_lock lock(loop->mutex);
  loop->finished.wait(lock, [&] { return loop->finished_count == count; });
  if (loop->error) {
    std::rethrow_exception(loop->error);
  }
}

}  // namespace wavetile::engine
