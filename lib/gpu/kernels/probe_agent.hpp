#pragma once

#include <cstdint>

#include "gpu/kernels/pair_queue.hpp"
#include "wavefront/gpu/warp_tiles.hpp"
#include "wavefront/probe.hpp"

namespace wavetile::gpu {

template <class W, class PenaltySource>
WT_INLINE void run_probe_agent(const ProbeLaunch& launch, int* shared) {
  const BatchKernelArguments& batch = launch.batch;
  int* scratch =
      get_block_scratch<PenaltySource>(launch.grid, shared, launch.scratch, W::get_block());
  for_each_queued_pair<W>(launch, &launch.counters->next_probe_pair, [&](int index) WT_LAMBDA {
    const int pair = launch.deferred_pairs != nullptr ? launch.deferred_pairs[index] : index;
    const wavefront::AlignmentContext<wavefront::WarpTiles<W, PenaltySource>> context{
        PenaltySource::get_penalties(batch.parameters.penalties),
        make_problem<wavefront::WarpLanes<W>>(batch.parameters, batch.table, batch.pairs[pair]),
        scratch};
    const PairResult result =
        batch.parameters.requires_dp(batch.pairs[pair])
            ? make_pair_result(PairState::deferred)
            : wavefront::probe(context, batch.parameters, batch.parameters.get_max_probe_rate());
    write_result<W>(launch, pair, result, wavefront::get_probe_ops(context));
    if (result.is(PairState::deferred) && W::get_lane() == 0) {
      W::atomic_add(&launch.counters->dp_probe_count, 1);
    }
  });
}

}  // namespace wavetile::gpu
