#pragma once

#include <atomic>
#include <cstdint>

#include "support/portable.hpp"

namespace wavetile {

/// The thread-level operations of a lanes type, for one CPU thread. See WarpThreads.
struct SingleThread {
  static constexpr int kThreads = 1;
  static constexpr int kTableWords = 1;

  static inline thread_local const std::atomic<bool>* is_cancel_requested = nullptr;

  static WT_INLINE int get_thread_index() { return 0; }
  static WT_INLINE void sync() {}
  static WT_INLINE bool any_thread(bool condition) { return condition; }
  static WT_INLINE int make_uniform(int value) { return value; }
  template <class T>
  static WT_INLINE const T* assume_global(const T* address) {
    return address;
  }
  static WT_INLINE void write_once(std::uint32_t* address, std::uint32_t value) {
    *address = value;
  }
  static WT_INLINE void set_bits(std::uint32_t* word, std::uint32_t bits) { *word |= bits; }
  static WT_INLINE int reduce_min_threads(int value) { return value; }
  static WT_INLINE int reduce_max_threads(int value) { return value; }
  /// `bits` is not 0.
  static WT_INLINE int find_highest_bit(std::uint32_t bits) { return 31 - __builtin_clz(bits); }
  static WT_INLINE bool is_cancelled() {
    return is_cancel_requested->load(std::memory_order_relaxed);
  }
  static WT_INLINE std::int64_t reduce_min(std::int64_t value) { return value; }
  static WT_INLINE std::uint32_t load_packed_word(const std::uint32_t* words, int index) {
    return words[index];
  }
};

}  // namespace wavetile
