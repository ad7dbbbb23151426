#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <future>
#include <vector>

namespace wavetile::io {

/// Calls `body(i)` for each `i` below `count`, on the calling thread and up to `thread_count - 1`
/// others. Rethrows an error of `body`, or the `std::system_error` of a failed thread creation.
template <class Body>
void parallel_for(std::size_t count, int thread_count, const Body& body) {
  std::atomic<std::size_t> next_index = 0;
  const auto run_worker = [&] {
    for (std::size_t i = next_index++; i < count; i = next_index++) {
      body(i);
    }
  };
  std::vector<std::future<void>> workers;
  for (std::size_t i = 1; i < std::min(count, static_cast<std::size_t>(thread_count)); ++i) {
    workers.push_back(std::async(std::launch::async, run_worker));
  }
  run_worker();
  for (auto& worker : workers) {
    worker.get();
  }
}

}  // namespace wavetile::io
