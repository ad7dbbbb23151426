#pragma once

#include "simd/cells.hpp"
#include "tiling/geometry.hpp"

namespace wavetile::wavefront {

/// The per-diagonal constants of N vectors.
template <class L, int N>
struct Diagonals {
  Cells<L, N> shift;  ///< kBitsPerBase * k: an offset minus this is a bit position in the query.
  Cells<L, N> last;   ///< `Geometry::get_last_offset`.
};

/// Vector c covers diagonals `first + c * spacing`.
template <class L, int N>
WT_INLINE Diagonals<L, N> make_diagonals(const Geometry& pair, typename L::Vec first, int spacing) {
  Diagonals<L, N> diagonals;
  WT_UNROLL
  for (int c = 0; c < N; ++c) {
    const auto shift = first + first + L::splat(kBitsPerBase * c * spacing);
    diagonals.shift.at[c] = shift;
    diagonals.last.at[c] =
        L::max(L::min(shift + L::splat(kBitsPerBase * pair.n), L::splat(kBitsPerBase * pair.m)),
               L::splat(0));
  }
  return diagonals;
}

}  // namespace wavetile::wavefront
