#pragma once

#include <cstdint>

#include "support/tuning.hpp"
#include "tiling/problem.hpp"

// Finds the alignment's diagonal after an indel that is wider than the probe's band, by searching
// one sequence for 16-mers that follow the stall in the other.

namespace wavetile {

/// The position in `other` of 16-mers of `sequence`, relative to `other_start`, minus their
/// position relative to `start`. Returns `max_shift` if there is no match with a smaller shift.
template <class L>
WT_NOINLINE int find_diagonal_shift(const std::uint32_t* sequence, int start, int length,
                                    const std::uint32_t* other, int other_start, int other_length,
                                    int max_shift) {
  constexpr int kKeys = 16;
  constexpr int kKeyStride = 2;  // In words.
  constexpr int kSpan = kKeys * kKeyStride * kBasesPerWord;
  constexpr int kNone = INT32_MAX;

  const int first_key = get_packed_word_count(start);
  if ((first_key * kBasesPerWord) + kSpan > length) {
    return max_shift;
  }
  std::uint32_t keys[kKeys];
  WT_UNROLL
  for (int i = 0; i < kKeys; ++i) {
    keys[i] = L::load_packed_word(sequence, first_key + (i * kKeyStride));
  }
  const int origin = other_start + (first_key * kBasesPerWord) - start;
  const int end = (min(other_length, other_start + max_shift + kSpan) / kBasesPerWord) - 1;
  int previous_shift = kNull;
  for (int first = other_start / kBasesPerWord; first < end;) {
    const int word = min(first + L::get_thread_index(), end - 1);
    const std::uint64_t bases = load_packed_bases<L>(other, word);
    int shift = kNone;
    WT_NO_UNROLL
    for (int base = 0; base < kBasesPerWord; ++base) {
      const auto window = static_cast<std::uint32_t>(bases >> (kBitsPerBase * base));
      int key = kNull;
      WT_UNROLL
      for (int i = 0; i < kKeys; ++i) {
        key = max(key, window == keys[i] ? i : kNull);
      }
      shift = key < 0 ? shift : ((word - (key * kKeyStride)) * kBasesPerWord) + base - origin;
    }
    const int hit = L::reduce_min_threads(shift != kNone ? word : kNone);
    if (hit == kNone) {
      first += L::kThreads;
      continue;
    }
    shift = L::reduce_min_threads(word == hit ? shift : kNone);
    if (shift < previous_shift + tuning::kAnchorShiftTolerance &&
        previous_shift < shift + tuning::kAnchorShiftTolerance) {
      return min(shift, max_shift);
    }
    previous_shift = shift;
    first = hit + 1;
  }
  return max_shift;
}

/// The nearest diagonal on which the sequences match again after cell (i, j), or else that cell's.
template <class L>
WT_INLINE int find_anchor(const Problem& problem, int i, int j) {
  const auto& [query, target, plane_stride, planes] = problem.sequences;
  const int target_shift = find_diagonal_shift<L>(query, i, problem.pair.n, target, j,
                                                  problem.pair.m, tuning::kMaxAnchorShift);
  const int query_shift = find_diagonal_shift<L>(target, j, problem.pair.m, query, i,
                                                 problem.pair.n, max(target_shift, 0));
  return j - i +
         (query_shift < target_shift               ? -query_shift
          : target_shift < tuning::kMaxAnchorShift ? target_shift
                                                   : 0);
}

}  // namespace wavetile
