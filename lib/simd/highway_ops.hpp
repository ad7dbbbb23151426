#pragma once

#include <hwy/highway.h>

#include <cstdint>

#include "support/portable.hpp"

// The operations on vectors of int that Highway 1.0.3 lacks.

/// Whether `look_up` exists. Narrower vectors hold too few bases for it to be faster.
#define WAVETILE_HAS_TABLE_LOOKUP (HWY_TARGET == HWY_AVX3 || HWY_TARGET == HWY_AVX2)

// Highway names this namespace after the instruction set that the compiler's flags allow.
namespace wavetile::cpu::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

using Tag = hn::ScalableTag<int>;
using Unsigned = hn::RebindToUnsigned<Tag>;
using Ints = hn::Vec<Tag>;
inline constexpr int kLanes = hn::MaxLanes(Tag());

WT_INLINE Ints broadcast(int value) { return hn::Set(Tag(), value); }

WT_INLINE Ints get_lane_indices() {
  alignas(64) static constexpr int kNumbers[] = {0, 1, 2,  3,  4,  5,  6,  7,
                                                 8, 9, 10, 11, 12, 13, 14, 15};
  return hn::Load(Tag(), kNumbers);
}

WT_INLINE Ints load_unaligned(const char* bytes) {
  return hn::BitCast(Tag(), hn::LoadU(hn::Repartition<std::uint8_t, Tag>(),
                                      reinterpret_cast<const std::uint8_t*>(bytes)));
}

WT_INLINE std::uint64_t get_mask_bits(hn::Mask<Tag> mask) {
  std::uint64_t bits = 0;
  hn::StoreMaskBits(Tag(), mask, reinterpret_cast<std::uint8_t*>(&bits));
  return bits;
}

/// The lanes of `low` from `First` on, and then those of `high`.
template <int First>
WT_INLINE Ints concatenate_and_shift(Ints low, Ints high) {
#if HWY_TARGET == HWY_AVX3
  return Ints{_mm512_alignr_epi32(high.raw, low.raw, First)};
#elif HWY_TARGET == HWY_AVX2
  const Ints middle = hn::ConcatLowerUpper(Tag(), high, low);
  return First < 4 ? hn::CombineShiftRightLanes<First % 4>(Tag(), middle, low)
                   : hn::CombineShiftRightLanes<First % 4>(Tag(), high, middle);
#else
  return hn::CombineShiftRightLanes<First>(Tag(), high, low);
#endif
}

/// Rounded down to even; 32 in a lane that is 0.
WT_INLINE Ints count_even_trailing_zeros(Ints bits) {
#if HWY_TARGET == HWY_AVX3
  return Ints{_mm512_popcnt_epi32(hn::AndNot(bits, bits - broadcast(1)).raw)} & broadcast(~1);
#else
  // The exponent of the lowest bit, less its bias.
  const auto lowest = hn::ConvertTo(hn::RebindToFloat<Tag>(), bits & hn::Neg(bits));
  return hn::Min(
      (hn::ShiftRight<23>(hn::BitCast(Tag(), lowest)) - broadcast(127)) & broadcast(0xfe),
      broadcast(32));
#endif
}

#if WAVETILE_HAS_TABLE_LOOKUP
/// Whether any lane has a `value` outside 0 to `limit`, and a `sign` that is not negative.
template <int N>
WT_INLINE bool any_outside(const Ints (&value)[N], int limit, const Ints (&sign)[N]) {
#if HWY_TARGET == HWY_AVX3
  static_assert(N <= 2);
  const auto outside = [&](int c) WT_LAMBDA {
    return _mm512_mask_cmpgt_epu32_mask(_mm512_cmpge_epi32_mask(sign[c].raw, broadcast(0).raw),
                                        value[c].raw, broadcast(limit).raw);
  };
  return _mm512_kortestz(outside(0), outside(N - 1)) == 0;
#else
  Ints outside = broadcast(0);
  WT_UNROLL
  for (int c = 0; c < N; ++c) {
    outside = outside | hn::AndNot(sign[c], value[c] | (broadcast(limit) - value[c]));
  }
  return !hn::AllFalse(Tag(), hn::Lt(outside, broadcast(0)));
#endif
}

/// The size of the table that one permute indexes.
inline constexpr int kTableBits = HWY_TARGET == HWY_AVX3 ? 1024 : 256;
/// Whether `look_up` loads its tables again at an offset of one word. That saves arithmetic, but
/// the loads split cache lines, which costs more for larger tables.
template <int Tables>
inline constexpr bool kReloads = Tables * kTableBits <= 1024;
/// The exclusive limit of `look_up`'s positions.
template <int Tables>
inline constexpr int kPositions = (Tables * kTableBits) - (kReloads<Tables> ? 0 : 32);

/// Word `index` of `Tables` tables. An index out of range gives an unspecified word.
template <int Tables>
WT_INLINE Ints look_up_word(const char* bytes, Ints index) {
  if constexpr (Tables == 2) {
    return hn::IfThenElse(hn::Lt(index, broadcast(kTableBits / 32)), look_up_word<1>(bytes, index),
                          look_up_word<1>(bytes + (kTableBits / 8), index));
  } else {
#if HWY_TARGET == HWY_AVX3
    return Ints{_mm512_permutex2var_epi32(load_unaligned(bytes).raw, index.raw,
                                          load_unaligned(bytes + sizeof(Ints)).raw)};
#else
    return Ints{_mm256_permutevar8x32_epi32(load_unaligned(bytes).raw, index.raw)};
#endif
  }
}

/// The 32 bits that start at each bit `position`.
template <int Tables>
WT_INLINE Ints look_up(const char* bytes, Ints position) {
  const Ints index = hn::ShiftRight<5>(position);
  const Ints low = look_up_word<Tables>(bytes, index);
  const Ints high = kReloads<Tables> ? look_up_word<Tables>(bytes + sizeof(int), index)
                                     : look_up_word<Tables>(bytes, index + broadcast(1));
#if HWY_TARGET == HWY_AVX3
  return Ints{_mm512_shrdv_epi32(low.raw, high.raw, position.raw)};
#else
  // Unlike Highway's shifts, these are defined to give 0 for a count of 32.
  const Ints count = position & broadcast(31);
  return Ints{_mm256_srlv_epi32(low.raw, count.raw)} |
         Ints{_mm256_sllv_epi32(high.raw, (broadcast(32) - count).raw)};
#endif
}
#endif

}  // namespace wavetile::cpu::HWY_NAMESPACE
