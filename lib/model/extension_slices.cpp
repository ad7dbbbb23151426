#include "model/extension_slices.hpp"

#include <algorithm>
#include <utility>

namespace wavetile {

namespace {

std::uint32_t reverse_bases(std::uint32_t word) {
  word = __builtin_bswap32(word);
  word = ((word >> 4U) & 0x0f0f0f0fU) | ((word & 0x0f0f0f0fU) << 4U);
  return ((word >> 2U) & 0x33333333U) | ((word & 0x33333333U) << 2U);
}

/// Appends the first `length` bases of one plane of a sequence, in reverse order.
void append_reversed(const std::uint32_t* source, int length, Buffer<std::uint32_t>& words) {
  const int word_count = get_packed_word_count(length);
  const int shift = kBitsPerBase * ((word_count * kBasesPerWord) - length);
  std::uint32_t* output = words.grow(word_count);
  for (int index = 0; index < word_count; ++index) {
    const int high = word_count - 1 - index;
    const std::uint64_t bases =
        (std::uint64_t{source[high]} << 32U) | (high > 0 ? source[high - 1] : 0);
    output[index] = reverse_bases(static_cast<std::uint32_t>((bases << shift) >> 32U));
  }
}

/// `get_end(index)` gives the lengths to which pair `index` is shortened before it is reversed.
template <class GetEnd>
void reverse_prefixes(const Slice& input, const GetEnd& get_end, Slice& output) {
  const auto append_padding = [&] {
    std::fill_n(output.words.grow(kSequencePadding), kSequencePadding, 0);
  };
  output.reserve(input.pairs.size(), input.words.size());
  output.first_pair = input.first_pair;
  output.slow_pair_sink = input.slow_pair_sink;
  output.counters = {};
  output.error = nullptr;
  output.max_length = 0;
  output.min_pair_length = INT32_MAX;
  append_padding();
  for (std::int64_t index = 0; index < input.pairs.size(); ++index) {
    const PackedPair& pair = input.pairs[index];
    const auto [query_length, target_length] = get_end(index);
    *output.pairs.grow(1) = {checked_cast<int>(output.words.size()), query_length, target_length,
                             pair.planes};
    const std::uint32_t* source = input.words.data() + pair.first_word;
    for (int plane = 0; plane < pair.planes; ++plane) {
      append_reversed(source, query_length, output.words);
      source += get_packed_word_count(pair.query_length);
      append_reversed(source, target_length, output.words);
      source += get_packed_word_count(pair.target_length);
    }
    output.max_length = std::max({output.max_length, query_length, target_length});
    output.min_pair_length = std::min(output.min_pair_length, query_length + target_length);
  }
  append_padding();
}

}  // namespace

void unreverse_pairs(const Slice& slice, Slice& output) {
  reverse_prefixes(
      slice,
      [&](std::int64_t index) {
        return ExtensionEnd{slice.pairs[index].query_length, slice.pairs[index].target_length};
      },
      output);
}

void pack_prefixes(const Slice& unreversed, std::span<const ExtensionEnd> ends, Slice& output) {
  reverse_prefixes(
      unreversed, [&](std::int64_t index) { return ends[static_cast<std::size_t>(index)]; },
      output);
}

void move_prefix_results(const Model& model, Slice& prefixes, Slice& slice) {
  slice.error = prefixes.error;
  if (slice.error) {
    return;
  }
  slice.counters = prefixes.counters;
  std::swap(slice.results, prefixes.results);
  std::swap(slice.ops, prefixes.ops);
  const std::uint32_t* next_op = slice.ops.data();
  std::uint32_t* kept_end = slice.ops.data();
  for (std::int64_t index = 0; index < slice.pairs.size(); ++index) {
    PairResult& result = slice.results[index];
    const std::span ops(next_op, static_cast<std::size_t>(result.op_count));
    next_op += result.op_count;
    const std::int64_t score =
        (std::int64_t{model.scoring.match} * prefixes.pairs[index].query_length) -
        (std::int64_t{model.penalty_gcd} * result.score);
    if (score < model.get_min_score(slice.pairs[index].query_length)) {
      result = make_pair_result(PairState::over_ceiling);
    } else {
      kept_end =
          kept_end == ops.data() ? kept_end + ops.size() : std::ranges::copy(ops, kept_end).out;
    }
  }
  slice.ops.resize(kept_end - slice.ops.data());
  std::swap(slice.pairs, prefixes.pairs);
}

}  // namespace wavetile
