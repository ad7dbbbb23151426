#pragma once

#include <cstdint>
#include <type_traits>

#include "dp/letters.hpp"
#include "simd/warp_threads.hpp"

// A GPU thread's vector has two cells, a low and a high one.

namespace wavetile::dp {

/// Two 16-bit cells in one register. Sums never carry from one into the other.
template <class W>
struct Packed16Vectors {
  using Vec = std::uint32_t;

  struct SubstitutionCosts {
    /// A comparison gives 0xffff in a half. The inverse of that, modulo 2^32, is 0xfffeffff.
    WT_INLINE explicit SubstitutionCosts(const Costs& costs)
        : mismatch_factor(static_cast<std::uint32_t>(costs.mismatch) * 0xfffeffffU) {}

    std::uint32_t mismatch_factor;
  };

  static WT_INLINE Vec splat(int value) { return static_cast<Vec>(value) * 0x10001U; }
  static WT_INLINE Vec pack(std::uint32_t low, std::uint32_t high) {
    return W::permute(low, high, kLowHalves);
  }
  static WT_INLINE int get_half(Vec value, int half) {
    return static_cast<int>(half == 0 ? value & 0xffffU : value >> 16U);
  }
  static WT_INLINE Vec add(Vec a, Vec b) { return a + b; }
  static WT_INLINE Vec subtract(Vec a, Vec b) { return a - b; }
  static WT_INLINE Vec min(Vec a, Vec b) { return W::min_small_halves(a, b); }
  static WT_INLINE Vec min(Vec a, Vec b, Vec c) { return W::min_small_halves(a, b, c); }
  static WT_INLINE Vec add_min(Vec a, Vec b, Vec c) { return W::add_min_small_halves(a, b, c); }
  /// The same, where a sum may wrap or pass 0x7c00.
  static WT_INLINE Vec add_min_wrapping(Vec a, Vec b, Vec c) {
    return W::add_min_unsigned_halves(a, b, c);
  }
  static WT_INLINE Vec negate(Vec a) { return W::add_halves(~a, splat(1)); }
  static WT_INLINE Vec select_if_equal(Vec a, Vec b, Vec if_equal, Vec otherwise) {
    const Vec differs = W::compare_small_halves(a, b);
    return (if_equal & ~differs) | (otherwise & differs);
  }
  static WT_INLINE Vec flag_if_less(Vec a, Vec b) {
    return a | (W::compare_small_halves(a, b) & 0x80008000U);
  }

  /// The comparison and the multiplication keep off the integer unit, which limits the tiles.
  template <Substitution S>
  static WT_INLINE Vec add_substitution(SubstitutionCosts costs, Vec cells, Vec query, Vec target) {
    const Vec differs = W::compare_small_halves(query, target);
    if constexpr (S == Substitution::equality) {
      return (differs * costs.mismatch_factor) + cells;
    } else {
      return ((min(query, target) & differs & 0xffc0ffc0U) >> kLimitShift) + cells;
    }
  }

  static WT_INLINE Vec shuffle(Vec value, int lane) {
    return static_cast<Vec>(W::shuffle(static_cast<int>(value), lane));
  }
  /// If `is_edge`: the high cell of `value`, then the low one of `fill`.
  static WT_INLINE Vec shift_down_if(bool is_edge, Vec value, Vec fill) {
    return W::permute(value, fill, is_edge ? 0x5432 : 0x3210);
  }
  /// If `is_edge`: the low cell of `fill`, then that of `value`.
  static WT_INLINE Vec shift_up_if(bool is_edge, Vec value, Vec fill) {
    return W::permute(value, fill, is_edge ? 0x1054 : 0x3210);
  }
  static WT_INLINE Vec from_low(std::uint32_t low) { return low; }
  static WT_INLINE Vec from_halves(std::uint32_t halves) { return halves; }
};

/// Two 32-bit cells, for penalties that 16 bits cannot hold.
template <class W>
struct WideVectors {
  struct Vec {
    int low;
    int high;
  };

  struct SubstitutionCosts {
    WT_INLINE explicit SubstitutionCosts(const Costs& costs)
        : mismatch(costs.mismatch), ambiguous(costs.ambiguous) {}

    [[nodiscard]] WT_INLINE int get_cost(int query, int target) const {
      const int letter_class = query == target ? 0 : wavetile::min(query, target) >> kLimitShift;
      return letter_class == kMismatchClass ? mismatch : letter_class * ambiguous;
    }

    int mismatch;
    int ambiguous;
  };

  static WT_INLINE Vec splat(int value) { return {value, value}; }
  static WT_INLINE Vec pack(std::uint32_t low, std::uint32_t high) {
    return {static_cast<int>(low), static_cast<int>(high)};
  }
  static WT_INLINE int get_half(Vec value, int half) { return half == 0 ? value.low : value.high; }
  static WT_INLINE Vec add(Vec a, Vec b) { return {a.low + b.low, a.high + b.high}; }
  static WT_INLINE Vec subtract(Vec a, Vec b) { return {a.low - b.low, a.high - b.high}; }
  static WT_INLINE Vec min(Vec a, Vec b) {
    return {wavetile::min(a.low, b.low), wavetile::min(a.high, b.high)};
  }
  static WT_INLINE Vec min(Vec a, Vec b, Vec c) { return min(min(a, b), c); }
  static WT_INLINE Vec add_min(Vec a, Vec b, Vec c) { return min(add(a, b), c); }
  static WT_INLINE Vec add_min_wrapping(Vec a, Vec b, Vec c) { return add_min(a, b, c); }
  static WT_INLINE Vec negate(Vec a) { return {wavetile::negate(a.low), wavetile::negate(a.high)}; }
  static WT_INLINE Vec select_if_equal(Vec a, Vec b, Vec if_equal, Vec otherwise) {
    return {a.low == b.low ? if_equal.low : otherwise.low,
            a.high == b.high ? if_equal.high : otherwise.high};
  }
  static WT_INLINE Vec flag_if_less(Vec a, Vec b) {
    constexpr int kFlag = Format<std::uint32_t, 2>::kNoGapFlag;
    return {a.low | (a.low < b.low ? kFlag : 0), a.high | (a.high < b.high ? kFlag : 0)};
  }

  template <Substitution S>
  static WT_INLINE Vec add_substitution(SubstitutionCosts costs, Vec cells, Vec query, Vec target) {
    static_assert(S == Substitution::limits);
    return add(cells,
               {costs.get_cost(query.low, target.low), costs.get_cost(query.high, target.high)});
  }

  static WT_INLINE Vec shuffle(Vec value, int lane) {
    return {W::shuffle(value.low, lane), W::shuffle(value.high, lane)};
  }
  static WT_INLINE Vec shift_down_if(bool is_edge, Vec value, Vec fill) {
    return {is_edge ? value.high : value.low, is_edge ? fill.low : value.high};
  }
  static WT_INLINE Vec shift_up_if(bool is_edge, Vec value, Vec fill) {
    return {is_edge ? fill.low : value.low, is_edge ? value.low : value.high};
  }
  static WT_INLINE Vec from_low(std::uint32_t low) { return pack(low, 0); }
  static WT_INLINE Vec from_halves(std::uint32_t halves) {
    return pack(halves & 0xffffU, halves >> 16U);
  }
};

template <class W, class F>
using Vectors = std::conditional_t<F::kIs16Bit, Packed16Vectors<W>, WideVectors<W>>;

}  // namespace wavetile::dp
