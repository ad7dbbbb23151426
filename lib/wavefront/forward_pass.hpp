#pragma once

#include <cstdint>

#include "simd/warp_group.hpp"
#include "tiling/alignment_end.hpp"
#include "tiling/checkpoint_store.hpp"
#include "tiling/level_schedule.hpp"
#include "wavefront/scratch.hpp"
#include "wavefront/tile.hpp"

namespace wavetile::wavefront {

/// What one warp or CPU thread needs to align one pair.
template <class Tiles>
struct AlignmentContext {
  using Lanes = typename Tiles::Lanes;

  WavefrontPenalties penalties;
  Problem problem;
  int* scratch;
};

/// The state between two levels.
struct ForwardState {
  int score = 0;  ///< The next score to compute.
  WavefrontSet wavefronts = {};
  AlignmentEnd best;
};

enum class StopReason : std::uint8_t { finished, paused, store_full };

/// Computes this warp's share of the overlapping tiles of `level`. The outer tiles end where the
/// level's window does, so the cells do not depend on the tile width. A tile overhangs only a
/// window that is narrower than one tile and not a power of two.
template <class Tiles>
WT_INLINE AlignmentEnd advance_tiles(const WavefrontPenalties& penalties, const Problem& problem,
                                     const Tile& level, int warp_rank, int warp_count,
                                     int* scratch) {
  constexpr int kWidth = Tiles::Lanes::kTileWidth;
  const DiagonalRange range = level.window;
  const int halo = penalties.halo;
  const int pitch = kWidth - (2 * halo);
  AlignmentEnd best;
  WT_NO_UNROLL
  for (int index = warp_rank;; index += warp_count) {
    const int lo = range.lo + (index * pitch);
    if (index > 0 && lo + (2 * halo) >= range.hi) {
      return best;
    }
    Tile tile = level;
    tile.window = {lo, lo + kWidth};
    tile.exact = {index > 0 ? lo + halo : lo, tile.window.hi - halo};
    if (tile.window.hi >= range.hi) {
      // On a GPU, a narrower last tile costs more in instruction cache misses than it saves.
      const int width =
          index > 0 && Tiles::kWideWavefronts ? kWidth : Tiles::fit_width(range.hi - lo);
      tile.window =
          index > 0 ? DiagonalRange{range.hi - width, range.hi} : DiagonalRange{lo, lo + width};
      tile.exact.hi = range.hi;
    }
    tile.exact = tile.exact.intersect(level.exact);
    if (Tiles::kWideWavefronts && level.from.range.width() > kWidth) {
      // Prefetches this warp's next tile, in this level or the next.
      const bool more = lo + (warp_count * pitch) + (2 * halo) < range.hi;
      const int next = more ? lo + (warp_count * pitch) : range.lo + (warp_rank * pitch);
      prefetch<typename Tiles::Lanes>(penalties, problem.pair,
                                      more ? WavefrontSet{level.from} : WavefrontSet{level.to},
                                      {next, next + kWidth});
    }
    best.key = min(best.key, Tiles::advance(penalties, problem, tile, scratch).key);
  }
}

template <class Tiles>
// NOLINTNEXTLINE(performance-unnecessary-value-param): by value they stay in registers.
WT_NOINLINE AlignmentEnd advance_tiles_noinline(WavefrontPenalties runtime_penalties,
                                                Problem problem, Tile level, int warp_rank,
                                                int warp_count, int* scratch) {
  return advance_tiles<Tiles>(Tiles::PenaltySource::get_penalties(runtime_penalties), problem,
                              level, warp_rank, warp_count, scratch);
}

/// Computes one level over `to.range`.
template <class Tiles, class Group>
WT_INLINE void advance_level(const AlignmentContext<Tiles>& context, Group& group,
                             const WavefrontSet& to, int score_count,
                             DiagonalRange termination_range, ForwardState& state) {
  using L = typename Tiles::Lanes;
  const Tile level{state.wavefronts, to,          to.range,         to.range,
                   state.score,      score_count, termination_range};
  AlignmentEnd best;
  if constexpr (Tiles::kNoinlineLevels) {
    best = advance_tiles_noinline<Tiles>(context.penalties, context.problem, level,
                                         group.get_warp_rank(), group.get_warp_count(),
                                         context.scratch);
  } else {
    best = advance_tiles<Tiles>(context.penalties, context.problem, level, group.get_warp_rank(),
                                group.get_warp_count(), context.scratch);
  }
  const std::int64_t found = L::reduce_min(best.key < state.best.key ? best.key : INT64_MAX);
  state.best.key = min(state.best.key, group.reduce_min(found));
  state.wavefronts = to;
  state.score += score_count;
}

/// Computes the next level and returns `paused`, or returns `finished` if `policy` selects no
/// diagonals.
template <class Tiles, class Group, class RangePolicy>
WT_INLINE StopReason compute_next_level(const AlignmentContext<Tiles>& context, Group& group,
                                        LevelSchedule schedule, RangePolicy& policy,
                                        CheckpointStore& checkpoint_store, ForwardState& state) {
  using L = typename Tiles::Lanes;
  const int score_count = schedule.get_score_count_from(state.score);
  const DiagonalRange window = policy.select_diagonal_range(context, state, score_count);
  if (window.empty()) {
    return StopReason::finished;
  }
  const WavefrontSet to = checkpoint_store.allocate(
      window, get_wavefront_word_count(context.penalties, context.problem.pair, window.width()),
      group.get_warp_rank() == 0 && L::get_thread_index() == 0);
  if (to.words == nullptr || L::is_cancelled()) {
    return StopReason::store_full;
  }
  advance_level(context, group, to, score_count,
                policy.get_termination_range(context.problem.pair, window), state);
  return StopReason::paused;
}

/// Computes levels until the best end is final, `policy` selects no diagonals, or the score exceeds
/// `last_score`.
template <class Tiles, class Group, class RangePolicy>
WT_INLINE StopReason run_forward_pass(const AlignmentContext<Tiles>& context, Group& group,
                                      LevelSchedule schedule, RangePolicy& policy,
                                      CheckpointStore& checkpoint_store, int last_score,
                                      ForwardState& state) {
  while (state.best.get_penalty() >= state.score) {
    if (state.score > last_score) {
      return StopReason::paused;
    }
    if (const StopReason stop =
            compute_next_level(context, group, schedule, policy, checkpoint_store, state);
        stop != StopReason::paused) {
      return stop;
    }
  }
  return StopReason::finished;
}

}  // namespace wavetile::wavefront
