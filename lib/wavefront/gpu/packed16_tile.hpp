#pragma once

#include "wavefront/gpu/history.hpp"
#include "wavefront/gpu/packed16_io.hpp"
#include "wavefront/gpu/penalty_variants.hpp"
#include "wavefront/gpu/staged_bases.hpp"
#include "wavefront/tile.hpp"

namespace wavetile::wavefront {

template <class PenaltySource>
inline constexpr ScratchShape kShapeOf =
    get_scratch_shape(!PenaltySource::kFixed, kSharedScratch<PenaltySource>);

/// Advances a tile that has N packed registers per lane and no start cells. Returns false, having
/// written nothing, if it reaches an end or its offsets span more than 16 bits. With `Stages` it
/// may stage the bases in `scratch`.
template <class W, class PenaltySource, int N, bool Stages>
WT_INLINE bool advance_packed16(const WavefrontPenalties& penalties, const Problem& problem,
                                const Tile& tile, int* scratch) {
  using L = WarpLanes<W>;
  using Packed16 = Packed16Lanes<W>;
  if (tile.score_count > Packed16::kMaxScoreCount) {
    return false;
  }
  const Geometry& pair = problem.pair;
  const int k = tile.window.lo + (L::get_thread_index() * N);
  History<Packed16, PenaltySource, N> history(penalties, scratch);
  // Target offsets are relative to `base`, and query offsets to `base - query_shift`, which keeps
  // them positive and the larger of the two.
  const int query_shift = round_up(kBitsPerBase * tile.window.hi, 32);
  int base = 0;
  int max_query_offset = 0;
  with_cell_type(pair, [&]<class Cell>(Cell) WT_LAMBDA {
    Packed16Reader<W, N, Cell> rows(tile.from, k);
    const OffsetSpan span = rows.get_span(penalties.rows);
    // A diagonal that is still null may receive a cell that is clamped to its last offset.
    base = rows.set_base(min(span.min_offset, pair.get_last_offset(tile.window.lo)));
    max_query_offset = span.max_query_offset + query_shift - base;
    history.load(rows);
  });
  if (max_query_offset >= Packed16::kMaxOffset) {
    return false;
  }
  L::sync();  // The probe overwrites the wavefronts that it has just read.

  constexpr ScratchShape kShape = kShapeOf<PenaltySource>;
  int* const staging = scratch + kShape.get_ring_word_count(penalties, kShape.ring_width);
  const bool holds_wavefronts =
      static_cast<const void*>(tile.to.words) == staging;  // Only in the probe.
  const int staged_end =
      Stages && !holds_wavefronts ? get_staged_end(base - query_shift, max_query_offset) : 0;
  const int max_offset = staged_end > 0 ? staged_end - kBitsPerBase : Packed16::kMaxOffset;
  const auto get_shift = [&](int diagonal)
                             WT_LAMBDA { return (kBitsPerBase * diagonal) - query_shift; };
  const auto pack_diagonals = [&](const auto& get_value) WT_LAMBDA {
    return generate_cells<Packed16, N>([&](int c) WT_LAMBDA {
      return Packed16::pack(get_value(k + c),
                            get_value(k + c + Packed16::get_high_half_distance(N)));
    });
  };
  const auto last = pack_diagonals([&](int diagonal) WT_LAMBDA {
    return min(pair.get_last_offset(diagonal) - base, max_offset + get_shift(diagonal));
  });
  const Diagonals<Packed16, N> diagonals{
      generate_cells<typename Packed16::Halves, 2 * N>([&](int c) WT_LAMBDA {
        return W::force_into_register(
            get_shift(k + (c % N) + (c / N * Packed16::get_high_half_distance(N))));
      }),
      generate_cells<Packed16, N>([&](int c)
                                      WT_LAMBDA { return W::force_into_register(last.at[c]); })};
  const auto run_steps = [&](const auto& bases) WT_LAMBDA {
    // Unrolled even twice, it overflows the instruction cache.
    WT_NO_UNROLL
    for (int step = tile.score_count; step > 0; --step) {
      compute_next_wavefront(penalties, bases, diagonals, NoStartCells{}, history);
    }
  };

  Problem rebased = problem;
  rebased.sequences.target = L::get_table_address(problem.sequences.target, base);
  rebased.sequences.query = L::get_table_address(problem.sequences.query, base - query_shift);
  if (staged_end > 0) {
    run_steps(stage_bases<W>(rebased.sequences, staged_end, staging));
  } else {
    rebased.sequences.target = W::force_into_register(rebased.sequences.target);
    rebased.sequences.query = W::force_into_register(rebased.sequences.query);
    run_steps(rebased);
  }
  if (reaches_limit(
          penalties, history,
          tile.may_terminate() ? diagonals.last : pack_diagonals([&](int diagonal) WT_LAMBDA {
            return max_offset + get_shift(diagonal);
          }))) {
    return false;
  }
  with_cell_type(pair, [&]<class Cell>(Cell) WT_LAMBDA {
    Packed16Writer<W, N, Cell> rows(tile.to, tile.exact, k, base);
    history.save(rows);
  });
  return true;
}

}  // namespace wavetile::wavefront
