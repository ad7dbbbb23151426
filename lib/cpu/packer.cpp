#include "cpu/packer.hpp"

#include <algorithm>
#include <string>

#include "support/checked_cast.hpp"

namespace wavetile::cpu {
namespace {

std::string get_side_name(Side side) { return side == Side::query ? "query" : "target"; }

[[noreturn]] void throw_length_error(std::string_view text, std::int64_t pair, Side side) {
  throw InputError(pair, side, kMaxSequenceLength,
                   "the " + get_side_name(side) + " has " + std::to_string(text.size()) +
                       " bases; the limit is " + std::to_string(kMaxSequenceLength));
}

int get_checked_length(std::string_view text, std::int64_t pair, Side side) {
  if (std::ssize(text) > kMaxSequenceLength) [[unlikely]] {
    throw_length_error(text, pair, side);
  }
  return checked_cast<int>(text.size());
}

void require_letters(std::string_view text, std::int64_t pair, Side side) {
  const auto* bad =
      std::ranges::find_if(text, [](char c) { return (c | 0x20) < 'a' || (c | 0x20) > 'z'; });
  if (bad == text.end()) {
    return;
  }
  const std::string byte = *bad >= ' ' && *bad <= '~'
                               ? std::string{'\'', *bad, '\''}
                               : "byte " + std::to_string(static_cast<unsigned char>(*bad));
  const std::int64_t position = bad - text.begin();
  throw InputError(pair, side, position,
                   "base " + std::to_string(position + 1) + " of the " + get_side_name(side) +
                       " is " + byte + ", which is no letter");
}

void append_padding(Buffer<std::uint32_t>& words) {
  std::fill_n(words.grow(kSequencePadding), kSequencePadding, 0);
}

}  // namespace

void pack_slice(const Kernels& kernels, std::span<const Pair> pairs, std::int64_t first_pair,
                std::int64_t max_words, Slice& slice) {
  constexpr int kOverhangWords = kPackOverhang / sizeof(std::uint32_t);
  constexpr std::int64_t kMaxPlanes = 3;
  slice.first_pair = first_pair;
  slice.counters = {};
  slice.error = nullptr;
  slice.max_length = 0;
  slice.min_pair_length = INT32_MAX;
  slice.pairs.clear();
  slice.words.clear();
  append_padding(slice.words);

  for (const Pair& pair : pairs) {
    const std::int64_t index = first_pair + slice.pairs.size();
    PackedPair packed{checked_cast<int>(slice.words.size()),
                      get_checked_length(pair.query, index, Side::query),
                      get_checked_length(pair.target, index, Side::target), 1};
    const int query_words = get_packed_word_count(packed.query_length);
    const int plane_words = query_words + get_packed_word_count(packed.target_length);
    if (index > first_pair &&
        slice.words.size() + (kMaxPlanes * plane_words) + kSequencePadding > max_words) {
      break;
    }
    for (int plane = 0; plane < packed.planes; ++plane) {
      std::uint32_t* words = slice.words.grow(plane_words + kOverhangWords);
      // The query first, as its overhang overwrites the target's words.
      // NOLINTBEGIN(bugprone-suspicious-stringview-data-usage): the lengths are passed too
      unsigned letters = kernels.pack(pair.query.data(), packed.query_length, plane, words);
      letters |= kernels.pack(pair.target.data(), packed.target_length, plane, words + query_words);
      // NOLINTEND(bugprone-suspicious-stringview-data-usage)
      slice.words.resize(slice.words.size() - kOverhangWords);
      if ((letters & kInvalidByteFlag) != 0) [[unlikely]] {
        require_letters(pair.query, index, Side::query);
        require_letters(pair.target, index, Side::target);
      }
      packed.planes = letters >= 0x10 ? 3 : letters >= 0x04 ? 2 : 1;
    }
    *slice.pairs.grow(1) = packed;
    slice.max_length = std::max({slice.max_length, packed.query_length, packed.target_length});
    slice.min_pair_length =
        std::min(slice.min_pair_length, packed.query_length + packed.target_length);
  }
  append_padding(slice.words);
}

}  // namespace wavetile::cpu
