#pragma once

#include <hwy/highway.h>

#include <algorithm>
#include <cstdint>

#include "cpu/kernels.hpp"
#include "support/portable.hpp"

namespace wavetile::cpu::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

using ByteTag = hn::ScalableTag<std::uint8_t>;
using Bytes = hn::Vec<ByteTag>;

/// A, C, G and T or U are 0 to 3, the other IUPAC letters 4 to 14, and the rest 16 to 25.
WT_INLINE Bytes encode_letters(Bytes text) {
  constexpr std::uint8_t kInvalid = kInvalidByteFlag;
  // By a letter's low five bits: A to O, then P to Z.
  alignas(16) static constexpr std::uint8_t kFirst[] = {kInvalid, 0,  4,  1, 5,  16, 17, 2,
                                                        6,        18, 19, 7, 20, 8,  9,  21};
  alignas(16) static constexpr std::uint8_t kSecond[] = {
      22, 23, 10, 11, 3, 3, 12, 13, 24, 14, 25, kInvalid, kInvalid, kInvalid, kInvalid, kInvalid};
  const ByteTag tag;
  const Bytes index = text & hn::Set(tag, 0x0f);
  const Bytes codes = hn::IfThenElse(hn::TestBit(text, hn::Set(tag, 0x10)),
                                     hn::TableLookupBytes(hn::LoadDup128(tag, kSecond), index),
                                     hn::TableLookupBytes(hn::LoadDup128(tag, kFirst), index));
  const auto in_letter_block = hn::Eq(text & hn::Set(tag, 0xc0), hn::Set(tag, 0x40));
  return hn::IfThenElse(in_letter_block, codes, hn::Set(tag, kInvalid));
}

/// The same for A, C, G, T and U, in half the instructions. Any other byte gives more than 3.
WT_INLINE Bytes encode_acgt(Bytes text) {
  // Indexed by a letter's low four bits: the letter XOR its code.
  alignas(16) static constexpr std::uint8_t kFlipped[] = {
      0x20, 'A' ^ 0, 0x20, 'C' ^ 1, 'T' ^ 3, 'U' ^ 3, 0x20, 'G' ^ 2,
      0x20, 0x20,    0x20, 0x20,    0x20,    0x20,    0x20, 0x20};
  const ByteTag tag;
  return hn::TableLookupBytes(hn::LoadDup128(tag, kFlipped), text & hn::Set(tag, 0x0f)) ^
         (text & hn::Set(tag, 0xdf));
}

/// Loads the first `count` bytes of `text` into the last lanes, and 'A' into the others.
WT_INLINE Bytes load_head(const std::uint8_t* text, std::int64_t count) {
  const ByteTag tag;
  constexpr std::int64_t kStep = hn::MaxLanes(ByteTag());
#if HWY_MEM_OPS_MIGHT_FAULT
  alignas(64) std::uint8_t padded[kStep];
  hn::Store(hn::Set(tag, 'A'), tag, padded);
  std::copy_n(text, count, padded + kStep - count);
  return hn::Load(tag, padded);
#else
  const auto is_valid = hn::Not(hn::FirstN(tag, static_cast<std::size_t>(kStep - count)));
  return hn::IfThenElse(is_valid, hn::MaskedLoad(is_valid, tag, text + count - kStep),
                        hn::Set(tag, 'A'));
#endif
}

/// Stores two bits of each code, in reverse order.
WT_INLINE void store_reversed(Bytes codes, std::uint8_t* packed) {
#if HWY_TARGET == HWY_AVX3
  // Three instructions instead of eight, as few execution ports take 512-bit vectors.
  const __m512i twos = _mm512_maddubs_epi16(codes.raw, _mm512_set1_epi16(0x0104));
  const __m512i fours = _mm512_madd_epi16(twos, _mm512_set1_epi32(0x00010010));
  const __m512i order = _mm512_set4_epi32(0x0004080c, 0x1014181c, 0x2024282c, 0x3034383c);
  _mm_storeu_si128(reinterpret_cast<__m128i*>(packed),
                   _mm512_castsi512_si128(_mm512_permutexvar_epi8(order, fours)));
#else
  const hn::Repartition<std::uint32_t, ByteTag> quads;
  // The product gathers four bases in the top byte.
  const auto fours = hn::ShiftRight<24>(hn::BitCast(quads, codes) * hn::Set(quads, 0x40100401));
  hn::StoreU(hn::U8FromU32(hn::Reverse(quads, fours)), hn::Rebind<std::uint8_t, decltype(quads)>(),
             packed);
#endif
}

/// Writes the two bits that `encode` gives for each byte, reversed.
template <class Codes>
WT_INLINE void pack_codes(const char* text, std::int64_t length, std::uint32_t* words,
                          const Codes& encode) {
  const ByteTag tag;
  constexpr std::int64_t kStep = hn::MaxLanes(ByteTag());
  // The next sequences usually follow in memory, and the hardware stops prefetching at each page.
  constexpr std::int64_t kPrefetchDistance = 4096;
  const auto* bytes = reinterpret_cast<const std::uint8_t*>(text);

  // Packs the vector that ends at byte `end` of the text.
  const auto pack_vector = [&](Bytes letters, std::int64_t end) WT_LAMBDA {
    __builtin_prefetch(bytes + end + kPrefetchDistance, 0, 2);
    // The hardware does not prefetch for these descending stores.
    __builtin_prefetch(reinterpret_cast<std::uint8_t*>(words) + (length >> 2) + (end >> 2) +
                           (kPrefetchDistance / 8),
                       1);
    store_reversed(encode(letters), reinterpret_cast<std::uint8_t*>(words) + ((length - end) >> 2));
  };

  const std::int64_t head = length % kStep;
  if (head > 0) {
    pack_vector(load_head(bytes, head), head);
  }
  for (std::int64_t end = head + kStep; end <= length; end += kStep) {
    pack_vector(hn::LoadU(tag, bytes + end - kStep), end);
  }
}

/// Implements `Kernels::pack`.
inline unsigned pack(const char* text, std::int64_t length, int plane, std::uint32_t* words) {
  const ByteTag tag;
  Bytes seen = hn::Zero(tag);
  const auto any = [&](std::uint8_t bits) WT_LAMBDA {
    return hn::AllTrue(tag, hn::Eq(seen & hn::Set(tag, bits), hn::Zero(tag))) ? 0U : bits;
  };
  if (plane == 0) {
    pack_codes(text, length, words, [&](Bytes letters) WT_LAMBDA {
      const Bytes codes = encode_acgt(letters);
      seen = seen | codes;
      return codes;
    });
    if (any(0xfc) == 0) {
      return 0;
    }
    seen = hn::Zero(tag);
  }
  pack_codes(text, length, words, [&](Bytes letters) WT_LAMBDA {
    const Bytes codes = encode_letters(letters);
    seen = seen | codes;
    return hn::ShiftRightSame(codes, 2 * plane) & hn::Set(tag, 3);
  });
  return any(0x0c) | any(0x10) | any(kInvalidByteFlag);
}

}  // namespace wavetile::cpu::HWY_NAMESPACE
