#pragma once

#include <cstdint>

#include "support/tuning.hpp"
#include "wavefront/full_level.hpp"
#include "wavefront/quick_pass_layout.hpp"
#include "wavefront/range_policies.hpp"

// The quick pass aligns a pair of low penalty in one kernel, with no plan. Its penalties come from
// `add_full_level_rows`, and its tiles write full levels.

namespace wavetile::wavefront {

/// An upper bound on the penalty, from a narrow band that continues from `state` and stores its
/// level in `words`. kNoBound if the band exceeds `limit` first.
template <class Tiles>
WT_INLINE int find_quick_upper_bound(const AlignmentContext<Tiles>& exact, ForwardState state,
                                     int limit, std::uint32_t* words) {
  const AlignmentContext<typename Tiles::BandTiles> context{exact.penalties, exact.problem,
                                                            exact.scratch};
  AdaptiveBandPolicy policy(context.problem.pair, kProbeWidth, kProbeWidth, 1);
  CheckpointStore checkpoint_store =
      CheckpointStore::make_in_place(words, context.penalties.rows * kProbeWidth);
  SingleWarpGroup<typename Tiles::Lanes> single_warp;
  run_forward_pass(context, single_warp,
                   {context.penalties.scores_per_level, context.penalties.scores_per_level}, policy,
                   checkpoint_store, limit, state);
  return state.best.get_penalty();
}

/// Aligns the pair, or returns `over_ceiling` once its estimated penalty exceeds `limit`. Pruning
/// starts at half the penalty, so the exact wavefront gets that far before a band bounds the rest.
template <class Tiles>
WT_INLINE PairResult align_in_quick_pass(const AlignmentContext<Tiles>& context, bool trace,
                                         int limit, const QuickLayout& layout, std::uint32_t* store,
                                         std::int64_t& cells) {
  using L = typename Tiles::Lanes;
  // An estimate made at this score may be twice the penalty.
  const auto estimate_margin_score = static_cast<float>(
      tuning::kQuickPassEstimateEdits * max(2, context.penalties.get_min_edit_cost()));
  const int scores_per_level = context.penalties.scores_per_level;
  BoundedRangePolicy policy(limit);
  CheckpointStore checkpoint_store(store, layout.levels, 1, 0);
  SingleWarpGroup<L> single_warp;
  ForwardState state;
  int next_check_score = 0;
  StopReason stop = StopReason::paused;
  while ((stop = run_forward_pass(context, single_warp, {scores_per_level, scores_per_level},
                                  policy, checkpoint_store, next_check_score, state)) ==
         StopReason::paused) {
    const auto score = static_cast<float>(state.score);
    const float expected =
        estimate_penalty<L>(context.penalties, context.problem.pair, state.wavefronts, state.score);
    if (expected * score > static_cast<float>(limit) * (score + estimate_margin_score)) {
      return make_pair_result(PairState::over_ceiling);
    }
    next_check_score =
        min((static_cast<int>(expected) + scores_per_level) / 2, (4 * state.score) - 1);
    if (next_check_score < state.score) {
      const int bound = find_quick_upper_bound(context, state, limit, store + layout.levels.end);
      if (bound > limit) {
        return make_pair_result(PairState::over_ceiling);
      }
      policy.lower_ceiling(bound);
      next_check_score = kMaxScore;
    }
  }
  const AlignmentEnd end = state.best;
  if (stop == StopReason::store_full || end.get_penalty() > policy.get_ceiling()) {
    return make_pair_result(PairState::over_ceiling);
  }
  cells += is_counted_in_cells(context.penalties, end.get_penalty()) ? policy.get_cell_count() : 0;
  if (!trace) {
    return make_pair_result(PairState::done, end.get_penalty());
  }
  return trace_back<L>(context.penalties, context.problem.pair, end, store + layout.ops,
                       [&](auto& traceback) WT_LAMBDA {
                         const int level = traceback.cursor.score / scores_per_level;
                         const FullLevel<L, std::uint16_t> table{
                             context.penalties, checkpoint_store.get_checkpoint<L>(level),
                             level * scores_per_level};
                         trace_back_cells(context.penalties, table, table.first_score,
                                          traceback.cursor, traceback.cigar);
                         return true;
                       });
}

}  // namespace wavetile::wavefront
