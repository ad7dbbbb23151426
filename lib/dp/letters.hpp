#pragma once

#include <cstdint>

#include "dp/tile.hpp"

// A tile first stages the letters that it reads, as 16-bit values: a code in the low 6 bits and,
// under Substitution::limits, the most that a column with this letter costs above them.
//
// Positions outside a sequence have one code of their own, so a cell keeps its cost along the final
// diagonal after the matrix ends. Their limit is 0, which does the same on every diagonal, and also
// carries a free start's cost along its diagonal into the matrix.

namespace wavetile::dp {

inline constexpr int kLimitShift = 6;
/// With 32-bit cells a cost may not fit the limit field, which then holds one of these.
inline constexpr int kAmbiguousClass = 1;
inline constexpr int kMismatchClass = 2;

/// Eight staged letters, two to a word.
struct alignas(16) LetterChunk {
  std::uint32_t words[4];
};
inline constexpr int kChunkLetters = 8;

/// Letters that a tile of `cell_count` cells stages of each sequence. Host constants use it too.
constexpr int get_staged_letter_count(int cell_count) { return cell_count + kHaloCells; }

/// The 16 bases of one plane from `position` on, which may be up to a word outside the sequence.
template <class L>
WT_INLINE std::uint32_t load_bases(const std::uint32_t* plane, int position) {
  return static_cast<std::uint32_t>(load_packed_bases<L>(plane, position >> 4) >>
                                    (kBitsPerBase * (position & 15)));
}

template <class L>
WT_INLINE std::uint32_t load_base(const std::uint32_t* plane, int position) {
  return (L::load_packed_word(plane, position >> 4) >> (kBitsPerBase * (position & 15))) & 3U;
}

/// Adds `weight` times each two-bit field of the 16 `bits` to its letter.
template <bool Descending>
WT_INLINE void add_fields(std::uint32_t bits, std::uint32_t weight, LetterChunk& chunk) {
  const std::uint32_t even = bits & 0x3333U;
  const std::uint32_t odd = (bits >> 2U) & 0x3333U;
  const std::uint32_t halves = Descending ? odd | (even << 16U) : even | (odd << 16U);
  WT_UNROLL
  for (unsigned word = 0; word < 4; ++word) {
    chunk.words[word] += ((halves >> (4 * (Descending ? 3 - word : word))) & 0x30003U) * weight;
  }
}

/// The letters at `first` to `first + 7` of one sequence; the query's in descending order.
template <class L, class F, Substitution S, bool IsQuery>
WT_INLINE LetterChunk load_letters(const AlignmentContext& context, int first) {
  constexpr std::uint32_t kBoth = 0x10001;
  const Sequences& sequences = context.problem.sequences;
  const std::uint32_t* plane = IsQuery ? sequences.query : sequences.target;
  const int length = IsQuery ? context.problem.pair.n : context.problem.pair.m;
  const auto get_mask = [](int count) WT_LAMBDA {
    return (1U << (kBitsPerBase * max(0, min(count, +kChunkLetters)))) - 1;
  };
  const std::uint32_t inside = get_mask(length - first) & ~get_mask(negate(first));
  const int position = max(-kChunkLetters, min(first, length));

  LetterChunk chunk{};
  add_fields<IsQuery>(load_bases<L>(plane, position) & inside, 1, chunk);
  WT_NO_UNROLL
  for (int index = 1; index < sequences.planes; ++index) {
    plane += sequences.plane_stride;
    add_fields<IsQuery>(load_bases<L>(plane, position) & inside, 1U << (kBitsPerBase * index),
                        chunk);
  }
  if constexpr (S == Substitution::limits) {
    const Costs& costs = context.costs;
    const auto mismatch = static_cast<std::uint32_t>(F::kIs16Bit ? costs.mismatch : kMismatchClass);
    if (costs.ambiguous >= 0) {
      const auto ambiguous =
          static_cast<std::uint32_t>(F::kIs16Bit ? costs.ambiguous : kAmbiguousClass);
      // Codes are under 32. Bit 5 makes the query's ambiguous letters differ from the target's.
      const std::uint32_t change = ((ambiguous - mismatch) << kLimitShift) + (IsQuery ? 32 : 0);
      WT_UNROLL
      for (std::uint32_t& word : chunk.words) {
        word += (((word + (28 * kBoth)) >> 5U) & kBoth) * change;
      }
    }
    add_fields<IsQuery>(inside & 0x5555U, mismatch << kLimitShift, chunk);
  }
  if (inside != 0xffffU) {
    add_fields<IsQuery>(~inside & 0x5555U, 31, chunk);
  }
  return chunk;
}

/// Stages the letters of the level after `antidiagonal` for the cells from `first_cell` on. In step
/// pair p, cell x compares target[x + p] with query[x + 32 - p], and then with query[x + 31 - p].
template <class L, class F, Substitution S>
WT_INLINE void stage_letters(const AlignmentContext& context, int antidiagonal, int first_cell,
                             int cell_count, LetterChunk* query, LetterChunk* target) {
  const int half = antidiagonal >> 1;
  L::sync();
  WT_NO_UNROLL
  for (int chunk = L::get_thread_index();
       chunk * kChunkLetters < get_staged_letter_count(cell_count); chunk += L::kThreads) {
    const int offset = first_cell + (chunk * kChunkLetters);
    query[chunk] = load_letters<L, F, S, true>(context, half + kHaloCells - kChunkLetters - offset);
    target[chunk] = load_letters<L, F, S, false>(context, half + offset);
  }
  L::sync();
}

}  // namespace wavetile::dp
