#pragma once

#include <cstdint>

#include "tiling/geometry.hpp"

namespace wavetile {

struct Sequences {
  const std::uint32_t* query;
  const std::uint32_t* target;
  int plane_stride;
  int planes;
};

/// The input for aligning one pair. `sequences` points into the table that the lanes type reads.
struct Problem {
  Geometry pair;
  Sequences sequences;
};

template <class L>
WT_INLINE Problem make_problem(const Model& model, const std::uint32_t* table,
                               const PackedPair& pair) {
  const int query_words = get_packed_word_count(pair.query_length) * L::kTableWords;
  const int target_words = get_packed_word_count(pair.target_length) * L::kTableWords;
  const std::uint32_t* query = table + (std::int64_t{pair.first_word} * L::kTableWords);
  return {make_geometry(model, pair),
          {query, query + query_words, query_words + target_words, pair.planes}};
}

/// `problem` must have one plane. Making that a constant removes the code for other planes.
WT_INLINE Problem assume_acgt(Problem problem) {
  problem.sequences.planes = 1;
  return problem;
}

/// The first plane of packed word `word` of a sequence, and of the word after it.
template <class L>
WT_INLINE std::uint64_t load_packed_bases(const std::uint32_t* table, int word) {
  return L::load_packed_word(table, word) |
         (std::uint64_t{L::load_packed_word(table, word + 1)} << 32U);
}

}  // namespace wavetile
