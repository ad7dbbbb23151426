#pragma once

#include <cstdint>

#include "model/cigar_writer.hpp"
#include "model/pair_result.hpp"
#include "wavefront/wavefront_table.hpp"

namespace wavetile::wavefront {

/// The current cell of a traceback. `score` is negative once it has passed the start cell.
struct Cursor {
  int score;
  int k;
  int offset;
  int matrix;
};

template <class L>
struct TracebackState {
  Cursor cursor;
  CigarWriter<L> cigar;
};

/// Starts a traceback at `end`: writes its closing gap, and sets `result.skipped`.
template <class L>
WT_INLINE Cursor start_traceback(const WavefrontPenalties& penalties, const Geometry& pair,
                                 AlignmentEnd end, CigarWriter<L>& cigar, PairResult& result) {
  const int length_difference = end.get_length_difference();
  const int skipped = max(negate(pair.free_ends.target_finish),
                          min(length_difference, pair.free_ends.query_finish));
  result.skipped = skipped;
  cigar.add(length_difference > 0 ? kOpQueryOnly : kOpTargetOnly,
            length_difference > 0 ? length_difference - skipped : skipped - length_difference);
  const int k = pair.get_final_diagonal() + length_difference;
  return {end.get_penalty() - static_cast<int>(get_cost_to_end(penalties, pair, k)), k,
          pair.get_last_offset(k), kM};
}

/// From M: writes the run of matches, and selects the edit before it. Prefers I, then D, then a
/// mismatch, and the first piece to the second: in this loop, later candidates win ties.
template <class L, class Table>
WT_INLINE void trace_back_match(const WavefrontPenalties& penalties, const Table& table,
                                Cursor& cursor, CigarWriter<L>& cigar) {
  int entry = table.at(kM, cursor.score - penalties.mismatch, cursor.k) + kBitsPerBase;
  WT_UNROLL
  for (int gap_type = kD; gap_type >= kI; --gap_type) {
    WT_UNROLL
    for (int piece = 1; piece >= 0; --piece) {
      if (!penalties.has_piece(piece)) {
        continue;
      }
      const int gap = get_gap_offset_lag(gap_type) +
                      (penalties.gap_piece_count > 0
                           ? table.at(get_gap_matrix(piece, gap_type), cursor.score, cursor.k)
                           : table.at(kM, cursor.score - penalties.extend[0][gap_type],
                                      cursor.k + (gap_type == kI ? -1 : 1)));
      if (gap >= entry) {
        entry = gap;
        cursor.matrix = get_gap_matrix(piece, gap_type);
      }
    }
  }
  if (entry < 0) {
    cigar.add(kOpMatch, (cursor.offset / kBitsPerBase) - max(cursor.k, 0));
    cursor.score = -1;
    return;
  }
  cigar.add(kOpMatch, (cursor.offset - entry) >> 1);
  cursor.offset = entry;
  if (cursor.matrix == kM) {
    cigar.add(kOpMismatch, 1);
    cursor.score -= penalties.mismatch;
    cursor.offset -= kBitsPerBase;
  }
}

/// From a gap matrix: writes one base of the gap. Prefers extending to opening.
template <class L, class Table>
WT_INLINE void trace_back_gap(const WavefrontPenalties& penalties, const Table& table, int piece,
                              int gap_type, Cursor& cursor, CigarWriter<L>& cigar) {
  cigar.add(gap_type == kI ? kOpTargetOnly : kOpQueryOnly, 1);
  cursor.k += gap_type == kI ? -1 : 1;
  cursor.offset -= get_gap_offset_lag(gap_type);
  cursor.score -= penalties.extend[piece][gap_type];
  if (penalties.gap_piece_count == 0 ||
      table.at(get_gap_matrix(piece, gap_type), cursor.score, cursor.k) +
              get_gap_offset_lag(gap_type) !=
          cursor.offset) {
    cursor.score -= penalties.open[piece];
    cursor.matrix = kM;
  }
}

/// Traces back until the cursor's score is below `first_score`. `table.at(matrix, score, k)`
/// returns an offset.
template <class L, class Table>
WT_INLINE void trace_back_cells(const WavefrontPenalties& penalties, const Table& table,
                                int first_score, Cursor& cursor, CigarWriter<L>& cigar) {
  while (cursor.score >= first_score) {
    const int matrix = cursor.matrix;
    if (matrix == kM) {
      trace_back_match(penalties, table, cursor, cigar);
      continue;
    }
    WT_UNROLL
    for (int gap = 0; gap < 4; ++gap) {
      if (penalties.has_piece(gap / 2) && matrix == get_gap_matrix(gap / 2, gap % 2)) {
        trace_back_gap(penalties, table, gap / 2, gap % 2, cursor, cigar);
      }
    }
  }
}

/// The entry of every traceback: writes the alignment from `end` to its start cell to `ops`.
/// `advance(traceback)` obtains the cells around the cursor and passes them to `trace_back_cells`,
/// or returns false if the store is too small for them.
template <class L, class Advance>
WT_INLINE PairResult trace_back(const WavefrontPenalties& penalties, const Geometry& pair,
                                AlignmentEnd end, std::uint32_t* ops, const Advance& advance) {
  PairResult result = make_pair_result(PairState::done, end.get_penalty());
  TracebackState<L> traceback{{}, CigarWriter<L>(ops)};
  traceback.cursor = start_traceback(penalties, pair, end, traceback.cigar, result);
  while (traceback.cursor.score >= 0) {
    if (!advance(traceback)) {
      return make_pair_result(PairState::store_full);
    }
  }
  result.op_count = traceback.cigar.get_op_count();
  L::sync();  // Other lanes may read `ops` next.
  return result;
}

}  // namespace wavetile::wavefront
