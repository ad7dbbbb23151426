#pragma once

#include <cstdint>

#include "dp/gpu/warp_tiles.hpp"
#include "dp/probe.hpp"
#include "gpu/kernels/pair_queue.hpp"

namespace wavetile::gpu {

/// Bounds each pair that the wavefront's probe deferred, or all if that did not run.
template <class W, class F>
WT_INLINE void run_dp_probe_agent(const DpProbeLaunch& launch, int* shared) {
  const BatchKernelArguments& batch = launch.batch;
  std::uint32_t* words = launch.scratch + (std::int64_t{W::get_block()} * dp::kProbeWordCount<F>);
  for_each_queued_pair<W>(launch, &launch.counters->next_dp_probe_pair, [&](int index) WT_LAMBDA {
    const int pair = launch.deferred_pairs != nullptr ? launch.deferred_pairs[index] : index;
    if (!launch.takes_all && !W::any(launch.results[pair].is(PairState::deferred))) {
      return;
    }
    const dp::AlignmentContext context{
        batch.parameters.costs,
        make_problem<WarpThreads<W>>(batch.parameters, batch.table, batch.pairs[pair]), shared};
    const int limit =
        get_max_penalty(batch.parameters, batch.parameters.penalties, context.problem.pair);
    const int bound = dp::probe<dp::WarpTiles<W, F>>(context, words, limit);
    write_result<W>(launch, pair, make_pair_result(PairState::bounded, bound), nullptr);
  });
}

}  // namespace wavetile::gpu
