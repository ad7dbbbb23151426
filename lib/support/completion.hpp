#pragma once

#include <functional>
#include <future>
#include <memory>
#include <utility>

namespace wavetile {

/// Each unfinished task holds a copy. Destroying the last copy runs the completion's action.
using Completion = std::shared_ptr<void>;

inline Completion make_completion(std::function<void()> action) {
  return {nullptr, [action = std::move(action)](void*) { action(); }};
}

/// Calls `start`, and waits until every copy of its argument is destroyed, even if it throws.
inline void run_and_wait(const std::function<void(const Completion&)>& start) {
  const auto done = std::make_shared<std::promise<void>>();
  const std::future<void> future = done->get_future();
  try {
    start(make_completion([done] { done->set_value(); }));
  } catch (...) {
    future.wait();
    throw;
  }
  future.wait();
}

}  // namespace wavetile
