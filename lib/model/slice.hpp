#pragma once

#include <bit>
#include <cstdint>
#include <exception>
#include <optional>

#include "model/packed_pair.hpp"
#include "model/pair_result.hpp"
#include "support/arena.hpp"
#include "support/buffer.hpp"
#include "wavetile/aligner.hpp"

namespace wavetile {

/// A slice's contribution to `Statistics`.
struct WorkCounters {
  std::int64_t cells = 0;
  std::int64_t ideal_cells = 0;
  PathCounts paths;
};

/// Where a slice's slow pairs are reported.
struct SlowPairSink {
  const SlowPairHandler* handler = nullptr;
  /// If the slice holds a cut pair's segments, that pair's index in the caller's batch.
  std::optional<std::int64_t> cut_pair = std::nullopt;
};

/// Consecutive pairs, packed, and their results: a CPU thread's unit of work, and a part of a GPU
/// batch. One thread owns it at a time.
struct Slice {
  std::int64_t first_pair = 0;  ///< The index of `pairs[0]` in the caller's batch.
  Buffer<PackedPair> pairs;
  Buffer<std::uint32_t> words;  ///< With kSequencePadding at both ends.
  int max_length = 0;           ///< The most bases in one sequence.
  int min_pair_length = 0;      ///< The fewest bases in one pair.
  SlowPairSink slow_pair_sink;

  Buffer<PairResult> results;  ///< `done`, or `over_ceiling` if the filter dropped the pair.
  Buffer<std::uint32_t> ops;   ///< The pairs' CIGARs, concatenated.
  WorkCounters counters;       ///< A GPU batch may put its totals in any of its slices.
  std::exception_ptr error;    ///< If set, there are no results.

  /// Clears the slice, and reserves capacity for at least these counts.
  void reserve(std::int64_t pair_count, std::int64_t word_count) {
    pairs.clear();
    words.clear();
    pairs.reserve(
        checked_cast<std::int64_t>(std::bit_ceil(checked_cast<std::uint64_t>(pair_count))));
    words.reserve(word_count);
  }

  /// Makes the pinned `block` the storage of `words`, until they exceed its capacity.
  void pin_words(Arena::Lease block) {
    const auto capacity =
        static_cast<std::size_t>(block.get_deleter().bytes) / sizeof(std::uint32_t);
    words = Buffer(std::span(block.get(), capacity));
    pinned_ = std::move(block);
  }
  [[nodiscard]] bool has_pinned_words() const { return pinned_ && words.data() == pinned_.get(); }
  /// Releases the pinned block, which discards `words`.
  void unpin_words() {
    if (pinned_) {
      words = {};
      pinned_.reset();
    }
  }

 private:
  Arena::Lease pinned_;
};

}  // namespace wavetile
