#pragma once

#include <type_traits>

#include "support/tuning.hpp"
#include "wavefront/range_policies.hpp"

// A GPU's tiles have several variants for rare cases, which use every register. A loop that may
// call them spills its state to local memory, which evicts everything else from L1. So most levels
// of a long forward pass run in a function with only the usual variant: `Tiles::FastPathTiles`.

namespace wavetile::wavefront {

/// What a fast-path tile returns if the level needs the general tiles. No real end has this key.
WT_INLINE AlignmentEnd make_fallback_marker() { return {1}; }

template <class Group, class RangePolicy>
struct FastPathState {
  Group group;
  RangePolicy policy;
  CheckpointStore checkpoint_store;
  ForwardState state;
};

/// Advances a global alignment of ACGT past `last_score`, or up to a level that ends the forward
/// pass or needs the general tiles.
template <class Tiles, class Group, class RangePolicy>
// NOLINTNEXTLINE(performance-unnecessary-value-param): by value they stay in registers.
WT_NOINLINE FastPathState<Group, RangePolicy> run_fast_path_levels(
    WavefrontPenalties runtime_penalties, Problem problem, int* scratch, int last_score,
    Group group, RangePolicy policy, CheckpointStore checkpoint_store, ForwardState state) {
  problem.pair.free_ends = {};
  const AlignmentContext<Tiles> context{Tiles::PenaltySource::get_penalties(runtime_penalties),
                                        assume_acgt(problem), scratch};
  const int scores_per_level = context.penalties.scores_per_level;
  WT_NO_UNROLL
  while (state.score <= last_score) {
    RangePolicy next_policy = policy;
    CheckpointStore next_checkpoint_store = checkpoint_store;
    ForwardState next{state.score, state.wavefronts, {}};
    if (compute_next_level(context, group, {scores_per_level, scores_per_level}, next_policy,
                           next_checkpoint_store, next) != StopReason::paused ||
        next.best.key == make_fallback_marker().key) {
      break;
    }
    policy = next_policy;
    checkpoint_store = next_checkpoint_store;
    state = next;
  }
  return {group, policy, checkpoint_store, {state.score, state.wavefronts, {}}};
}

/// Alternates between the fast path and the general forward pass, with exponential backoff while
/// the fast path falls back early.
template <class Tiles>
class FastPathBackoff {
 public:
  /// A band's cells depend on its diagonal range, so no tile may be wider than that.
  WT_INLINE FastPathBackoff(const Parameters& parameters, const Problem& problem, int ceiling)
      : is_enabled_(!parameters.free_ends.has_any() &&
                    parameters.period == parameters.penalties.scores_per_level &&
                    problem.sequences.planes == 1 &&
                    ceiling >=
                        tuning::kMinFastPathExtensions * parameters.penalties.get_min_extend(kI) &&
                    (parameters.band_width == 0 ||
                     min(parameters.band_width, problem.pair.get_diagonals().width()) >=
                         Tiles::Lanes::kTileWidth)) {}

  /// Runs the fast path if it applies, and returns the score up to which the general pass then
  /// runs.
  template <class Group, class RangePolicy>
  WT_INLINE int run_levels(const AlignmentContext<Tiles>& context, Group& group,
                           RangePolicy& policy, CheckpointStore& checkpoint_store, int last_score,
                           ForwardState& state) {
    if constexpr (!std::is_void_v<typename Tiles::FastPathTiles>) {
      // The fast path handles neither start cells nor ends.
      if (is_enabled_ && state.best.key == AlignmentEnd{}.key) {
        if (const int start = state.score; start > 0) {
          const FastPathState<Group, RangePolicy> after =
              run_fast_path_levels<typename Tiles::FastPathTiles, Group>(
                  context.penalties, context.problem, context.scratch, last_score, group, policy,
                  checkpoint_store, state);
          group = after.group;
          policy = after.policy;
          checkpoint_store = after.checkpoint_store;
          state = after.state;
          const bool fell_back_early =
              state.score <= min(last_score, start + (tuning::kMinUsefulFastPathLevels *
                                                      context.penalties.scores_per_level));
          backoff_levels_ = fell_back_early
                                ? min((2 * backoff_levels_) + 1, tuning::kMaxFastPathBackoffLevels)
                                : 0;
        }
        return min(last_score,
                   state.score + (backoff_levels_ * context.penalties.scores_per_level));
      }
    }
    return last_score;
  }

 private:
  bool is_enabled_;
  int backoff_levels_ = 0;
};

}  // namespace wavetile::wavefront
