#pragma once

#include "dp/gpu/vectors.hpp"

namespace wavetile::dp {

/// The 2 * Lanes * R cells of a tile in the registers of `Lanes` threads: a warp, or one thread.
/// Register r of lane l has cell R * l + r in its low half, and the cell R * Lanes further on in
/// its high one. So a shift by one cell renames registers, and moves one between lanes.
template <class W, class F, Substitution S, int Lanes, int R>
struct RegisterTile {
  using V = Vectors<W, F>;
  using Vec = typename V::Vec;

  Vec rows[F::kRows][R];
  Vec query[R];
  Vec target[R];

  /// Advances by an odd antidiagonal and an even one, and calls `record(step, registers)` after
  /// each, with a step of 0 or 1, if `Records`. `next_query` and `next_target` are the letters that
  /// enter at the edges, and `absent` the cost that does.
  template <bool Records, class Record>
  WT_INLINE void advance_two_steps(const RecurrenceConstants<V>& constants, Vec absent,
                                   std::uint32_t next_query, std::uint32_t next_target,
                                   const Record& record) {
    compute_step<Records>(constants, kOddRow, record);
    shift_up(query, V::from_low(next_query));
    WT_UNROLL
    for (int piece = 0; piece < F::kPieces; ++piece) {
      shift_up(rows[kFlatRow + (2 * piece) + kI], absent);
    }
    compute_step<Records>(constants, kEvenRow, record);
    shift_down(target, V::from_low(next_target));
    WT_UNROLL
    for (int piece = 0; piece < F::kPieces; ++piece) {
      shift_down(rows[kFlatRow + (2 * piece) + kD], absent);
    }
  }

 private:
  template <bool Records, class Record>
  WT_INLINE void compute_step(const RecurrenceConstants<V>& constants, int row,
                              const Record& record) {
    Vec recorded[R];
    WT_DEVICE_UNROLL
    for (int r = 0; r < R; ++r) {
      Vec gaps[2 * F::kPieces];
      WT_UNROLL
      for (int gap = 0; gap < 2 * F::kPieces; ++gap) {
        gaps[gap] = rows[kFlatRow + gap][r];
      }
      recorded[r] =
          compute_cells<V, F, S, Records>(constants, query[r], target[r], rows[row][r], gaps);
      WT_UNROLL
      for (int gap = 0; gap < 2 * F::kPieces; ++gap) {
        rows[kFlatRow + gap][r] = gaps[gap];
      }
    }
    if constexpr (Records) {
      record(row == kOddRow ? 0 : 1, recorded);
    }
  }

  /// Moves each cell to the next lower index.
  static WT_INLINE void shift_down(Vec (&cells)[R], Vec fill) {
    Vec moved = cells[0];
    if constexpr (Lanes > 1) {
      moved = V::shuffle(moved, (W::get_lane() + 1) % Lanes);
    }
    WT_DEVICE_UNROLL
    for (int r = 0; r + 1 < R; ++r) {
      cells[r] = cells[r + 1];
    }
    cells[R - 1] = V::shift_down_if(Lanes == 1 || W::get_lane() == Lanes - 1, moved, fill);
  }

  static WT_INLINE void shift_up(Vec (&cells)[R], Vec fill) {
    Vec moved = cells[R - 1];
    if constexpr (Lanes > 1) {
      moved = V::shuffle(moved, (W::get_lane() + Lanes - 1) % Lanes);
    }
    WT_DEVICE_UNROLL
    for (int r = R - 1; r > 0; --r) {
      cells[r] = cells[r - 1];
    }
    cells[0] = V::shift_up_if(Lanes == 1 || W::get_lane() == 0, moved, fill);
  }
};

}  // namespace wavetile::dp
