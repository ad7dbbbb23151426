#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <functional>

#include "gpu/launch.hpp"

namespace wavetile::testing {

/// Runs `thread(shared_memory)` for each thread of the grid, on fibres that switch only where the
/// hardware synchronises. Their order changes at each switch between forward, reverse and shuffled,
/// so a missing barrier gives a wrong result; threads that disagree on a barrier throw DeviceError.
void run_grid(const gpu::Grid& grid, const std::function<void(int*)>& thread);

/// The double of CudaWarp, for threads under `run_grid`.
struct EmulatedWarp {
  using Lanes = std::array<int, kWarpSize>;

  static int get_lane();
  static int get_warp();
  static int get_warp_count();
  static int get_block();
  /// Waits for the whole warp to give a value in the same kind of instruction.
  static const Lanes& exchange(int value, char instruction);
  static bool sync_block_any(bool condition);
  static void yield_spin();

  static int shuffle(int value, int from) {
    return exchange(value, 's').at(static_cast<std::size_t>(from));
  }
  static int shuffle_up(int value) { return shuffle(value, std::max(get_lane() - 1, 0)); }
  static int shuffle_down(int value) {
    return shuffle(value, std::min(get_lane() + 1, kWarpSize - 1));
  }
  static unsigned ballot(bool condition) {
    unsigned lanes = 0;
    for (const int bit : exchange(static_cast<int>(condition ? 1U << get_lane() : 0U), 'b')) {
      lanes |= static_cast<unsigned>(bit);
    }
    return lanes;
  }
  static bool any(bool condition) { return ballot(condition) != 0; }
  static int make_uniform(int value) { return value; }
  static int reduce_min(int value) { return std::ranges::min(exchange(value, 'r')); }
  static int reduce_max(int value) { return std::ranges::max(exchange(value, 'R')); }
  static void sync_warp() { exchange(0, 'w'); }
  static void fence() {}

  template <class T>
  static T atomic_add(T* target, T value) {
    *target += value;
    return *target - value;
  }
  static void atomic_or(std::uint32_t* target, std::uint32_t bits) { *target |= bits; }
  static void atomic_max(std::int64_t* target, std::int64_t value) {
    *target = std::max(*target, value);
  }
  template <class T>
  static T load_volatile(const T* source) {
    return *source;
  }
  template <bool Streaming = false, class Values>
  static void store_if(bool condition, void* target, const Values& values) {
    if (condition) {
      std::memcpy(target, values, sizeof values);
    }
  }
  template <class T>
  static T force_into_register(T value) {
    return value;
  }
  static const std::uint32_t* prevent_rematerialization(const std::uint32_t* address) {
    return address;
  }
  template <class Values>
  static void load_streaming(const void* source, Values& values) {
    std::memcpy(values, source, sizeof values);
  }
  static const void* launder_pointer(const void* address) { return address; }
  static void insert_scheduling_barrier() {}
  static void prefetch(const void* /*address*/) {}
  static std::uint32_t load_constant(const std::uint32_t* source) { return *source; }

  template <class Half, class Operation>
  static std::uint32_t by_halves(std::uint32_t a, std::uint32_t b, const Operation& operation) {
    const auto half = [&](unsigned bits) -> std::uint32_t {
      return static_cast<std::uint16_t>(
          operation(static_cast<Half>(a >> bits), static_cast<Half>(b >> bits)));
    };
    return half(0) | (half(16) << 16U);
  }
  static std::uint32_t add_halves(std::uint32_t a, std::uint32_t b) {
    return by_halves<std::uint16_t>(a, b, std::plus());
  }
  static std::uint32_t min_halves(std::uint32_t a, std::uint32_t b) {
    return by_halves<std::int16_t>(a, b, std::ranges::min);
  }
  static std::uint32_t max_halves(std::uint32_t a, std::uint32_t b) {
    return by_halves<std::int16_t>(a, b, std::ranges::max);
  }
  static std::uint32_t min_unsigned_halves(std::uint32_t a, std::uint32_t b) {
    return by_halves<std::uint16_t>(a, b, std::ranges::min);
  }
  static std::uint32_t max_unsigned_halves(std::uint32_t a, std::uint32_t b) {
    return by_halves<std::uint16_t>(a, b, std::ranges::max);
  }

  static std::uint32_t add_min_unsigned_halves(std::uint32_t a, std::uint32_t b, std::uint32_t c) {
    return min_unsigned_halves(add_halves(a, b), c);
  }
  /// A half of 0x7c00 or more is no finite float, and a GPU would compare it differently.
  static std::uint32_t check_small_halves(std::uint32_t word) {
    if ((((word + 0x04000400U) | word) & 0x80008000U) != 0) {
      std::abort();
    }
    return word;
  }
  static std::uint32_t compare_small_halves(std::uint32_t a, std::uint32_t b) {
    const std::uint32_t bits = check_small_halves(a) ^ check_small_halves(b);
    return ((bits & 0xffffU) != 0 ? 0xffffU : 0) | (bits > 0xffffU ? 0xffff0000U : 0);
  }
  static std::uint32_t min_small_halves(std::uint32_t a, std::uint32_t b) {
    return min_unsigned_halves(check_small_halves(a), check_small_halves(b));
  }
  static std::uint32_t min_small_halves(std::uint32_t a, std::uint32_t b, std::uint32_t c) {
    return min_small_halves(min_small_halves(a, b), c);
  }
  static std::uint32_t add_min_small_halves(std::uint32_t a, std::uint32_t b, std::uint32_t c) {
    return min_small_halves(a + b, c);
  }

  template <class T>
  static const T* assume_global(const T* address) {
    return address;
  }
  template <class T>
  static T* assume_shared(T* address) {
    return address;
  }
  using SharedAddress = const char*;
  static const char* get_shared_address(const int* words) {
    return reinterpret_cast<const char*>(words);
  }
  template <int Bytes>
  static int load_shared_half(const char* address) {
    return *reinterpret_cast<const std::uint16_t*>(address + Bytes);
  }

  template <class T>
  static T add_half(T value, std::uint32_t word, int which) {
    return value + static_cast<std::uint16_t>(word >> (16 * which));
  }
  /// A negative value gives nonsense, as on a GPU.
  static unsigned divide_by_16(int value) { return static_cast<unsigned>(value) >> 4U; }

  static std::uint32_t permute(std::uint32_t first, std::uint32_t second, int bytes) {
    const std::uint64_t both = first | (std::uint64_t{second} << 32U);
    std::uint32_t word = 0;
    for (int i = 0; i < 4; ++i, bytes >>= 4) {
      const auto byte = static_cast<std::uint8_t>(both >> (8 * (bytes & 7)));
      word |= ((bytes & 8) == 0 ? byte : (byte >> 7U) * 0xffU) << (8 * i);
    }
    return word;
  }
  static std::uint32_t reverse_bits(std::uint32_t word) {
    std::uint32_t reversed = 0;
    for (int bit = 0; bit < 32; ++bit) {
      reversed |= ((word >> bit) & 1U) << (31 - bit);
    }
    return reversed;
  }
  static std::uint32_t funnel_left(std::uint32_t high, std::uint32_t low, int bits) {
    return static_cast<std::uint32_t>((((std::uint64_t{high} << 32U) | low) << (bits & 31)) >> 32U);
  }
  static int find_highest_bit(unsigned word) { return 31 - std::countl_zero(word); }
  static int count_leading_zeros(unsigned word) { return std::countl_zero(word); }
};

/// What fresh emulated memory is filled with: as an offset it is far along, so reading it shows.
inline constexpr int kPoisonByte = 0x12;

}  // namespace wavetile::testing
