#pragma once

#include <cstdint>

#include "support/portable.hpp"

namespace wavetile {

// Sequences are stored reversed, in planes of two bits per base, with 16 bases per word from the
// low bits up. ACGT needs one plane, IUPAC two, any letter three. Each plane is the query, then the
// target.
inline constexpr int kBasesPerWord = 16;
/// An offset is a target position times kBitsPerBase, which makes it a bit position in a plane.
inline constexpr int kBitsPerBase = 2;
/// Words that must be readable before the first pair and after the last: tiles overhang the matrix,
/// and a CPU loads about 1,000 bases at a time.
inline constexpr int kSequencePadding = 128;

struct PackedPair {
  int first_word;
  int query_length;
  int target_length;
  int planes;
};

WT_INLINE constexpr int get_packed_word_count(int bases) {
  return (bases + kBasesPerWord - 1) / kBasesPerWord;
}

}  // namespace wavetile
