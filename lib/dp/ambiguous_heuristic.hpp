#pragma once

#include <cstdint>

#include "bounds/seed_heuristic.hpp"
#include "dp/costs.hpp"

// A lower bound for global alignment with an ambiguous score. Each ambiguous base is in a column,
// or in a gap. Unless the difference in length pays for that gap, one in the other sequence has to
// balance it. Without this bound a run of N widens the band by its own length.

namespace wavetile::dp {

/// The least that an ambiguous base adds to the cost of the difference in length.
WT_INLINE int get_ambiguous_base_cost(const Costs& costs) {
  return min(costs.ambiguous, 2 * costs.flat.extend);
}

/// Whether the bound holds for the pair, and can be above 0.
WT_INLINE bool has_ambiguous_heuristic(const Costs& costs, const Geometry& pair, int plane_count) {
  return costs.ambiguous > 0 && plane_count > 1 && !pair.free_ends.has_any();
}

/// The words of one sequence's counts: a suffix sum for each chunk, and a final 0.
WT_INLINE int get_ambiguous_count_words(int length) {
  return round_up(((length + kSeedChunkBases - 1) / kSeedChunkBases) + 1, 4);
}

/// Counts the letters other than ACGT in positions `begin`, a multiple of kBasesPerWord, to `end`.
/// `load_word(plane, word)` reads the sequence.
template <class LoadWord>
WT_INLINE int count_ambiguous_bases(const LoadWord& load_word, int plane_count, int begin,
                                    int end) {
  int count = 0;
  WT_NO_UNROLL
  for (int position = begin; position < end; position += kBasesPerWord) {
    std::uint32_t bits = 0;
    WT_NO_UNROLL
    for (int plane = 1; plane < plane_count; ++plane) {
      bits |= load_word(plane, position / kBasesPerWord);
    }
    bits = ((bits | (bits >> 1U)) & 0x55555555U)
           << (kBitsPerBase * max(0, position + kBasesPerWord - end));
    count += count_bits(bits);
  }
  return count;
}

/// One warp writes the count of ambiguous bases from each chunk of `sequence` to its end.
template <class L>
WT_NOINLINE void write_ambiguous_counts(const std::uint32_t* sequence, int plane_stride,
                                        int plane_count, int length, std::uint32_t* counts) {
  const int chunk_count = (length + kSeedChunkBases - 1) / kSeedChunkBases;
  const auto load_word = [&](int plane, int word) WT_LAMBDA {
    return L::load_packed_word(sequence + (std::int64_t{plane} * plane_stride), word);
  };
  WT_NO_UNROLL
  for (int chunk = L::get_thread_index(); chunk <= chunk_count; chunk += L::kThreads) {
    counts[chunk] = static_cast<std::uint32_t>(
        count_ambiguous_bases(load_word, plane_count, chunk * kSeedChunkBases,
                              min(length, (chunk + 1) * kSeedChunkBases)));
  }
  L::sync();
  if (L::get_thread_index() == 0) {
    std::uint32_t suffix_sum = 0;
    for (int chunk = chunk_count - 1; chunk >= 0; --chunk) {
      counts[chunk] = suffix_sum += counts[chunk];
    }
  }
  L::sync();
}

/// Every warp of `group` calls it. The result counts ambiguous bases instead of unmatched seeds.
template <class L, class Group>
WT_INLINE SeedHeuristic build_ambiguous_heuristic(const Problem& problem, Group& group,
                                                  std::uint32_t* words) {
  const Sequences& sequences = problem.sequences;
  std::uint32_t* target_counts = words + get_ambiguous_count_words(problem.pair.n);
  if (group.get_warp_rank() == 0) {
    write_ambiguous_counts<L>(sequences.query, sequences.plane_stride, sequences.planes,
                              problem.pair.n, words);
    write_ambiguous_counts<L>(sequences.target, sequences.plane_stride, sequences.planes,
                              problem.pair.m, target_counts);
  }
  group.reduce_min(INT64_MAX);
  return {{words, target_counts}};
}

}  // namespace wavetile::dp
