#pragma once

// Kernel code is compiled for the GPU and for several CPU instruction sets. Every function is
// inlined or is a template over the lanes type, so that the linker never substitutes one
// instruction set's copy for another's.
#ifdef __CUDACC__
#define WT_INLINE __device__ __forceinline__
#define WT_NOINLINE __device__ __noinline__
#define WT_LAMBDA
#define WT_UNROLL _Pragma("unroll")
#define WT_DEVICE_UNROLL _Pragma("unroll")
#define WT_NO_UNROLL _Pragma("unroll 1")
#define WT_UNROLL_FOUR _Pragma("unroll 4")
#define WT_UNROLL_SOME _Pragma("unroll 6")
#define WT_CONSTANT __device__ const
#else
#ifdef WAVETILE_SANITIZED_KERNELS
// Instrumented and fully inlined, each instruction set takes minutes to compile. The linker keeps
// the first copy of a shared function, which is the baseline's.
#define WT_LAMBDA
#else
#define WT_LAMBDA __attribute__((always_inline))
#endif
#define WT_INLINE inline WT_LAMBDA
#define WT_NOINLINE __attribute__((noinline))
#define WT_UNROLL _Pragma("GCC unroll 8")
#define WT_DEVICE_UNROLL
#define WT_NO_UNROLL
#define WT_UNROLL_FOUR _Pragma("GCC unroll 16")
#define WT_UNROLL_SOME
#define WT_CONSTANT constexpr
#endif

namespace wavetile {

template <class T>
WT_INLINE constexpr T min(T a, T b) {
  return b < a ? b : a;
}

template <class T>
WT_INLINE constexpr T max(T a, T b) {
  return a < b ? b : a;
}

/// Returns -value, for an operand of `min` or `max`. For sm_90 and later, ptxas 13.0 drops a plain
/// negation when it fuses two of those into one instruction. The test gpu.ptx finds plain ones.
WT_INLINE int negate(int value) {
#ifdef __CUDA_ARCH__
  asm("add.s32 %0, %0, -1; not.b32 %0, %0;" : "+r"(value));
  return value;
#else
  return -value;
#endif
}

WT_INLINE int count_bits(unsigned bits) {
#ifdef __CUDA_ARCH__
  return __popc(bits);
#else
  return __builtin_popcount(bits);
#endif
}

/// `step` is a power of two.
template <class T>
WT_INLINE constexpr T round_down(T value, int step) {
  return value & -static_cast<T>(step);
}

template <class T>
WT_INLINE constexpr T round_up(T value, int step) {
  return round_down<T>(value + step - 1, step);
}

}  // namespace wavetile
