#pragma once

#include "model/model.hpp"
#include "support/portable.hpp"

namespace wavetile {

/// Any negative offset is null. This one stays negative after all the additions of one level.
inline constexpr int kNull = -(1 << 30);
/// Stored ranges begin and end on multiples of this, so that a lane moves its cells as one vector.
inline constexpr int kDiagonalAlignment = 8;

/// Diagonals lo to hi - 1.
struct DiagonalRange {
  int lo;
  int hi;

  [[nodiscard]] WT_INLINE int width() const { return hi - lo; }
  [[nodiscard]] WT_INLINE bool empty() const { return hi <= lo; }
  [[nodiscard]] WT_INLINE bool contains(int k) const { return lo <= k && k < hi; }
  [[nodiscard]] WT_INLINE DiagonalRange intersect(DiagonalRange other) const {
    return {max(lo, other.lo), min(hi, other.hi)};
  }
  [[nodiscard]] WT_INLINE DiagonalRange align_outward() const {
    return {round_down(lo, kDiagonalAlignment), round_up(hi, kDiagonalAlignment)};
  }
};

WT_INLINE constexpr DiagonalRange get_all_diagonals() { return {kNull, kMaxScore - 1}; }

}  // namespace wavetile
