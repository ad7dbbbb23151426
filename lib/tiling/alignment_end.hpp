#pragma once

#include <cstdint>

#include "tiling/geometry.hpp"

namespace wavetile {

/// A cell at the matrix's edge, with the cheapest completion from it: skipped bases, then a closing
/// gap. The order of `key` is the tie rule's: lowest penalty, then no closing gap, then fewest
/// remaining bases, then target bases before query bases.
///
/// Offsets are clamped to the edge, not checked. A clamped cell descends from an end of strictly
/// lower penalty, so none is on the path to the best end, even in a band.
struct AlignmentEnd {
  std::int64_t key = INT64_MAX;  ///< penalty << 32 | has closing gap << 31 | |d| << 1 | (d > 0)

  [[nodiscard]] WT_INLINE int get_penalty() const { return static_cast<int>(key >> 32); }
  /// d: the remaining bases, of the query if positive and of the target otherwise.
  [[nodiscard]] WT_INLINE int get_length_difference() const {
    const int size = static_cast<int>(key & 0x7fffffff) >> 1;
    return (key & 1) != 0 ? size : -size;
  }
};

/// The end on diagonal k whose whole alignment costs `total`.
WT_INLINE AlignmentEnd make_alignment_end(const Geometry& pair, std::int64_t total, int k) {
  if (total > kMaxScore) {
    return {};
  }
  const int length_difference = k - pair.get_final_diagonal();
  const std::int64_t closing_gap = pair.get_end_diagonals().contains(k) ? 0 : 1;
  return {(total << 32) | (closing_gap << 31) |
          (length_difference > 0 ? (2 * length_difference) + 1 : -2 * length_difference)};
}

/// The end on diagonal k that is reached at `score`.
WT_INLINE AlignmentEnd make_alignment_end(const Penalties& penalties, const Geometry& pair,
                                          int score, int k) {
  return make_alignment_end(pair, score + get_cost_to_end(penalties, pair, k), k);
}

}  // namespace wavetile
