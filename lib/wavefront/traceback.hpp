#pragma once

#include <cstdint>

#include "wavefront/range_policies.hpp"
#include "wavefront/traceback_step.hpp"

namespace wavetile::wavefront {

/// The input and the outputs of consecutive levels, from level `first`.
struct CheckpointSegment {
  int first;
  WavefrontSet before;
  CheckpointStore checkpoint_store;
  bool overflowed = false;  ///< The store was too small to recompute them.

  template <class L>
  [[nodiscard]] WT_INLINE WavefrontSet get_wavefronts_after(int level) const {
    return level < first ? WavefrontSet{before} : checkpoint_store.get_checkpoint<L>(level - first);
  }
};

/// Provides the segments that traceback needs. If checkpoints are sparse, it recomputes a segment
/// from each.
template <class Tiles, class RangePolicy>
class SegmentProvider {
 public:
  WT_INLINE SegmentProvider(std::uint32_t* store, const StoreLayout& layout, LevelSchedule schedule,
                            const RangePolicy& policy)
      : store_(store), layout_(layout), schedule_(schedule), policy_(policy) {}

  /// The segment that ends with a cell of `level` on diagonal k.
  [[nodiscard]] WT_INLINE CheckpointSegment
  recompute_segment(const AlignmentContext<Tiles>& context, int level, int k) const {
    using L = typename Tiles::Lanes;
    const CheckpointStore checkpoints(store_, layout_.checkpoints, layout_.spacing, 0);
    if (layout_.spacing == 1) {
      return {0, {}, checkpoints};
    }
    const int index = level / layout_.spacing;
    CheckpointSegment segment{index * layout_.spacing,
                              index > 0 ? checkpoints.get_checkpoint<L>(index - 1) : WavefrontSet{},
                              {store_, layout_.segment, 1, 0}};
    ForwardState state{schedule_.get_first_score(segment.first), segment.before, {}};
    RangePolicy policy = policy_;
    policy.get_exact_policy().set_cone_apex(context.penalties, k, level - segment.first + 1);
    CheckpointStore checkpoint_store = segment.checkpoint_store;
    SingleWarpGroup<L> single_warp;
    L::sync();  // All reads of the table must end before tiles reuse its scratch.
    segment.overflowed =
        run_forward_pass(context, single_warp, schedule_, policy, checkpoint_store,
                         schedule_.get_first_score(level), state) == StopReason::store_full;
    return segment;
  }

 private:
  std::uint32_t* store_;
  StoreLayout layout_;
  LevelSchedule schedule_;
  RangePolicy policy_;
};

/// Traces back through one level, recomputing only the dependency cone of the cursor's cell. In a
/// band the cone is limited to the level's range, `allowed`, to reproduce the forward pass.
template <class L>
WT_INLINE void trace_back_level(const WavefrontPenalties& penalties, const Problem& problem,
                                int* scratch, const WavefrontSet& before, DiagonalRange allowed,
                                int first_score, TracebackState<L>& traceback) {
  const int width = max(kProbeWidth, min(get_cone_width(penalties), allowed.width()));
  // The cone's outermost diagonals are only read, so the table's margins can hold them.
  const int lo = max(allowed.lo, min(traceback.cursor.k - penalties.halo + 1, allowed.hi - width));
  WavefrontTable<L, false> table(penalties, scratch, {lo, lo + width}, penalties.scores_per_level,
                                 first_score);
  table.load(problem.pair, before, allowed);
  AlignmentEnd unused;
  WT_NO_UNROLL
  while (table.get_next_score() <= traceback.cursor.score) {
    table.compute_next_score(problem, false, unused);
  }
  trace_back_cells(penalties, table, first_score, traceback.cursor, traceback.cigar);
  traceback.cursor.score = L::make_uniform(traceback.cursor.score);
  traceback.cursor.k = L::make_uniform(traceback.cursor.k);
}

template <class L, class PenaltySource>
// NOLINTNEXTLINE(performance-unnecessary-value-param): by value they stay in registers.
WT_NOINLINE TracebackState<L> trace_back_segment(WavefrontPenalties runtime_penalties,
                                                 Problem problem, int* scratch,
                                                 CheckpointSegment segment, int period,
                                                 bool is_banded, TracebackState<L> traceback) {
  const WavefrontPenalties penalties = PenaltySource::get_penalties(runtime_penalties);
  const LevelSchedule schedule{penalties.scores_per_level, period};
  WT_NO_UNROLL
  for (int level = schedule.get_level(traceback.cursor.score);
       level >= segment.first && traceback.cursor.score >= 0; --level) {
    const int first_score = schedule.get_first_score(level);
    if (traceback.cursor.score < first_score) {
      continue;  // One step can skip levels.
    }
    if (L::kThreads > 1 && level - 2 >= segment.first) {
      prefetch<L>(
          penalties, problem.pair, segment.get_wavefronts_after<L>(level - 2),
          {traceback.cursor.k - (2 * penalties.halo), traceback.cursor.k + (2 * penalties.halo)});
    }
    trace_back_level(penalties, problem, scratch, segment.get_wavefronts_after<L>(level - 1),
                     is_banded ? segment.get_wavefronts_after<L>(level).range : get_all_diagonals(),
                     first_score, traceback);
  }
  return traceback;
}

/// Continues `traceback` through the segment that contains its cursor. Returns false if the store
/// is too small to recompute that segment.
template <class Tiles, class RangePolicy>
WT_INLINE bool trace_back_next_segment(const AlignmentContext<Tiles>& context,
                                       const SegmentProvider<Tiles, RangePolicy>& segment_provider,
                                       LevelSchedule schedule, bool is_banded,
                                       TracebackState<typename Tiles::Lanes>& traceback) {
  const CheckpointSegment segment = segment_provider.recompute_segment(
      context, schedule.get_level(traceback.cursor.score), traceback.cursor.k);
  if (segment.overflowed) {
    return false;
  }
  traceback = trace_back_segment<typename Tiles::Lanes, typename Tiles::PenaltySource>(
      context.penalties, context.problem, context.scratch, segment, schedule.period, is_banded,
      traceback);
  return true;
}

}  // namespace wavetile::wavefront
