#include "engine/slice_queue.hpp"

#include <utility>

#include "support/tuning.hpp"

namespace wavetile::engine {

void SliceQueue::push_back(QueuedSlice entry) {
  word_count_ += entries_.emplace_back(std::move(entry)).slice->words.size();
}

void SliceQueue::push_front(QueuedSlice entry) {
  word_count_ += entries_.emplace_front(std::move(entry)).slice->words.size();
}

QueuedSlice SliceQueue::pop_front() {
  QueuedSlice entry = std::move(entries_.front());
  entries_.pop_front();
  word_count_ -= entry.slice->words.size();
  return entry;
}

std::vector<QueuedSlice> SliceQueue::pop_batch(std::int64_t max_pairs) {
  std::vector<QueuedSlice> batch;
  std::int64_t words = 0;
  std::int64_t pairs = 0;
  std::vector<QueuedSlice> other_entries;
  while (!empty()) {
    if (!batch.empty() && entries_.front().model != batch.front().model) {
      other_entries.push_back(pop_front());
      continue;
    }
    const Slice& slice = *entries_.front().slice;
    pairs += slice.pairs.size();
    const std::int64_t max_words =
        pairs < tuning::kMinBatchPairs ? tuning::kLongPairBatchWords : tuning::kBatchWords;
    if (!batch.empty() && (pairs > max_pairs || words >= max_words)) {
      break;
    }
    words += slice.words.size();
    batch.push_back(pop_front());
  }
  for (; !other_entries.empty(); other_entries.pop_back()) {
    push_front(std::move(other_entries.back()));
  }
  return batch;
}

}  // namespace wavetile::engine
