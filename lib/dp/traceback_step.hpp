#pragma once

#include <cstdint>

#include "dp/letters.hpp"
#include "model/cigar_writer.hpp"
#include "model/pair_result.hpp"

// Traces back through a table of recorded cells. It holds H alone, with a flag where no gap is
// optimal, so a gap is found by trying each length. For step s from 1 and diagonal k a table gives:
//   get_cell(s, k)               the recorded cell
//   get_entering_gap(row, k)     the gap cost that entered step 1, on the cells' scale
//   get_max_gap_length(side, k)  how far the table extends from k

namespace wavetile::dp {

/// The cell that traceback has reached.
struct Cursor {
  int i;
  int j;
  int gap_row = 0;   ///< The checkpoint row of a gap that continues from the cell, or 0.
  int gap_cost = 0;  ///< What is left of that gap's cost, its opening included.

  [[nodiscard]] WT_INLINE int get_antidiagonal() const { return i + j; }
  /// On the first row or column only a free start and one gap are left.
  [[nodiscard]] WT_INLINE bool is_at_edge() const { return i == 0 || j == 0; }
};

template <class L, class F, class Table>
class LevelTracer {
 public:
  /// `table` starts after `antidiagonal`. Adding `offset` to its cells gives their skewed costs.
  WT_INLINE LevelTracer(const AlignmentContext& context, const Table& table, int antidiagonal,
                        int offset)
      : context_(context), table_(table), antidiagonal_(antidiagonal), offset_(offset) {}

  /// Moves the cursor out of the table, or to the matrix's edge.
  WT_INLINE void trace_back(Cursor& cursor, CigarWriter<L>& cigar) const {
    WT_NO_UNROLL
    while (get_step(cursor) > 0 && !cursor.is_at_edge()) {
      if (cursor.gap_row != 0 || trace_back_diagonal(cursor, cigar)) {
        trace_back_gap(cursor, cigar);
      }
    }
  }

 private:
  static constexpr int kCostMask = F::kNoGapFlag - 1;
  /// Cells of a diagonal that are tested together, so that their loads overlap.
  static constexpr int kRunLength = max(+L::kThreads, 8);

  [[nodiscard]] WT_INLINE int get_step(const Cursor& cursor) const {
    return cursor.get_antidiagonal() - antidiagonal_;
  }

  /// Follows matches and mismatches. Returns whether it stopped at a cell that a gap reaches.
  WT_INLINE bool trace_back_diagonal(Cursor& cursor, CigarWriter<L>& cigar) const {
    const int step = get_step(cursor);
    const int limit = min(min((step + 1) >> 1, +kRunLength), min(cursor.i, cursor.j));
    int length = limit;
    WT_UNROLL
    for (int first = 0; first < kRunLength; first += L::kThreads) {
      const int index = min(first + L::get_thread_index(), limit - 1);
      const int cell = table_.get_cell(step - (2 * index), cursor.j - cursor.i);
      length = min(length, (cell & F::kNoGapFlag) != 0 ? limit : index);
    }
    length = L::reduce_min_threads(length);
    WT_NO_UNROLL
    for (int left = length; left > 0; left -= kBasesPerWord) {
      write_columns(cursor, min(left, +kBasesPerWord), cigar);
    }
    return length < limit;
  }

  /// Writes `count` columns, at most 16, as matches and mismatches.
  WT_INLINE void write_columns(Cursor& cursor, int count, CigarWriter<L>& cigar) const {
    const Sequences& sequences = context_.problem.sequences;
    cursor.i -= count;
    cursor.j -= count;
    std::uint32_t differences = 0;
    WT_NO_UNROLL
    for (int plane = 0; plane < sequences.planes; ++plane) {
      const int word = plane * sequences.plane_stride;
      differences |= load_bases<L>(sequences.query + word, cursor.i) ^
                     load_bases<L>(sequences.target + word, cursor.j);
    }
    differences =
        (differences | (differences >> 1U)) & (0x55555555U >> (32 - (kBitsPerBase * count)));
    WT_NO_UNROLL
    while (differences != 0) {
      const int column = L::find_highest_bit(differences) >> 1;
      differences ^= 1U << (kBitsPerBase * column);
      cigar.add(kOpMatch, count - column - 1);
      cigar.add(kOpMismatch, 1);
      count = column;
    }
    cigar.add(kOpMatch, count);
  }

  /// Takes the first optimal gap in the tie rule's order, or continues the cursor's.
  WT_INLINE void trace_back_gap(Cursor& cursor, CigarWriter<L>& cigar) const {
    const Costs& costs = context_.costs;
    const int step = get_step(cursor);
    const int k = cursor.j - cursor.i;
    const bool continues = cursor.gap_row != 0;
    const int cost = continues ? cursor.gap_cost - (step * costs.flat.extend) - offset_
                               : table_.get_cell(step, k) & kCostMask;
    WT_NO_UNROLL
    for (int rank = 0; rank < 2 * F::kPieces; ++rank) {
      const int side = rank / F::kPieces;
      const bool is_steep = F::kPieces == 2 && (rank % 2 == 0) == costs.is_steep_first;
      const int row = (is_steep ? kSteepRow : kFlatRow) + side;
      const GapPiece piece{is_steep ? costs.steep.open : costs.flat.open,
                           is_steep ? costs.steep.extend : costs.flat.extend};
      const int length =
          continues && row != cursor.gap_row ? -1 : find_gap_length(cursor, row, piece, cost);
      if (length >= (continues ? 0 : 1)) {
        cigar.add(side == kI ? kOpTargetOnly : kOpQueryOnly, length);
        cursor.j -= side == kI ? length : 0;
        cursor.i -= side == kD ? length : 0;
        cursor.gap_row = length == step ? row : 0;
        cursor.gap_cost = cost + offset_ + (step * (costs.flat.extend - piece.extend));
        return;
      }
    }
    // Only cells of a cancelled pass contradict each other. The caller sees that the cursor ended.
    cursor = {0, 0};
  }

  /// The longest gap that reaches the cursor's cell at the skewed `cost`, or -1. It is the cursor's
  /// step if the gap was open when it entered the table.
  [[nodiscard]] WT_INLINE int find_gap_length(const Cursor& cursor, int row, GapPiece piece,
                                              int cost) const {
    const int side = row & 1;
    const int direction = side == kI ? -1 : 1;
    const int step = get_step(cursor);
    const int k = cursor.j - cursor.i;
    const int extend = piece.extend - context_.costs.flat.extend;
    const int limit = min(side == kI ? cursor.j : cursor.i, table_.get_max_gap_length(side, k));
    if (step <= limit && table_.get_entering_gap(row, k + (direction * (step - 1))) ==
                             cost - ((step - 1) * extend)) {
      return step;
    }
    const int longest = min(limit, step - 1);
    int found = -1;
    WT_NO_UNROLL
    for (int first = 0; first <= longest; first += L::kThreads) {
      const int length = min(first + L::get_thread_index(), longest);
      const int cell = table_.get_cell(step - length, k + (direction * length)) & kCostMask;
      found = cell + piece.open + (length * extend) == cost ? length : found;
    }
    return L::reduce_max_threads(found);
  }

  const AlignmentContext& context_;
  const Table& table_;
  int antidiagonal_;
  int offset_;
};

/// Writes the gap along the matrix's edge that the free start does not cover.
template <class L>
WT_INLINE void finish_traceback(const Geometry& pair, const Cursor& cursor, CigarWriter<L>& cigar) {
  cigar.add(kOpTargetOnly, max(0, cursor.j - pair.free_ends.target_start));
  cigar.add(kOpQueryOnly, max(0, cursor.i - pair.free_ends.query_start));
}

}  // namespace wavetile::dp
