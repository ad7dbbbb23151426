#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <vector>

#include "model/model.hpp"
#include "model/slice.hpp"
#include "support/completion.hpp"

namespace wavetile::engine {

/// Destroying it may run the completion, so that must not happen under a lock.
struct QueuedSlice {
  Slice* slice = nullptr;
  Completion completion;
  const Model* model = nullptr;
  std::int64_t pair_count = 0;  ///< For `Statistics`, in which a cut pair counts once.
  std::optional<double> cpu_nanoseconds = std::nullopt;  ///< An estimate, which segments have.
};

/// Packed slices that wait for a device, oldest first. Not thread-safe.
class SliceQueue {
 public:
  [[nodiscard]] bool empty() const { return entries_.empty(); }
  [[nodiscard]] std::int64_t size() const { return std::ssize(entries_); }
  [[nodiscard]] std::int64_t get_word_count() const { return word_count_; }

  void push_back(QueuedSlice entry);
  void push_front(QueuedSlice entry);
  /// The queue must not be empty.
  QueuedSlice pop_front();
  /// Removes the slices of one GPU batch: at most `max_pairs` pairs, unless it is a single slice,
  /// and all of the first slice's model.
  std::vector<QueuedSlice> pop_batch(std::int64_t max_pairs);

 private:
  std::deque<QueuedSlice> entries_;
  std::int64_t word_count_ = 0;
};

}  // namespace wavetile::engine
