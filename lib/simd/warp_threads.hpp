#pragma once

#include <cstdint>

#include "support/portable.hpp"

namespace wavetile {

inline constexpr int kWarpSize = 32;

/// Words of the sequence table for each packed word.
inline constexpr int kTableWords = 2;

/// For `W::permute`: the low halves of two words, and their high ones.
inline constexpr int kLowHalves = 0x5410;
inline constexpr int kHighHalves = 0x7632;

/// The thread-level operations of a lanes type, for the 32 threads of a warp. W supplies the
/// instructions: CudaWarp, or the tests' emulator.
template <class W>
struct WarpThreads {
  using Warp = W;

  static constexpr int kThreads = kWarpSize;
  static constexpr int kTableWords = wavetile::kTableWords;

  static WT_INLINE int get_thread_index() { return W::get_lane(); }
  static WT_INLINE void sync() { W::sync_warp(); }
  static WT_INLINE bool any_thread(bool condition) { return W::any(condition); }
  static WT_INLINE int make_uniform(int value) { return W::make_uniform(value); }
  template <class T>
  static WT_INLINE const T* assume_global(const T* address) {
    return W::assume_global(address);
  }
  static WT_INLINE void write_once(std::uint32_t* address, std::uint32_t value) {
    const std::uint32_t values[] = {value};
    W::store_if(W::get_lane() == 0, address, values);
  }
  static WT_INLINE void set_bits(std::uint32_t* word, std::uint32_t bits) {
    W::atomic_or(word, bits);
  }
  static WT_INLINE void prefetch(const void* address) { W::prefetch(address); }
  static WT_INLINE int find_highest_bit(std::uint32_t bits) { return W::find_highest_bit(bits); }
  static WT_INLINE bool is_cancelled() { return false; }
  static WT_INLINE int reduce_min_lanes(int value) { return W::reduce_min(value); }
  static WT_INLINE int reduce_min_threads(int value) { return W::reduce_min(value); }
  static WT_INLINE int reduce_max_threads(int value) { return W::reduce_max(value); }
  /// `value` must not be negative.
  static WT_INLINE std::int64_t reduce_min(std::int64_t value) {
    if (!any_thread(value != INT64_MAX)) {
      return INT64_MAX;
    }
    const int high = W::reduce_min(static_cast<int>(value >> 32));
    const int low =
        W::reduce_min(value >> 32 == high ? static_cast<int>(value) ^ INT32_MIN : INT32_MAX);
    return (std::int64_t{high} << 32) | static_cast<std::uint32_t>(low ^ INT32_MIN);
  }

  /// Writes the two table words of packed word `index`. Also reads word `index + 1`.
  static WT_INLINE void expand(const std::uint32_t* packed, std::uint32_t* table,
                               std::int64_t index) {
    const std::uint32_t word = packed[index];
    table[2 * index] = W::reverse_bits(word);
    table[(2 * index) + 1] = W::reverse_bits((word & 0xffff0000U) | (packed[index + 1] & 0xffffU));
  }
  static WT_INLINE std::uint32_t load_packed_word(const std::uint32_t* table, int index) {
    return W::reverse_bits(W::load_constant(table + (kTableWords * index)));
  }
};

}  // namespace wavetile
