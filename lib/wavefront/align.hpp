#pragma once

#include <cstdint>

#include "support/tuning.hpp"
#include "wavefront/fast_path.hpp"
#include "wavefront/probe.hpp"
#include "wavefront/traceback.hpp"

namespace wavetile::wavefront {

/// Lowers the ceiling by repeating the banded probe from the current wavefront. The first probe
/// overestimates the penalty if an indel is wider than its band; one that starts after the exact
/// wavefront has crossed that indel does not.
class UpperBoundRefiner {
 public:
  explicit WT_INLINE UpperBoundRefiner(int ceiling)
      : next_refinement_score_(
            ceiling < tuning::kMinRefinableBound ? kMaxScore : tuning::kMinRefinementInterval) {}

  [[nodiscard]] WT_INLINE int get_next_refinement_score() const { return next_refinement_score_; }

  /// Returns the new ceiling. The first warp of `group` computes it.
  template <class Tiles, class Group>
  WT_INLINE int refine_upper_bound(const AlignmentContext<Tiles>& context, Group& group,
                                   const ForwardState& state, int ceiling) {
    std::int64_t packed_result = INT64_MAX;
    if (group.get_warp_rank() == 0) {
      const auto score = static_cast<float>(state.score);
      const float expected = estimate_penalty<typename Tiles::Lanes>(
          context.penalties, context.problem.pair, state.wavefronts, state.score);

      float next = min(tuning::kRefinementStartFraction * expected, 2 * score);
      if (next <= score) {
        next = score + (score / 16);
        if (expected < tuning::kRefinementGainFraction * static_cast<float>(ceiling)) {
          ceiling = min(ceiling, find_upper_bound(context, state, ceiling, true));
          next = max(next, score + ((expected - score) / 4));
        }
      }
      next = min(max(next, score + tuning::kMinRefinementInterval), static_cast<float>(kMaxScore));
      packed_result = (std::int64_t{ceiling} << 32) | static_cast<int>(next);
    }
    packed_result = group.reduce_min(packed_result);
    next_refinement_score_ = static_cast<int>(packed_result & INT32_MAX);
    return static_cast<int>(packed_result >> 32);
  }

 private:
  int next_refinement_score_;
};

/// A worker's output memory for one pair.
struct Workspace {
  std::uint32_t* store;
  std::uint32_t* ops;  ///< Has capacity for `get_max_op_count` at the ceiling.
};

/// Selects the exact or the band policy at run time, so that the forward pass and traceback are
/// instantiated once.
template <class Exact>
class RangePolicySelector {
 public:
  WT_INLINE RangePolicySelector(const Parameters& parameters, const Geometry& pair, int ceiling)
      : is_banded_(parameters.band_width > 0),
        exact_(ceiling),
        band_(pair, parameters.band_width, parameters.band_width, parameters.period) {}

  [[nodiscard]] WT_INLINE bool is_banded() const { return is_banded_; }
  WT_INLINE Exact& get_exact_policy() { return exact_; }
  WT_INLINE AdaptiveBandPolicy& get_band_policy() { return band_; }

  template <class Tiles>
  WT_INLINE DiagonalRange select_diagonal_range(const AlignmentContext<Tiles>& context,
                                                const ForwardState& state, int score_count) {
    return is_banded_ ? band_.select_diagonal_range(context, state, score_count)
                      : exact_.select_diagonal_range(context, state, score_count);
  }
  [[nodiscard]] WT_INLINE DiagonalRange get_termination_range(const Geometry& pair,
                                                              DiagonalRange window) const {
    return is_banded_ ? AdaptiveBandPolicy::get_termination_range(pair, window)
                      : BoundedRangePolicy::get_termination_range(pair, window);
  }

 private:
  bool is_banded_;
  Exact exact_;
  AdaptiveBandPolicy band_;
};

/// Aligns one pair if its penalty is at most `ceiling`. All of `group` runs the forward pass; only
/// its first warp traces back and has a valid result. Adds the cells under the ceiling to `cells`.
template <class Tiles, class Group>
WT_INLINE PairResult align(const AlignmentContext<Tiles>& context, Group& group,
                           const Parameters& parameters, int ceiling, const StoreLayout& layout,
                           Workspace workspace, std::int64_t& cells) {
  const Geometry& pair = context.problem.pair;
  const LevelSchedule schedule{context.penalties.scores_per_level, parameters.period};
  RangePolicySelector<SeedHeuristicRangePolicy> policy(parameters, pair, ceiling);
  CheckpointStore checkpoint_store(workspace.store, layout.checkpoints, layout.spacing,
                                   layout.double_buffer_word_count);
  const SeedDensity density = select_seed_density(parameters, parameters.penalties, pair, ceiling);
  if (const int words = get_seed_word_count(pair, density);
      words > 0 && words <= layout.seed_word_count) {
    policy.get_exact_policy().set_heuristic(build_seed_heuristic<typename Tiles::Lanes>(
        context.problem, group, density, workspace.store + layout.segment.end));
  }
  UpperBoundRefiner refiner(policy.is_banded() ? 0 : ceiling);
  ForwardState state;
  StopReason stop = StopReason::paused;
  FastPathBackoff<Tiles> fast_path(parameters, context.problem, ceiling);
  while (true) {
    const auto run_fast_path = [&](auto& selected_policy) WT_LAMBDA {
      return fast_path.run_levels(context, group, selected_policy, checkpoint_store,
                                  min(ceiling, refiner.get_next_refinement_score()), state);
    };
    const int last_score = policy.is_banded() ? run_fast_path(policy.get_band_policy())
                                              : run_fast_path(policy.get_exact_policy());
    stop = run_forward_pass(context, group, schedule, policy, checkpoint_store, last_score, state);
    if (stop != StopReason::paused || state.score > ceiling) {
      break;
    }
    if (state.score > refiner.get_next_refinement_score()) {
      policy.get_exact_policy().lower_ceiling(refiner.refine_upper_bound(
          context, group, state, policy.get_exact_policy().get_ceiling()));
    }
  }
  cells += policy.is_banded() ? std::int64_t{state.wavefronts.range.width()} * state.score
                              : policy.get_exact_policy().get_cell_count();

  const AlignmentEnd end = state.best;
  if (stop == StopReason::store_full) {
    return make_pair_result(PairState::store_full);
  }
  if (stop == StopReason::paused || end.get_penalty() > ceiling) {
    return make_pair_result(PairState::over_ceiling);
  }
  if (!parameters.trace || group.get_warp_rank() != 0) {
    return make_pair_result(PairState::done, end.get_penalty());
  }
  const SegmentProvider<Tiles, RangePolicySelector<DependencyConePolicy>> segment_provider(
      workspace.store, layout, schedule, {parameters, pair, end.get_penalty()});
  return trace_back<typename Tiles::Lanes>(
      context.penalties, pair, end, workspace.ops, [&](auto& traceback) WT_LAMBDA {
        return trace_back_next_segment(context, segment_provider, schedule, policy.is_banded(),
                                       traceback);
      });
}

}  // namespace wavetile::wavefront
