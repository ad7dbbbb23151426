#pragma once

#include <cstdint>

#include "dp/align.hpp"
#include "dp/gpu/warp_tiles.hpp"
#include "gpu/kernels/worker.hpp"

namespace wavetile::gpu {

template <class W, class F>
WT_INLINE void run_dp_align_agent(const DpAlignLaunch& launch, int* shared) {
  const BatchKernelArguments& batch = launch.batch;
  int* scratch = shared + (W::get_warp() * dp::kWarpLetterWordCount);
  run_worker<W>(launch, [&](WarpGroup<W>& group, const plan::LaunchEntry& entry, std::uint32_t* ops,
                            std::int64_t& cells) WT_LAMBDA {
    const dp::AlignmentContext context{
        batch.parameters.costs,
        make_problem<WarpThreads<W>>(batch.parameters, batch.table,
                                     batch.pairs[entry.device_pair_index]),
        scratch};
    return dp::align<dp::WarpTiles<W, F>>(context, group, entry.ceiling, launch.store,
                                          get_worker_store<W>(launch),
                                          batch.parameters.trace ? ops : nullptr, cells);
  });
}

}  // namespace wavetile::gpu
