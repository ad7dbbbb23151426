#pragma once

#include <cstdint>

#include "dp/gpu/short_pair.hpp"
#include "gpu/launch.hpp"

namespace wavetile::gpu {

/// Each thread takes every so many pairs, and finishes or defers them.
template <class W, class F>
WT_INLINE void run_short_pair_agent(const ShortPairLaunch& launch) {
  constexpr int kWarps = plan::ShortPairPass::kBlockWarps;
  const BatchKernelArguments& batch = launch.batch;
  const plan::ShortPairPass& pass = launch.pass;
  const int warp = (W::get_block() * kWarps) + W::get_warp();
  std::uint32_t* words = launch.workspace + (std::int64_t{warp} * pass.get_warp_word_count());
  std::uint32_t* ops = words + pass.get_table_word_count() + (W::get_lane() * pass.max_op_count);
  WT_NO_UNROLL
  for (int pair = (warp * kWarpSize) + W::get_lane(); pair < launch.pair_count;
       pair += launch.grid.blocks * kWarps * kWarpSize) {
    const dp::AlignmentContext context{
        batch.parameters.costs,
        make_problem<WarpThreads<W>>(batch.parameters, batch.table, batch.pairs[pair]), nullptr};
    PairResult result =
        dp::align_short_pair<W, F>(context, pass.max_step_count, words + (4 * W::get_lane()),
                                   batch.parameters.trace ? ops : nullptr);
    if (!result.is(PairState::done)) {
      launch.deferred_pairs[W::atomic_add(&launch.counters->deferred_count, 1)] = pair;
      continue;
    }
    result.first_op =
        result.op_count > 0 ? W::atomic_add(&launch.counters->ops, result.op_count) : 0;
    WT_NO_UNROLL
    for (int index = 0; index < result.op_count; ++index) {
      launch.ops[result.first_op + index] = ops[index];
    }
    launch.results[pair] = result;
  }
}

}  // namespace wavetile::gpu
