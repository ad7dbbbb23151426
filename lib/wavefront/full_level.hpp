#pragma once

#include <cstdint>

#include "tiling/checkpoint_store.hpp"
#include "wavefront/traceback_step.hpp"

namespace wavetile::wavefront {

/// A level's output with every row that traceback reads, so that nothing is recomputed. The rows
/// are the input's gap rows, the input's M rows, M of each score, and the output's gap rows. The
/// last rows thus form an ordinary WavefrontSet.
template <class L, class Cell>
struct FullLevel {
  WavefrontPenalties penalties;  ///< From `add_full_level_rows`.
  WavefrontSet wavefronts;
  int first_score;

  [[nodiscard]] WT_INLINE int at(int matrix, int score, int k) const {
    if (matrix == kM) {
      return load_cell(get_m_row(score), k);
    }
    // The gap either opened within the level, with some length, or was open at the level's start.
    const int gap_type = (matrix - 1) % 2;
    const int extend = penalties.get_depth(matrix);
    const int max_length = (score - first_score + extend) / extend;
    int furthest = kNull;
    for (int first = 0; first <= penalties.scores_per_level; first += L::kThreads) {
      const int length = min(first + L::get_thread_index() + 1, max_length);
      const int earlier = score - (length * extend);
      const bool opened = first + L::get_thread_index() < max_length;
      const int row = opened ? get_m_row(earlier - penalties.open[(matrix - 1) / 2])
                             : penalties.get_gap_rows_through(matrix) + earlier - first_score;
      furthest =
          max(furthest, gap_type == kI ? load_cell(row, k - length) + (kBitsPerBase * length) -
                                             (opened ? get_gap_offset_lag(kI) : 0)
                                       : load_cell(row, k + length));
    }
    return L::reduce_max_threads(furthest);
  }

 private:
  [[nodiscard]] WT_INLINE int get_m_row(int score) const {
    return penalties.m_depth - penalties.scores_per_level + score - first_score;
  }
  [[nodiscard]] WT_INLINE int load_cell(int row, int k) const {
    const int width = wavefronts.range.width();
    const bool inside =
        static_cast<unsigned>(k - wavefronts.range.lo) < static_cast<unsigned>(width);
    // Branch-free: a read outside the range loads the first cell and discards it.
    const Cell cell = reinterpret_cast<const Cell*>(
        wavefronts.words)[inside ? (row * width) + k - wavefronts.range.lo : 0];
    return inside ? decode_one(cell) : kNull;
  }
};

}  // namespace wavetile::wavefront
