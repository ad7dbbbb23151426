#pragma once

#include <cstdint>

#include "wavefront/gpu/lane_cells.hpp"

namespace wavetile::wavefront {

/// The live wavefronts of a tile, for any penalties: a ring of rows for each matrix, in scratch
/// memory. A lane reads only what it wrote itself, so a step needs no barrier.
template <class L, int N>
class RingHistory {
 public:
  using Cells = wavetile::Cells<L, N>;

  WT_INLINE RingHistory(const WavefrontPenalties& penalties, int* scratch)
      : penalties_(penalties), lane_cells_(scratch + (L::get_thread_index() * kVectorCells)) {
    int row = 0;
    WT_UNROLL
    for (int matrix = 0; matrix < kMaxMatrices; ++matrix) {
      oldest_[matrix] = row;
      row += penalties.get_depth(matrix);
      end_[matrix] = row;
    }
    L::sync();  // The scratch's previous user partitioned it differently among the lanes.
  }

  /// Of a gap's rows, the recurrence reads only the oldest.
  [[nodiscard]] WT_INLINE Cells read(int matrix, int lag) const {
    return load_row(matrix == kM ? get_row_index(matrix, lag) : oldest_[matrix]);
  }
  [[nodiscard]] WT_INLINE Cells read_adjacent_diagonal(int matrix, int lag,
                                                       int /*gap_type*/) const {
    return read(matrix, lag);
  }
  [[nodiscard]] WT_INLINE Cells shift_diagonals(const Cells& cells, int gap_type) const {
    return shift_cells(adjacent_lanes_, cells, gap_type);
  }

  /// Replaces the oldest row of `matrix`, which the recurrence has already read.
  WT_INLINE void write(int matrix, const Cells& cells) {
    store_row(oldest_[matrix], cells);
    oldest_[matrix] =
        oldest_[matrix] + 1 == end_[matrix] ? get_first_row(matrix) : oldest_[matrix] + 1;
  }

  template <class RowStream>
  WT_INLINE void load(RowStream& wavefronts) {
    // Several loads go before their stores, so that their latencies overlap.
    constexpr int kRowsPerBatch = 4;
    WT_NO_UNROLL
    for (int first = 0; first < penalties_.rows; first += kRowsPerBatch) {
      Cells rows[kRowsPerBatch];
      WT_UNROLL
      for (int i = 0; i < kRowsPerBatch; ++i) {
        rows[i] = wavefronts.read_next(first + i < penalties_.rows);
      }
      WT_UNROLL
      for (int i = 0; i < kRowsPerBatch; ++i) {
        if (first + i < penalties_.rows) {
          store_row(first + i, rows[i]);
        }
      }
    }
  }

  /// Stores rows `first` to `last` - 1.
  template <class RowStream>
  WT_INLINE void save(RowStream& wavefronts, int first = 0, int last = INT32_MAX) const {
    WT_NO_UNROLL
    for (int row = first; row < min(last, penalties_.rows); ++row) {
      int source = 0;
      WT_UNROLL
      for (int matrix = 0; matrix < kMaxMatrices; ++matrix) {
        const bool reached = matrix < penalties_.get_matrix_count() && row >= get_first_row(matrix);
        source = reached ? get_row_index(matrix, end_[matrix] - row) : source;
      }
      wavefronts.write_next(load_row(source));
    }
  }

 private:
  /// Cells per load or store. The lanes' vectors are contiguous, so there are no bank conflicts.
  static constexpr int kVectorCells = N < 4 ? N : 4;
  struct alignas(kVectorCells * sizeof(int)) LaneVector {
    typename L::Vec at[kVectorCells];
  };

  [[nodiscard]] WT_INLINE int get_first_row(int matrix) const {
    return matrix == 0 ? 0 : end_[matrix - 1];
  }
  [[nodiscard]] WT_INLINE int get_row_index(int matrix, int lag) const {
    const int row = oldest_[matrix] - lag;
    return row < get_first_row(matrix) ? row + penalties_.get_depth(matrix) : row;
  }
  [[nodiscard]] WT_INLINE LaneVector* get_vectors(int row) const {
    return static_cast<LaneVector*>(__builtin_assume_aligned(lane_cells_, alignof(LaneVector))) +
           (row * (N / kVectorCells) * kWarpSize);
  }

  [[nodiscard]] WT_INLINE Cells load_row(int row) const {
    Cells cells;
    WT_UNROLL
    for (int c = 0; c < N; c += kVectorCells) {
      const LaneVector vector = get_vectors(row)[c / kVectorCells * kWarpSize];
      WT_UNROLL
      for (int i = 0; i < kVectorCells; ++i) {
        cells.at[c + i] = vector.at[i];
      }
    }
    return cells;
  }

  WT_INLINE void store_row(int row, const Cells& cells) {
    WT_UNROLL
    for (int c = 0; c < N; c += kVectorCells) {
      LaneVector vector;
      WT_UNROLL
      for (int i = 0; i < kVectorCells; ++i) {
        vector.at[i] = cells.at[c + i];
      }
      get_vectors(row)[c / kVectorCells * kWarpSize] = vector;
    }
  }

  typename L::AdjacentLanes adjacent_lanes_;
  WavefrontPenalties penalties_;
  int* lane_cells_;
  int oldest_[kMaxMatrices] = {};
  int end_[kMaxMatrices] = {};
};

}  // namespace wavetile::wavefront
