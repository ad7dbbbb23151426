#pragma once

#include <cstdint>

#include "bounds/anchor_search.hpp"
#include "support/tuning.hpp"
#include "wavefront/range_policies.hpp"
#include "wavefront/static_band.hpp"

namespace wavetile::wavefront {

/// Sets `state` to a single cell, stored in `words`: the end of a gap from `stall` to diagonal k.
/// Returns false if that cannot give a penalty under `limit`.
template <class L>
WT_INLINE bool restart_band_after_gap(const WavefrontPenalties& penalties, const Geometry& pair,
                                      AdaptiveBandPolicy::Stall stall, int k, int limit,
                                      std::uint32_t* words, ForwardState& state) {
  const int diagonal_shift = k - stall.furthest_point.k;
  const std::int64_t score =
      stall.score + get_length_difference_cost(penalties, negate(diagonal_shift), 0, 0);
  const int offset = stall.furthest_point.offset + (kBitsPerBase * max(diagonal_shift, 0));
  if (stall.score == 0 || diagonal_shift == 0 || score >= min(limit, state.best.get_penalty()) ||
      !pair.get_diagonals().contains(k) || offset > pair.get_last_offset(k)) {
    return false;
  }
  state.score = static_cast<int>(score);
  state.wavefronts = {words, DiagonalRange{k, k + 1}.align_outward()};
  L::sync();
  with_cell_type(pair, [&]<class Cell>(Cell) WT_LAMBDA {
    Cell* cells = state.wavefronts.get_cell<Cell>(0, state.wavefronts.range.lo);
    WT_NO_UNROLL
    for (int i = L::get_thread_index(); i < penalties.rows * kDiagonalAlignment; i += L::kThreads) {
      const bool is_start_cell =
          cells + i == state.wavefronts.get_cell<Cell>(penalties.m_depth - 1, k);
      cells[i] = is_start_cell ? static_cast<Cell>(offset) : get_stored_null<Cell>();
    }
  });
  L::sync();
  return true;
}

/// A bound that is left to the DP's probe.
inline constexpr int kDeferredBound = -1;

/// Whether the penalty so far shows that the pair costs over `max_rate` per base of both sequences.
template <class L>
WT_INLINE bool exceeds_rate(const WavefrontPenalties& penalties, const Geometry& pair,
                            const ForwardState& state, float max_rate) {
  if (state.score == 0) {
    return false;
  }
  const FurthestReachingPoint point = find_furthest_point<L>(penalties, pair, state.wavefronts);
  const int base_count = (tuning::kProbeRateMargin * max(point.offset - point.k, 0)) +
                         ((pair.n + pair.m) / tuning::kProbeAllowanceDivisor);
  return static_cast<float>(state.score) >
         max_rate * static_cast<float>(min(base_count, pair.n + pair.m));
}

struct BandBound {
  int penalty;
  std::int64_t anchor_gap_penalty;  ///< The part of `penalty` due to gaps to anchors.
};

/// The penalty of the best end that a band finds from `state`. kNoBound if the band times out in a
/// stall or exceeds `limit` first.
template <class Tiles>
WT_INLINE BandBound run_adaptive_band(const AlignmentContext<Tiles>& context, ForwardState state,
                                      int limit, bool start_wide, bool use_anchors,
                                      float max_rate) {
  using L = typename Tiles::Lanes;
  constexpr ScratchShape kShape = Tiles::kShape;
  const WavefrontPenalties& penalties = context.penalties;
  const Geometry& pair = context.problem.pair;
  auto* words = reinterpret_cast<std::uint32_t*>(context.scratch +
                                                 kShape.get_probe_wavefront_start(penalties));
  const AdaptiveBandPolicy initial_policy(pair, kProbeWidth, kShape.probe_width, 1);
  AdaptiveBandPolicy policy = initial_policy;
  if (start_wide) {
    policy.widen();
  }

  const int anchor_search_delay = tuning::kAnchorSearchDelayEdits * penalties.get_min_edit_cost();
  int next_search_score = 0;  // Nonzero after a search in the current stall.
  std::int64_t anchor_gap_penalty = 0;
  bool has_restarted_on_end_diagonal = false;
  WT_NO_UNROLL
  while (true) {
    if (max_rate > 0 && exceeds_rate<L>(penalties, pair, state, max_rate)) {
      return {kDeferredBound, INT64_MIN};
    }
    CheckpointStore checkpoint_store =
        CheckpointStore::make_in_place(words, penalties.rows * kShape.probe_width);
    SingleWarpGroup<L> single_warp;
    // A single tile has no halo, so its levels can be longer.
    const StopReason stop = run_forward_pass(
        context, single_warp, {2 * penalties.scores_per_level, 2 * penalties.scores_per_level},
        policy, checkpoint_store, min(limit, state.score + (anchor_search_delay / 2)), state);
    const bool ended = stop != StopReason::paused || state.score > limit;
    AdaptiveBandPolicy::Stall stall =
        ended ? policy.get_longest_stall() : policy.get_current_stall();
    int k = stall.furthest_point.k;
    if (ended) {
      // The likeliest cause of a permanent stall is the indel that makes the lengths differ.
      if (has_restarted_on_end_diagonal) {
        return {state.best.get_penalty(), anchor_gap_penalty};
      }
      has_restarted_on_end_diagonal = true;
      k = max(pair.get_end_diagonals().lo, min(k, pair.get_end_diagonals().hi - 1));
    } else if (!use_anchors || stall.score == 0 ||
               state.score < max(stall.score + anchor_search_delay, next_search_score)) {
      continue;
    } else {
      const int stall_duration = state.score - stall.score;
      if (next_search_score > stall.score + anchor_search_delay) {
        stall = {state.score, find_furthest_point<L>(penalties, pair, state.wavefronts)};
      }
      next_search_score = state.score + min(stall_duration / 2,
                                            tuning::kMaxAnchorSearchBackoff * anchor_search_delay);
      if (const int j = stall.furthest_point.offset / kBitsPerBase;
          stall.furthest_point.offset >= 0) {
        k = find_anchor<L>(context.problem, j - stall.furthest_point.k, j);
      } else {
        k = stall.furthest_point.k;
      }
      if (DiagonalRange{k - kProbeWidth, k + kProbeWidth}.contains(stall.furthest_point.k)) {
        continue;
      }
    }
    if (restart_band_after_gap<L>(penalties, pair, stall, k, limit, words, state)) {
      anchor_gap_penalty += ended ? 0 : state.score - stall.score;
      policy = initial_policy;
      policy.widen();
      next_search_score = 0;
    } else if (ended) {
      return {state.best.get_penalty(), anchor_gap_penalty};
    }
  }
}

/// An upper bound on the penalty, or kNoBound. A repeat can give a false anchor far away, so if
/// gaps to anchors are a large part of the bound, the band also runs without anchors.
/// If `max_rate` is positive, gives kDeferredBound once the penalty per base looks higher.
template <class Tiles>
WT_INLINE int find_upper_bound(const AlignmentContext<Tiles>& context, const ForwardState& state,
                               int limit, bool start_wide, float max_rate = 0) {
  int best = kNoBound;
  WT_NO_UNROLL
  for (bool use_anchors = true;; use_anchors = false) {
    const BandBound bound =
        run_adaptive_band(context, state, min(limit, best), start_wide, use_anchors, max_rate);
    best = min(best, bound.penalty);
    if (bound.anchor_gap_penalty <=
        (best == kNoBound ? 0 : best / tuning::kTrustedAnchorGapDivisor)) {
      return best;
    }
  }
}

/// The address at which `probe` writes the CIGAR of a pair that it finishes.
template <class Tiles>
WT_INLINE std::uint32_t* get_probe_ops(const AlignmentContext<Tiles>& context) {
  constexpr ScratchShape kShape = Tiles::kShape;
  return reinterpret_cast<std::uint32_t*>(context.scratch +
                                          kShape.get_export_start(context.penalties));
}

/// Aligns the pair in the static band if that is provably optimal, as for most short reads.
/// Otherwise returns an upper bound on its penalty, or defers it if it costs over `max_rate` per
/// base of both sequences.
template <class Tiles>
WT_INLINE PairResult probe(const AlignmentContext<Tiles>& context, const Parameters& parameters,
                           float max_rate) {
  using L = typename Tiles::Lanes;
  const WavefrontPenalties& penalties = context.penalties;
  const Geometry& pair = context.problem.pair;
  std::uint32_t* ops = get_probe_ops(context);
  if (L::kCount < kProbeWidth && pair.n < tuning::kHalfBandMaxBases) {
    const int lo = (pair.get_final_diagonal() / 2) - (kProbeWidth / 4);
    StaticBandAligner<L> half_band(penalties, context.problem, context.scratch,
                                   {lo, lo + (kProbeWidth / 2)},
                                   get_static_band_score_count(penalties));
    if (half_band.run()) {
      return half_band.get_result(parameters.trace, ops);
    }
  }

  StaticBandAligner<L> full_band(penalties, context.problem, context.scratch, get_static_band(pair),
                                 get_static_band_score_count(penalties));
  if (full_band.run()) {
    return full_band.get_result(parameters.trace, ops);
  }
  const ForwardState state = full_band.export_state(ops);
  const int limit = get_max_penalty(parameters, parameters.penalties, pair);
  const int bound = find_upper_bound(context, state, limit, false, max_rate);
  return make_pair_result(bound == kDeferredBound ? PairState::deferred : PairState::bounded,
                          bound);
}

}  // namespace wavetile::wavefront
