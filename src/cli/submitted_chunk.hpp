#pragma once

#include <condition_variable>
#include <cstdint>
#include <future>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "cli/limits.hpp"
#include "cli/totals.hpp"
#include "io/pairs/source.hpp"
#include "wavetile/results.hpp"

namespace wavetile::cli {

/// A chunk between the two halves of the pipeline.
struct SubmittedChunk {
  [[nodiscard]] std::string format_pair_location(std::int64_t pair_index) const {
    return io::format_pair_location(input.get(), first_pair_index, pair_index);
  }

  std::unique_ptr<io::InputChunk> input;  ///< Null unless the format or the checker needs it.
  std::future<Results> results;
  std::int64_t first_pair_index = 0;
  std::int64_t reserved_bytes = 0;  ///< In the `ChunkPool`.
  std::optional<double> progress;
  Counts counts;
};

/// Bounds the memory of the chunks between reading and writing, and recycles them. Thread-safe.
class ChunkPool {
 public:
  explicit ChunkPool(std::int64_t max_bytes) : max_bytes_(max_bytes) {}

  /// Blocks while the limit is reached, and then reserves `byte_count`. One thread at a time.
  void reserve(std::int64_t byte_count) {
    std::unique_lock lock(mutex_);
    released_.wait(lock, [&] { return reserved_bytes_ < max_bytes_; });
    reserved_bytes_ += byte_count;
  }

  /// Changes the reserved bytes by `difference`, without blocking.
  void adjust(std::int64_t difference) {
    {
      const std::scoped_lock lock(mutex_);
      reserved_bytes_ += difference;
    }
    released_.notify_one();
  }

  /// A recycled chunk, or else a new one.
  std::unique_ptr<io::InputChunk> take_chunk(const io::Source& source) {
    const std::scoped_lock lock(mutex_);
    if (unused_.empty()) {
      return source.create_chunk();
    }
    std::unique_ptr<io::InputChunk> chunk = std::move(unused_.back());
    unused_.pop_back();
    return chunk;
  }

  void recycle(std::unique_ptr<io::InputChunk> chunk) {
    const std::scoped_lock lock(mutex_);
    unused_.push_back(std::move(chunk));
  }

  /// What a chunk must reserve for `pair_count` pairs, for `kMaxPairsInFlight` to hold too.
  [[nodiscard]] std::int64_t get_min_reservation(std::int64_t pair_count) const {
    return pair_count * max_bytes_ / kMaxPairsInFlight;
  }

 private:
  std::int64_t max_bytes_;
  std::mutex mutex_;  // Guards all below.
  std::condition_variable released_;
  std::int64_t reserved_bytes_ = 0;
  std::vector<std::unique_ptr<io::InputChunk>> unused_;
};

}  // namespace wavetile::cli
