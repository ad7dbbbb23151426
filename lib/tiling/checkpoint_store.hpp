#pragma once

#include <cstdint>

#include "tiling/diagonal_range.hpp"

namespace wavetile {

/// The cells that one level passes to the next, as rows of `range.width()` cells.
struct Checkpoint {
  std::uint32_t* words;
  DiagonalRange range;

  /// The address of diagonal k in `row`, which is also computed for k outside `range`.
  template <class Cell>
  [[nodiscard]] WT_INLINE Cell* get_cell(int row, int k) const {
#ifndef __CUDACC__
    if (words == nullptr) {
      return nullptr;  // The first level's input is empty, and an offset from null is undefined.
    }
#endif
    // A checkpoint has under 2^31 words, so under 2^32 cells.
    return reinterpret_cast<Cell*>(words) + (k - range.lo) +
           (static_cast<unsigned>(row) * static_cast<unsigned>(range.width()));
  }
};

/// The location of a retained checkpoint in its store.
struct alignas(16) CheckpointIndexEntry {
  DiagonalRange range;
  int first_word;
};
inline constexpr int kIndexEntryWords = sizeof(CheckpointIndexEntry) / sizeof(std::uint32_t);

/// The index and the cells of a series of checkpoints, as word offsets into a store.
struct CheckpointLayout {
  int index_start;
  int cells_start;
  int end;
};

/// One worker's memory for levels and traceback. The planner computes it, and the kernels read it.
struct StoreLayout {
  int spacing;                   ///< Every spacing-th level is retained; none if 0.
  int double_buffer_word_count;  ///< Of each of two buffers, at offset 0, for the others.
  CheckpointLayout checkpoints;
  CheckpointLayout segment;  ///< Levels that traceback recomputes between two checkpoints.
  int seed_word_count;       ///< After `segment`. A pair that needs more is aligned without seeds.

  [[nodiscard]] constexpr int get_word_count() const { return segment.end + seed_word_count; }
};

/// Allocates the output of each level of a forward pass.
class CheckpointStore {
 public:
  WT_INLINE CheckpointStore(std::uint32_t* store, CheckpointLayout layout, int spacing,
                            int double_buffer_word_count)
      : store_(store),
        layout_(layout),
        spacing_(spacing),
        double_buffer_word_count_(double_buffer_word_count),
        next_word_(layout.cells_start),
        levels_until_checkpoint_(spacing) {}

  /// A store that retains nothing and reuses one buffer. Valid only for levels of a single tile.
  static WT_INLINE CheckpointStore make_in_place(std::uint32_t* words, int capacity) {
    CheckpointStore checkpoint_store(words, {}, 0, capacity);
    checkpoint_store.buffer_toggle_ = 0;
    return checkpoint_store;
  }

  /// The result's `words` is null if the store is full. `is_writer_thread` is true in exactly one
  /// thread of the worker.
  WT_INLINE Checkpoint allocate(DiagonalRange range, std::int64_t words, bool is_writer_thread) {
    if (--levels_until_checkpoint_ != 0) {
      buffer_index_ ^= buffer_toggle_;
      return {words <= double_buffer_word_count_
                  ? store_ + (buffer_index_ != 0 ? double_buffer_word_count_ : 0)
                  : nullptr,
              range};
    }
    levels_until_checkpoint_ = spacing_;
    if (words > layout_.end - next_word_ ||
        layout_.index_start + (kIndexEntryWords * checkpoint_count_) >= layout_.cells_start) {
      return {nullptr, range};
    }
    if (is_writer_thread) {
      get_index_entries()[checkpoint_count_] = {range, next_word_};
    }
    const Checkpoint checkpoint{store_ + next_word_, range};
    next_word_ += static_cast<int>(words);
    ++checkpoint_count_;
    return checkpoint;
  }

  template <class L>
  [[nodiscard]] WT_INLINE Checkpoint get_checkpoint(int index) const {
    const CheckpointIndexEntry entry = *L::assume_global(get_index_entries() + index);
    return {store_ + entry.first_word, entry.range};
  }

 private:
  [[nodiscard]] WT_INLINE CheckpointIndexEntry* get_index_entries() const {
    return reinterpret_cast<CheckpointIndexEntry*>(store_ + layout_.index_start);
  }

  std::uint32_t* store_;
  CheckpointLayout layout_;
  int spacing_;
  int double_buffer_word_count_;
  int next_word_;
  int levels_until_checkpoint_;
  int checkpoint_count_ = 0;
  int buffer_index_ = 0;
  int buffer_toggle_ = 1;
};

}  // namespace wavetile
