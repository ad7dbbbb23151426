#pragma once

#include "wavefront/recurrence.hpp"
#include "wavefront/wavefront_set.hpp"

namespace wavetile::wavefront {

/// The position of some vectors in a table, and their cells one edit earlier.
struct VectorPosition {
  int* scratch;
  int score;
  int window_lo;
  int column;
  const int* earlier;
};

/// Wavefronts over a window of diagonals, in scratch memory. A `Ring` keeps only the rows that the
/// recurrence reads; otherwise every row is kept, for traceback. Each row has one margin cell at
/// each end.
template <class L, bool Ring>
class WavefrontTable {
 public:
  /// The window's width is a multiple of L::kCount. `extra_rows` is the number of scores to keep,
  /// or 1 for a ring.
  WT_INLINE WavefrontTable(const WavefrontPenalties& penalties, int* scratch, DiagonalRange window,
                           int extra_rows, int first_score)
      : penalties_(penalties),
        cells_(scratch + L::kRowPadding),
        window_(window),
        stride_(window.width() + L::kRowPadding),
        extra_rows_(extra_rows),
        score_(first_score) {
    int begin = 0;
    for_each_matrix([&](int matrix, int /*first_row*/) WT_LAMBDA {
      begin_[matrix] = begin;
      head_[matrix] = begin + (penalties.get_depth(matrix) * stride_);
      begin = head_[matrix] + (extra_rows * stride_);
    });
  }

  /// The score that `compute_next_score` computes next.
  [[nodiscard]] WT_INLINE int get_next_score() const { return score_; }
  [[nodiscard]] WT_INLINE int at(int matrix, int score, int k) const {
    return get_row(matrix, score_ - score)[k - window_.lo];
  }

  /// Loads `wavefronts`. A margin cell is loaded if its diagonal is in `margins`, and is otherwise
  /// null.
  WT_INLINE void load(const Geometry& pair, const WavefrontSet& wavefronts, DiagonalRange margins) {
    L::sync();
    if constexpr (kCachesDiagonals) {
      for (int column = 0; column < window_.width(); column += L::kCount) {
        const auto diagonals = compute_diagonals<1>(pair, column);
        L::store(get_cached_diagonals(column), diagonals.shift.at[0]);
        L::store(get_cached_diagonals(column) + L::kCount, diagonals.last.at[0]);
      }
    }
    if constexpr (kLazyMargins) {
      for (int row = 0; row < penalties_.rows; ++row) {
        clear_margins(get_live_row(row));
      }
    } else {
      const int all_rows = penalties_.rows + (penalties_.get_matrix_count() * extra_rows_);
      WT_NO_UNROLL
      for (int row = L::get_thread_index(); row < all_rows; row += L::kThreads) {
        clear_margins(cells_ + (row * stride_));
      }
    }
    L::sync();
    with_cell_type(pair, [&]<class Cell>(Cell) WT_LAMBDA {
      const DiagonalRange overlap = wavefronts.range.intersect(window_);
      copy_live_rows(
          [&](int row, int k, const int* /*table_cells*/, bool enabled) WT_LAMBDA {
            // Branch-free, so that the loads overlap. The first level's input has null `words`.
            const WavefrontSet source{wavefronts.words != nullptr
                                          ? wavefronts.words
                                          : reinterpret_cast<std::uint32_t*>(cells_),
                                      wavefronts.range};
            return L::load_cells(source.get_cell<Cell>(row, k), overlap.lo - k,
                                 enabled ? overlap.hi - k : 0);
          },
          [](int /*row*/, int /*k*/, int* table_cells, typename L::Vec cells)
              WT_LAMBDA { L::store(table_cells, cells); });
      margins = margins.intersect(wavefronts.range);
      for (int i = L::get_thread_index(); !margins.empty() && i < 2 * penalties_.rows;
           i += L::kThreads) {
        const int k = i % 2 == 0 ? window_.lo - 1 : window_.hi;
        if (margins.contains(k)) {
          get_live_row(i / 2)[k - window_.lo] = decode_one(*wavefronts.get_cell<Cell>(i / 2, k));
        }
      }
    });
    L::sync();
  }

  /// Writes the live rows' cells on the diagonals `part` of `wavefronts`.
  WT_INLINE void save(const Geometry& pair, const WavefrontSet& wavefronts,
                      DiagonalRange part) const {
    with_cell_type(pair, [&]<class Cell>(Cell) WT_LAMBDA {
      copy_live_rows(
          [](int /*row*/, int /*k*/, const int* table_cells, bool enabled)
              WT_LAMBDA { return enabled ? L::load(table_cells) : L::splat(kNull); },
          [&](int row, int k, const int* /*table_cells*/, typename L::Vec cells) WT_LAMBDA {
            L::store_cells(wavefronts.get_cell<Cell>(row, k), cells, part.lo - k, part.hi - k);
          });
    });
  }

  /// Computes one score over the window. If `detects_ends`, cells at the matrix's edge update
  /// `best`.
  WT_INLINE void compute_next_score(const Problem& problem, bool detects_ends, AlignmentEnd& best) {
    constexpr int kGroup = L::kGroup;
    int column = 0;
    if constexpr (kGroup > 1) {
      WT_NO_UNROLL
      for (; column + (kGroup * L::kCount) <= window_.width(); column += kGroup * L::kCount) {
        compute_columns<kGroup>(problem, column, detects_ends, best);
      }
    }
    if constexpr (kGroup > 2) {
      if (column + (2 * L::kCount) <= window_.width()) {
        compute_columns<2>(problem, column, detects_ends, best);
        column += 2 * L::kCount;
      }
    }
    WT_NO_UNROLL
    for (; column < window_.width(); column += L::kCount) {
      compute_columns<1>(problem, column, detects_ends, best);
    }
    for_each_matrix([&](int matrix, int /*first_row*/) WT_LAMBDA {
      if constexpr (kLazyMargins) {
        clear_margins(cells_ + head_[matrix]);
      }
      head_[matrix] += stride_;
      if (Ring && head_[matrix] == begin_[matrix] + get_ring_word_count(matrix)) {
        head_[matrix] = begin_[matrix];
      }
    });
    ++score_;
    L::sync();  // The next score reads other lanes' cells.
  }

 private:
  /// One thread has all the lanes, as on a CPU.
  static constexpr bool kIsSingleThread = L::kThreads == 1;
  /// A CPU clears a full table's margins row by row, as most rows are never reached.
  static constexpr bool kLazyMargins = kIsSingleThread && !Ring;
  /// Only a CPU uses this ring. It caches its Diagonals in the two tile widths before the scratch,
  /// as loads are cheaper there than vector arithmetic.
  static constexpr bool kCachesDiagonals = Ring;

  /// The history of N vectors from one column on.
  template <int N>
  struct Columns {
    const WavefrontTable* rows;
    int column;

    [[nodiscard]] WT_INLINE Cells<L, N> read(int matrix, int lag, int shift = 0) const {
      const int* cells = rows->get_row(matrix, lag) + column + shift;
      return generate_cells<L, N>([&](int c)
                                      WT_LAMBDA { return L::load(cells + (c * L::kCount)); });
    }
    [[nodiscard]] WT_INLINE Cells<L, N> read_adjacent_diagonal(int matrix, int lag,
                                                               int gap_type) const {
      if constexpr (kIsSingleThread) {
        const bool recent = matrix != kM || rows->penalties_.gap_piece_count == 0;
        return L::template load_adjacent_diagonal<N>(rows->get_row(matrix, lag) + column, gap_type,
                                                     recent);
      } else {
        return read(matrix, lag, gap_type == kI ? -1 : 1);
      }
    }
    [[nodiscard]] WT_INLINE VectorPosition get_vector_position() const {
      // A full table is narrow, and would stall on a row as recent as one mismatch.
      const WavefrontPenalties& penalties = rows->penalties_;
      const int* earlier =
          rows->get_row(kM, Ring ? penalties.mismatch : penalties.get_first_base_cost(0, kI));
      return {rows->cells_ - L::kRowPadding, rows->score_, rows->window_.lo, column,
              earlier + column};
    }
    static WT_INLINE Cells<L, N> shift_diagonals(const Cells<L, N>& cells, int /*gap_type*/) {
      return cells;
    }
    WT_INLINE void write(int matrix, const Cells<L, N>& cells) const {
      WT_UNROLL
      for (int c = 0; c < N; ++c) {
        L::store(rows->cells_ + rows->head_[matrix] + column + (c * L::kCount), cells.at[c]);
      }
    }
  };

  template <int N>
  WT_INLINE void compute_columns(const Problem& problem, int column, bool detects_ends,
                                 AlignmentEnd& best) {
    const auto diagonals = get_diagonals<N>(problem.pair, column);
    Columns<N> history{this, column};
    const auto cells = compute_next_wavefront(penalties_, problem, diagonals, score_, history);
    if (detects_ends) {
      update_best_end(penalties_, problem.pair, diagonals, cells, score_, best);
    }
  }

  template <int N>
  [[nodiscard]] WT_INLINE Diagonals<L, N> compute_diagonals(const Geometry& pair,
                                                            int column) const {
    return make_diagonals<L, N>(pair, L::iota() + L::splat(window_.lo + column), L::kCount);
  }
  template <int N>
  [[nodiscard]] WT_INLINE Diagonals<L, N> get_diagonals(const Geometry& pair, int column) const {
    if constexpr (kCachesDiagonals) {
      const auto load_cached = [&](int word) WT_LAMBDA {
        return generate_cells<L, N>([&](int c) WT_LAMBDA {
          return L::load(get_cached_diagonals(column + (c * L::kCount)) + word);
        });
      };
      return {load_cached(0), load_cached(L::kCount)};
    } else {
      return compute_diagonals<N>(pair, column);
    }
  }
  [[nodiscard]] WT_INLINE int* get_cached_diagonals(int column) const {
    return cells_ - L::kRowPadding - (2 * L::kTileWidth) + (2 * column);
  }

  WT_INLINE void clear_margins(int* row) const { row[-1] = row[window_.width()] = kNull; }

  [[nodiscard]] WT_INLINE int get_ring_word_count(int matrix) const {
    return (penalties_.get_depth(matrix) + 1) * stride_;
  }

  [[nodiscard]] WT_INLINE int get_row_start(int matrix, int lag) const {
    const int first = head_[matrix] - (lag * stride_);
    return Ring && first < begin_[matrix] ? first + get_ring_word_count(matrix) : first;
  }
  [[nodiscard]] WT_INLINE int* get_row(int matrix, int lag) const {
    return cells_ + get_row_start(matrix, lag);
  }

  template <class Visit>
  WT_INLINE void for_each_matrix(const Visit& visit) const {
    int first_row = 0;
    WT_UNROLL
    for (int matrix = 0; matrix < kMaxMatrices; ++matrix) {
      if (matrix < penalties_.get_matrix_count()) {
        visit(matrix, first_row);
        first_row += penalties_.get_depth(matrix);
      }
    }
  }

  /// The cells that correspond to row `set_row` of a WavefrontSet.
  [[nodiscard]] WT_INLINE int* get_live_row(int set_row) const {
    int start = 0;
    for_each_matrix([&](int matrix, int first_row) WT_LAMBDA {
      const int table_cells =
          get_row_start(matrix, first_row + penalties_.get_depth(matrix) - set_row);
      start = matrix == kM || set_row >= first_row ? table_cells : start;
    });
    return cells_ + start;
  }

  /// Calls `write` with the result of `read` for each vector of the live rows. Both receive its row
  /// in a WavefrontSet, its first diagonal and its address in this table. Several rows are read
  /// before they are written, so that their latencies overlap and they share bounds checks.
  template <class Read, class Write>
  WT_INLINE void copy_live_rows(const Read& read, const Write& write) const {
    WT_NO_UNROLL
    for (int first = 0; first < penalties_.rows; first += L::kCopyGroup) {
      int* rows[L::kCopyGroup];
      WT_UNROLL
      for (int i = 0; i < L::kCopyGroup; ++i) {
        rows[i] = get_live_row(first + i);
      }
      WT_NO_UNROLL
      for (int k = window_.lo; k < window_.hi; k += L::kCount) {
        const auto cells = generate_cells<L, L::kCopyGroup>([&](int i) WT_LAMBDA {
          return read(first + i, k, rows[i] + (k - window_.lo), first + i < penalties_.rows);
        });
        WT_UNROLL
        for (int i = 0; i < L::kCopyGroup; ++i) {
          if (first + i < penalties_.rows) {
            write(first + i, k, rows[i] + (k - window_.lo), cells.at[i]);
          }
        }
      }
    }
  }

  WavefrontPenalties penalties_;
  int* cells_;
  DiagonalRange window_;
  int stride_;
  int extra_rows_;
  int score_;
  int begin_[kMaxMatrices] = {};  ///< The offset in `cells_` of each matrix's rows.
  int head_[kMaxMatrices] = {};   ///< The offset of its row for `score_`.
};

}  // namespace wavetile::wavefront
