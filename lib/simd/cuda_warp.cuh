#pragma once

#include <cstdint>

#include "support/portable.hpp"

// The architectures whose three-operand 16-bit minima are single instructions.
#define WT_HAS_DPX (__CUDA_ARCH__ >= 900 && __CUDA_ARCH__ < 1100)

namespace wavetile {

// This is how CUDA names dynamic shared memory.
// NOLINTNEXTLINE(readability-redundant-declaration,bugprone-dynamic-static-initializers)
extern __shared__ __align__(16) int shared_memory[];

/// The instructions that the kernels use. Every warp-wide one is called by all 32 lanes.
struct CudaWarp {
  static constexpr unsigned kAll = 0xffffffffU;

  static WT_INLINE int get_lane() { return static_cast<int>(threadIdx.x); }
  static WT_INLINE int get_warp() { return make_uniform(static_cast<int>(threadIdx.y)); }
  static WT_INLINE int get_warp_count() { return static_cast<int>(blockDim.y); }
  static WT_INLINE int get_block() { return static_cast<int>(blockIdx.x); }

  /// Lets the compiler prove that `value` is warp-uniform, so that it emits no divergence guards.
  static WT_INLINE int make_uniform(int value) { return shuffle(value, 0); }
  static WT_INLINE int shuffle(int value, int from) { return __shfl_sync(kAll, value, from); }
  static WT_INLINE int shuffle_up(int value) { return __shfl_up_sync(kAll, value, 1); }
  static WT_INLINE int shuffle_down(int value) { return __shfl_down_sync(kAll, value, 1); }
  static WT_INLINE bool any(bool condition) { return __any_sync(kAll, condition) != 0; }
  static WT_INLINE unsigned ballot(bool condition) { return __ballot_sync(kAll, condition); }
  static WT_INLINE int reduce_min(int value) {
#if __CUDA_ARCH__ >= 800
    return __reduce_min_sync(kAll, value);
#else
    for (int distance = 16; distance > 0; distance /= 2) {
      value = min(value, __shfl_xor_sync(kAll, value, distance));
    }
    return value;
#endif
  }

  static WT_INLINE int reduce_max(int value) {
#if __CUDA_ARCH__ >= 800
    return __reduce_max_sync(kAll, value);
#else
    return ~reduce_min(~value);
#endif
  }

  static WT_INLINE void sync_warp() { __syncwarp(); }
  static WT_INLINE bool sync_block_any(bool condition) { return __syncthreads_or(condition) != 0; }
  static WT_INLINE void fence() { __threadfence(); }
  static WT_INLINE void yield_spin() {}

  template <class T>
  static WT_INLINE T atomic_add(T* target, T value) {
    return atomicAdd(target, value);
  }
  static WT_INLINE void atomic_add(std::int64_t* target, std::int64_t value) {
    atomicAdd(reinterpret_cast<unsigned long long*>(target),
              static_cast<unsigned long long>(value));
  }
  static WT_INLINE void atomic_or(std::uint32_t* target, std::uint32_t bits) {
    atomicOr(target, bits);
  }
  static WT_INLINE void atomic_max(std::int64_t* target, std::int64_t value) {
    atomicMax(reinterpret_cast<long long*>(target), static_cast<long long>(value));
  }
  /// A generic address could be in local memory, so the compiler would treat a load from it as
  /// divergent.
  template <class T>
  static WT_INLINE const T* assume_global(const T* address) {
    __builtin_assume(__isGlobal(address));
    return address;
  }
  template <class T>
  static WT_INLINE T load_volatile(const T* source) {
    return *static_cast<const volatile T*>(assume_global(source));
  }
  /// A predicated vector store. A branch in a loop would make the compiler assume divergence.
  /// `Streaming` bypasses L1, as in `load_streaming`.
  template <bool Streaming = false, class T, int N>
  static WT_INLINE void store_if(bool condition, void* target, const T (&values)[N]) {
#define WT_STORE_IF(instruction, ...)                                        \
  asm volatile("{ .reg .pred p; setp.ne.u32 p, %0, 0; @p " instruction "; }" \
               :                                                             \
               : "r"(static_cast<unsigned>(condition)), "l"(target), __VA_ARGS__)
    // NOLINTBEGIN(bugprone-branch-clone): it does not compare the instructions
    if constexpr (sizeof(T) == 2) {
      WT_STORE_IF("st.u16 [%1], %2", "h"(values[0]));
    } else if constexpr (N == 1) {
      WT_STORE_IF("st.u32 [%1], %2", "r"(values[0]));
    } else if constexpr (N == 2 && Streaming) {
      WT_STORE_IF("st.L1::no_allocate.v2.u32 [%1], {%2, %3}", "r"(values[0]), "r"(values[1]));
    } else if constexpr (N == 2) {
      WT_STORE_IF("st.v2.u32 [%1], {%2, %3}", "r"(values[0]), "r"(values[1]));
    } else if constexpr (N == 4 && Streaming) {
      WT_STORE_IF("st.L1::no_allocate.v4.u32 [%1], {%2, %3, %4, %5}", "r"(values[0]),
                  "r"(values[1]), "r"(values[2]), "r"(values[3]));
    } else {
      WT_UNROLL
      for (int i = 0; i < N; i += 4, target = static_cast<T*>(target) + 4) {
        WT_STORE_IF("st.v4.u32 [%1], {%2, %3, %4, %5}", "r"(values[i]), "r"(values[i + 1]),
                    "r"(values[i + 2]), "r"(values[i + 3]));
      }
    }
// NOLINTEND(bugprone-branch-clone)
#undef WT_STORE_IF
  }
  /// Vector loads bypass L1, as wide wavefronts would evict the sequences from it.
  template <class T, int N>
  static WT_INLINE void load_streaming(const void* source, T (&values)[N]) {
    static_assert(N <= 4);
    if constexpr (N == 1) {
      values[0] = *static_cast<const T*>(source);
    } else if constexpr (N == 2) {
      asm("ld.L1::no_allocate.v2.u32 {%0, %1}, [%2];"
          : "=r"(values[0]), "=r"(values[1])
          : "l"(source));
    } else {
      asm("ld.L1::no_allocate.v4.u32 {%0, %1, %2, %3}, [%4];"
          : "=r"(values[0]), "=r"(values[1]), "=r"(values[2]), "=r"(values[3])
          : "l"(source));
    }
  }
  /// Keeps a loop invariant in a per-lane register. The compiler would otherwise recompute it, or
  /// copy it from a uniform register, in every iteration.
  template <class T>
  static WT_INLINE T force_into_register(T value) {
    return __shfl_sync(kAll, value, get_lane());
  }
  static WT_INLINE const std::uint32_t* force_into_register(const std::uint32_t* address) {
    // NOLINTNEXTLINE(performance-no-int-to-ptr): a shuffle takes no pointer
    return reinterpret_cast<const std::uint32_t*>(
        force_into_register(reinterpret_cast<std::uint64_t>(address)));
  }
  /// Stops the compiler from recomputing `address` at each use.
  static WT_INLINE const std::uint32_t* prevent_rematerialization(const std::uint32_t* address) {
    asm("" : "+l"(address));
    return address;
  }
  /// The compiler treats `load_streaming` as a pure function of its address. This makes the address
  /// a new value, so that a load is neither reused nor moved before a barrier.
  static WT_INLINE const void* launder_pointer(const void* address) {
    asm volatile("" : "+l"(address) : : "memory");
    return address;
  }
  /// The compiler moves nothing across this no-op. It would otherwise issue only a few loads at a
  /// time, to save registers that are not scarce.
  static WT_INLINE void insert_scheduling_barrier() { asm volatile("pmevent 0;" : : : "memory"); }
  static WT_INLINE void prefetch(const void* address) {
    asm volatile("prefetch.L2 [%0];" : : "l"(address));
  }
  static WT_INLINE std::uint32_t load_constant(const std::uint32_t* source) {
    return __ldg(source);
  }

  /// Makes accesses through a function's pointer argument those of shared memory.
  template <class T>
  static WT_INLINE T* assume_shared(T* address) {
    __builtin_assume(__isShared(address));
    return address;
  }
  using SharedAddress = int;
  static WT_INLINE int get_shared_address(const int* words) {
    // The second term is 0, which the compiler cannot prove, so the sum stays in a per-lane
    // register.
    return static_cast<int>(__cvta_generic_to_shared(words)) + (get_lane() >> 5);
  }
  template <int Bytes>
  static WT_INLINE int load_shared_half(int address) {
    int half = 0;
    asm volatile("ld.shared.u16 %0, [%1 + %2];" : "=r"(half) : "r"(address), "n"(Bytes) : "memory");
    return half;
  }

  // On the 16-bit halves of words. From sm_90 on, each is one instruction.
  static WT_INLINE std::uint32_t add_halves(std::uint32_t a, std::uint32_t b) {
    return __vadd2(a, b);
  }
  static WT_INLINE std::uint32_t min_halves(std::uint32_t a, std::uint32_t b) {
    return __vmins2(a, b);
  }
  static WT_INLINE std::uint32_t max_halves(std::uint32_t a, std::uint32_t b) {
    return __vmaxs2(a, b);
  }
  static WT_INLINE std::uint32_t min_unsigned_halves(std::uint32_t a, std::uint32_t b) {
    return __vminu2(a, b);
  }
  static WT_INLINE std::uint32_t max_unsigned_halves(std::uint32_t a, std::uint32_t b) {
    return __vmaxu2(a, b);
  }
  /// min(a + b, c).
  static WT_INLINE std::uint32_t add_min_unsigned_halves(std::uint32_t a, std::uint32_t b,
                                                         std::uint32_t c) {
    return __viaddmin_u16x2(a, b, c);
  }

  // These two move shifts off the integer pipeline, which is the tiles' bottleneck.
  /// Adds the low half of `word` if `which` is 0, and the high half if it is 1.
  static WT_INLINE std::uint32_t compare_small_halves(std::uint32_t a, std::uint32_t b) {
    asm("set.neu.u32.f16x2 %0, %0, %1;" : "+r"(a) : "r"(b));
    return a;
  }
  static WT_INLINE std::uint32_t min_small_halves(std::uint32_t a, std::uint32_t b) {
#if __CUDA_ARCH__ >= 800 && !WT_HAS_DPX
    asm("min.f16x2 %0, %0, %1;" : "+r"(a) : "r"(b));
    return a;
#else
    return __vminu2(a, b);
#endif
  }
  static WT_INLINE std::uint32_t min_small_halves(std::uint32_t a, std::uint32_t b,
                                                  std::uint32_t c) {
#if WT_HAS_DPX
    return __vimin3_u16x2(a, b, c);
#else
    return min_small_halves(min_small_halves(a, b), c);
#endif
  }
  /// min(a + b, c).
  static WT_INLINE std::uint32_t add_min_small_halves(std::uint32_t a, std::uint32_t b,
                                                      std::uint32_t c) {
#if WT_HAS_DPX
    return __viaddmin_u16x2(a, b, c);
#else
    return min_small_halves(a + b, c);
#endif
  }

  // These two keep shifts off the integer unit, which limits the tiles.
  /// Adds the word's low half for 0, and its high one for 1.
  static WT_INLINE int add_half(int value, std::uint32_t word, int which) {
    return static_cast<int>(__dp2a_lo(word, 1U << (8 * which), static_cast<unsigned>(value)));
  }
  /// `value` is from 0 to 2^23, so its bits are also a proportional denormal float.
  static WT_INLINE unsigned divide_by_16(int value) {
    // Unlike __fmul_rz, no compiler flag makes this flush denormals to zero.
    asm("mul.rz.f32 %0, %0, 0f3D800000;" : "+r"(value));
    return static_cast<unsigned>(value);
  }

  /// Each hex digit of `bytes` selects a byte of the two words or, with 8 added, replicates its
  /// sign.
  static WT_INLINE std::uint32_t permute(std::uint32_t first, std::uint32_t second, int bytes) {
    asm("prmt.b32 %0, %0, %1, %2;" : "+r"(first) : "r"(second), "r"(bytes));
    return first;
  }
  static WT_INLINE std::uint32_t reverse_bits(std::uint32_t word) { return __brev(word); }
  /// The high word of `high`:`low` shifted left by `bits` modulo 32.
  static WT_INLINE std::uint32_t funnel_left(std::uint32_t high, std::uint32_t low, int bits) {
    return __funnelshift_l(low, high, static_cast<unsigned>(bits));
  }
  /// Returns -1 if `word` is 0.
  static WT_INLINE int find_highest_bit(unsigned word) {
    int bit = 0;
    asm("bfind.u32 %0, %1;" : "=r"(bit) : "r"(word));
    return bit;
  }
  /// `word` must not be 0, which saves the subtraction in __clz.
  static WT_INLINE int count_leading_zeros(unsigned word) {
    int zeros = 0;
    asm("bfind.shiftamt.u32 %0, %1;" : "=r"(zeros) : "r"(word));
    return zeros;
  }
};

}  // namespace wavetile
