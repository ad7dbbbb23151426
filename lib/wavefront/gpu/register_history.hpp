#pragma once

#include "wavefront/gpu/lane_cells.hpp"

namespace wavetile::wavefront {

/// The live wavefronts of a tile, in registers, for penalties known at compile time.
template <class L, class PenaltySource, int N>
class RegisterHistory {
 public:
  using Cells = wavetile::Cells<L, N>;

  WT_INLINE RegisterHistory(const WavefrontPenalties& /*penalties*/, int* /*scratch*/) {}

  [[nodiscard]] WT_INLINE Cells read(int matrix, int lag) const {
    return rows_[get_first_row(matrix + 1) - lag];
  }
  [[nodiscard]] WT_INLINE Cells read_adjacent_diagonal(int matrix, int lag,
                                                       int /*gap_type*/) const {
    return read(matrix, lag);
  }
  [[nodiscard]] WT_INLINE Cells shift_diagonals(const Cells& cells, int gap_type) const {
    return shift_cells(adjacent_lanes_, cells, gap_type);
  }

  /// Shifts the rows of `matrix` by one score. The recurrence has already read them.
  WT_INLINE void write(int matrix, const Cells& cells) {
    WT_UNROLL
    for (int row = 0; row < kRows; ++row) {
      if (row >= get_first_row(matrix) && row < get_first_row(matrix + 1)) {
        rows_[row] = row + 1 == get_first_row(matrix + 1) ? cells : rows_[(row + 1) % kRows];
      }
    }
  }

  template <class RowStream>
  WT_INLINE void load(RowStream& wavefronts) {
    WT_UNROLL
    for (int row = 0; row < kRows; ++row) {
      rows_[row] = wavefronts.read_next();
    }
  }

  /// Stores rows `first` to `last` - 1.
  template <class RowStream>
  WT_INLINE void save(RowStream& wavefronts, int first = 0, int last = kRows) const {
    WT_UNROLL
    for (int row = 0; row < kRows; ++row) {
      if (row >= first && row < last) {
        wavefronts.write_next(rows_[row]);
      }
    }
  }

 private:
  static constexpr int kRows = PenaltySource::kRows;

  /// The row order is a WavefrontSet's. Fixed penalties have at most one gap piece.
  static WT_INLINE constexpr int get_first_row(int matrix) {
    constexpr WavefrontPenalties kPenalties = PenaltySource::get_penalties();
    return matrix == 0 ? 0 : kPenalties.m_depth + ((matrix - 1) * kPenalties.extend[0][kI]);
  }

  typename L::AdjacentLanes adjacent_lanes_;
  Cells rows_[kRows];
};

}  // namespace wavetile::wavefront
