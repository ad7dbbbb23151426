#pragma once

#include "dp/checkpoint.hpp"

// Gotoh's recurrence over a vector type V of cells: a GPU thread's register or a CPU's SIMD vector.
//
// Within a level the flat extension is subtracted for each antidiagonal, so the flat piece extends
// at no cost and needs no addition. A bias keeps the cells from going negative.

namespace wavetile::dp {

/// How a column's cost follows from its two staged letters.
enum class Substitution : std::uint8_t {
  equality,  ///< Nothing if they are equal, else the mismatch cost.
  limits,    ///< Nothing if they are equal, else the lower of the limits that they carry.
};

template <class V>
struct RecurrenceConstants {
  using Vec = typename V::Vec;

  WT_INLINE explicit RecurrenceConstants(const Costs& costs)
      : substitution(costs),
        diagonal_skew(V::splat(2 * costs.flat.extend)),
        flat_open(V::splat(costs.flat.open)),
        steep_open(V::splat(costs.steep.open + costs.steep.extend - costs.flat.extend)),
        steep_extend(V::splat(costs.steep.extend - costs.flat.extend)) {}

  typename V::SubstitutionCosts substitution;
  Vec diagonal_skew;
  Vec flat_open;
  Vec steep_open;
  Vec steep_extend;
};

/// Replaces `best`, the cells two antidiagonals back, with this antidiagonal's. `gaps`, in the
/// order of a checkpoint's rows, enter as these cells' and leave as the next antidiagonal's, before
/// their shift. If `Records`, returns the cells with F::kNoGapFlag.
template <class V, class F, Substitution S, bool Records>
WT_INLINE typename V::Vec compute_cells(const RecurrenceConstants<V>& constants,
                                        typename V::Vec query, typename V::Vec target,
                                        typename V::Vec& best,
                                        typename V::Vec (&gaps)[2 * F::kPieces]) {
  const auto diagonal =
      V::subtract(V::template add_substitution<S>(constants.substitution, best, query, target),
                  constants.diagonal_skew);
  auto recorded = diagonal;
  if constexpr (Records) {
    auto gap = V::min(gaps[kI], gaps[kD]);
    if constexpr (F::kPieces == 2) {
      gap = V::min(gap, gaps[2 + kI], gaps[2 + kD]);
    }
    best = V::min(diagonal, gap);
    recorded = V::flag_if_less(best, gap);
  } else {
    best = V::min(diagonal, gaps[kI], gaps[kD]);
    if constexpr (F::kPieces == 2) {
      best = V::min(best, gaps[2 + kI], gaps[2 + kD]);
    }
  }
  gaps[kI] = V::add_min(best, constants.flat_open, gaps[kI]);
  gaps[kD] = V::add_min(best, constants.flat_open, gaps[kD]);
  if constexpr (F::kPieces == 2) {
    const auto opened = V::add(best, constants.steep_open);
    gaps[2 + kI] = V::add_min(gaps[2 + kI], constants.steep_extend, opened);
    gaps[2 + kD] = V::add_min(gaps[2 + kD], constants.steep_extend, opened);
  }
  return recorded;
}

}  // namespace wavetile::dp
