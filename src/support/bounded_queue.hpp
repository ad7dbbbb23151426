#pragma once

#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <deque>
#include <mutex>
#include <optional>
#include <utility>

namespace wavetile::io {

/// A FIFO queue between threads, bounded by the total weight of its items. It joins the last stage
/// of one `OrderedPipeline` to the `read` of another, or to a consumer.
template <class Item>
class BoundedQueue {
 public:
  explicit BoundedQueue(std::int64_t capacity) : capacity_(capacity) {}

  /// Blocks while the queued weight is `capacity` or more, so an item of any weight can enter.
  /// Returns false, and drops `item`, if the queue is closed.
  bool push(Item item, std::int64_t weight = 1) {
    std::unique_lock lock(mutex_);
    not_full_.wait(lock, [&] { return is_closed_ || weight_ < capacity_; });
    if (is_closed_) {
      return false;
    }
    items_.emplace_back(std::move(item), weight);
    weight_ += weight;
    not_empty_.notify_one();
    return true;
  }

  /// Blocks while the queue is empty and open. Returns nothing once it is empty and closed.
  std::optional<Item> pop() {
    std::unique_lock lock(mutex_);
    not_empty_.wait(lock, [&] { return can_pop(); });
    if (items_.empty()) {
      return std::nullopt;
    }
    std::optional<Item> item(std::move(items_.front().first));
    weight_ -= items_.front().second;
    items_.pop_front();
    not_full_.notify_all();
    return item;
  }

  /// Blocks until `pop` would not, and returns false if `deadline` comes first.
  bool wait_until(std::chrono::steady_clock::time_point deadline) {
    std::unique_lock lock(mutex_);
    return not_empty_.wait_until(lock, deadline, [&] { return can_pop(); });
  }

  /// Unblocks all threads. The queued items can still be popped.
  void close() {
    const std::scoped_lock lock(mutex_);
    is_closed_ = true;
    not_empty_.notify_all();
    not_full_.notify_all();
  }

 private:
  [[nodiscard]] bool can_pop() const { return is_closed_ || !items_.empty(); }

  std::int64_t capacity_;
  std::mutex mutex_;  // Guards all below.
  std::condition_variable not_empty_;
  std::condition_variable not_full_;
  std::deque<std::pair<Item, std::int64_t>> items_;
  std::int64_t weight_ = 0;
  bool is_closed_ = false;
};

}  // namespace wavetile::io
