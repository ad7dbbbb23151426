#pragma once

#include <cstdint>

#include "dp/footprint.hpp"
#include "dp/range_selector.hpp"
#include "dp/traceback.hpp"

namespace wavetile::dp {

/// Aligns one pair if its penalty is at most `penalty_ceiling`. The whole group advances; its first
/// warp alone has the result. `ops` is null if no CIGAR is needed. Adds the cells of the selected
/// ranges to `cell_count`.
template <class Tiles, class Group>
WT_INLINE PairResult align(const AlignmentContext& context, Group& group, int penalty_ceiling,
                           const StoreLayout& layout, std::uint32_t* store, std::uint32_t* ops,
                           std::int64_t& cell_count) {
  using L = typename Tiles::Lanes;
  using F = typename Tiles::Format;
  const Geometry& pair = context.problem.pair;
  const int ceiling = get_cost_ceiling(context.costs, pair, penalty_ceiling);

  SeedHeuristic seeds;
  if (const int word_count =
          get_seed_word_count(context.costs, pair, context.problem.sequences.planes, ceiling);
      word_count > 0 && word_count <= layout.seed_word_count) {
    std::uint32_t* words = store + layout.segment.end;
    seeds = needs_limits(context.costs, pair, context.problem.sequences.planes)
                ? build_ambiguous_heuristic<L>(context.problem, group, words)
                : build_seed_heuristic<L>(context.problem, group, SeedDensity::dense, words);
  }
  RangeSelector<L, F> selector(context, ceiling, seeds);
  CheckpointStore checkpoints(store, layout.checkpoints, layout.spacing,
                              layout.double_buffer_word_count);
  Checkpoint previous{store, {}};
  AlignmentEnd best;
  WT_NO_UNROLL
  for (int antidiagonal = 0; antidiagonal < pair.n + pair.m + kLevelSteps;
       antidiagonal += kLevelSteps) {
    const DiagonalRange range = selector.select_range(context, previous, antidiagonal);
    if (range.empty() &&
        !selector.has_starts(max(pair.free_ends.query_start, pair.free_ends.target_start),
                             antidiagonal)) {
      break;
    }
    const Checkpoint next =
        checkpoints.allocate(range, get_checkpoint_word_count<F>(range.width()),
                             group.get_warp_rank() == 0 && L::get_thread_index() == 0);
    if (next.words == nullptr || L::is_cancelled()) {
      return make_pair_result(PairState::store_full);
    }
    compute_checkpoint<Tiles>(context, group, previous, next, antidiagonal);
    cell_count += antidiagonal > 0 ? std::int64_t{range.width()} * (kLevelSteps / 2) : 0;
    best.key = min(best.key,
                   find_best_end<L, F>(context, next, antidiagonal, pair.get_end_diagonals()).key);
    selector.lower_ceiling(best.get_penalty());
    previous = next;
  }
  if (best.get_penalty() > ceiling) {
    return make_pair_result(PairState::over_ceiling);
  }
  const PairResult result = make_pair_result(
      PairState::done,
      static_cast<int>(convert_to_penalty(context.costs, pair, best.get_penalty())));
  if (ops == nullptr) {
    return result;
  }
  group.reduce_min(INT64_MAX);  // Every warp has read the last checkpoint before one is recomputed.
  return trace_back<Tiles>(context, group, store, layout, get_band(context.costs, pair, ceiling),
                           best, result, ops);
}

}  // namespace wavetile::dp
