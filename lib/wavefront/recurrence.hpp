#pragma once

#include <type_traits>

#include "tiling/alignment_end.hpp"
#include "tiling/problem.hpp"
#include "wavefront/diagonals.hpp"
#include "wavefront/penalties.hpp"

namespace wavetile::wavefront {

/// The bits of one plane that differ, from each offset on.
template <class L, int N>
WT_INLINE Cells<L, N> get_differing_bits(const std::uint32_t* query, const std::uint32_t* target,
                                         const Cells<L, N>& from, const Cells<L, N>& shift) {
  const auto query_offsets =
      generate_cells<L, N>([&](int c) WT_LAMBDA { return from.at[c] - shift.at[c]; });
  const auto target_bits =
      generate_cells<L, N>([&](int c) WT_LAMBDA { return L::fetch(target, from.at[c]); });
  const auto query_bits =
      generate_cells<L, N>([&](int c) WT_LAMBDA { return L::fetch(query, query_offsets.at[c]); });
  if constexpr (N > 1) {
    L::issue_fetches();
  }
  return generate_cells<L, N>([&](int c) WT_LAMBDA {
    return L::extract_window(target_bits.at[c], from.at[c]) ^
           L::extract_window(query_bits.at[c], query_offsets.at[c]);
  });
}

/// The bits that differ in any plane, given `compare_plane(plane_word)` for one.
template <class L, int N, class OfPlane>
WT_INLINE Cells<L, N> combine_planes(const Sequences& sequences, const OfPlane& compare_plane) {
  Cells<L, N> different = compare_plane(0);
  if (L::kThreads == 1 && sequences.planes == 1) [[likely]] {
    return different;  // Keeps the loop, and the registers that it needs, off a CPU's hot path.
  }
  WT_NO_UNROLL
  for (int plane = 1; plane < sequences.planes; ++plane) {
    const Cells<L, N> more = compare_plane(plane * sequences.plane_stride);
    different = generate_cells<L, N>([&](int c) WT_LAMBDA { return different.at[c] | more.at[c]; });
  }
  return different;
}

/// kBitsPerBase times the bases that match from each offset on, up to L::kWindowBits.
template <class L, int N>
WT_INLINE Cells<L, N> get_match_lengths(const Sequences& sequences, const Cells<L, N>& from,
                                        const Cells<L, N>& shift) {
  const auto different = combine_planes<L, N>(sequences, [&](int plane_word) WT_LAMBDA {
    return get_differing_bits(sequences.query + plane_word, sequences.target + plane_word, from,
                              shift);
  });
  return generate_cells<L, N>([&](int c)
                                  WT_LAMBDA { return L::count_equal_bits(different.at[c]); });
}

/// WFA's extend step: advances each cell over the matches ahead of it, and clamps it to the matrix.
template <class L, int N, class Bases, class History>
WT_INLINE void extend(const Bases& sequences, const Diagonals<L, N>& diagonals,
                      [[maybe_unused]] const History& history, Cells<L, N>& cells) {
  Cells<L, N> run;
  // A CPU has a faster comparison, with twice the window, for cells with nearby offsets, and it
  // caches long extensions.
  constexpr bool kIsSingleThread = L::kThreads == 1;
  bool nearby = false;
  if constexpr (kIsSingleThread) {
    L::apply_cached_extension(history.get_vector_position(), diagonals.shift, cells);
    nearby = L::get_nearby_match_lengths(sequences, history.get_vector_position(), cells, run);
  }
  if (!nearby) {
    // As unsigned, a null exceeds any offset, so it reads at the diagonal's end and needs no test.
    const auto from = generate_cells<L, N>(
        [&](int c) WT_LAMBDA { return L::min_unsigned(cells.at[c], diagonals.last.at[c]); });
    run = get_match_lengths(sequences, from, diagonals.shift);
  }
  auto runs = run.at[0];
  WT_UNROLL
  for (int c = 0; c < N; ++c) {
    cells.at[c] = L::min(L::add(cells.at[c], run.at[c]), diagonals.last.at[c]);
    runs = runs | run.at[c];
  }
  // kWindowBits is a power of two, which a match length has only if the whole window matched.
  if (L::any_bit(runs, nearby ? 2 * L::kWindowBits : L::kWindowBits)) [[unlikely]] {
    if constexpr (kIsSingleThread) {
      L::extend_long_matches(sequences, diagonals, run, cells, history.get_vector_position());
    } else {
      L::extend_long_matches(sequences, diagonals, run, cells);
    }
  }
}

/// Initializes the cells at which an alignment starts with penalty `score`.
template <class L, int N>
WT_INLINE void initialize_start_cells(const WavefrontPenalties& penalties, const Geometry& pair,
                                      const Diagonals<L, N>& diagonals, int score,
                                      Cells<L, N>& cells) {
  if (score <= get_last_start_score(penalties, pair)) [[unlikely]] {
    const DiagonalRange start_diagonals = get_start_diagonals(penalties, pair, score);
    cells = generate_cells<L, N>([&](int c) WT_LAMBDA {
      const auto shift = diagonals.shift.at[c];
      const auto start = L::max(cells.at[c], L::max(shift, L::splat(0)));
      return L::select(
          L::within(shift, kBitsPerBase * start_diagonals.lo, kBitsPerBase * start_diagonals.hi),
          start, cells.at[c]);
    });
  }
}

/// A gap matrix stores offsets from before the gap's last base: the true offset minus this.
WT_INLINE constexpr int get_gap_offset_lag(int gap_type) {
  return gap_type == kI ? kBitsPerBase : 0;
}

/// Passed in place of a score that has no start cells.
struct NoStartCells {};

/// The wavefront recurrence: the cells of `score` on some diagonals, from earlier scores.
///
/// `history.read(matrix, lag)` returns cells on the same diagonals. A gap's source is on an
/// adjacent diagonal: the history applies that shift in `read_adjacent_diagonal` or in
/// `shift_diagonals`, whichever is cheaper.
template <class L, int N, class AnyProblem, class Score, class History>
WT_INLINE Cells<L, N> compute_next_wavefront(const WavefrontPenalties& penalties,
                                             const AnyProblem& problem,
                                             const Diagonals<L, N>& diagonals,
                                             [[maybe_unused]] Score score, History& history) {
  const auto one_base = L::splat(kBitsPerBase);
  const auto max_cells = [](const Cells<L, N>& a, const Cells<L, N>& b) WT_LAMBDA {
    return generate_cells<L, N>([&](int c) WT_LAMBDA { return L::max(a.at[c], b.at[c]); });
  };
  const auto add_base = [&](const Cells<L, N>& cells) WT_LAMBDA {
    return generate_cells<L, N>([&](int c) WT_LAMBDA { return L::add(cells.at[c], one_base); });
  };

  auto best = history.read(kM, penalties.mismatch);
  Cells<L, N> gaps[kMaxMatrices] = {};
  WT_UNROLL
  for (int gap_type = kI; gap_type <= kD; ++gap_type) {
    if (gap_type == kD) {
      best = add_base(best);  // A mismatch and an I share this addition; see `get_gap_offset_lag`.
    }
    WT_UNROLL
    for (int piece = 0; piece < 2; ++piece) {
      if (!penalties.has_piece(piece)) {
        continue;
      }
      const int matrix = get_gap_matrix(piece, gap_type);
      auto gap = history.read_adjacent_diagonal(kM, penalties.get_first_base_cost(piece, gap_type),
                                                gap_type);
      if (penalties.gap_piece_count > 0) {
        const auto open_gap =
            history.read_adjacent_diagonal(matrix, penalties.extend[piece][gap_type], gap_type);
        gap = max_cells(gap_type == kI ? add_base(open_gap) : open_gap, gap);
      }
      gaps[matrix] = history.shift_diagonals(gap, gap_type);
      best = max_cells(best, gaps[matrix]);
    }
  }

  // After all the reads, as the compiler cannot move a read before a write that may alias it.
  WT_UNROLL
  for (int matrix = 1; matrix < kMaxMatrices; ++matrix) {
    if (matrix < penalties.get_matrix_count()) {
      history.write(matrix, gaps[matrix]);
    }
  }

  if constexpr (!std::is_same_v<Score, NoStartCells>) {
    initialize_start_cells(penalties, problem.pair, diagonals, score, best);
  }
  extend(problem.sequences, diagonals, history, best);
  history.write(kM, best);
  return best;
}

/// Updates this thread's `best` with its cells that have reached the matrix's edge.
template <class L, int N>
WT_INLINE void update_best_end(const WavefrontPenalties& penalties, const Geometry& pair,
                               const Diagonals<L, N>& diagonals, const Cells<L, N>& cells,
                               int score, AlignmentEnd& best) {
  L::for_each_equal(cells, diagonals.last, diagonals.shift, [&](int shift) WT_LAMBDA {
    best.key = min(best.key, make_alignment_end(penalties, pair, score, shift / kBitsPerBase).key);
  });
}

}  // namespace wavetile::wavefront
