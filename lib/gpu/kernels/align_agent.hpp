#pragma once

#include <cstdint>

#include "gpu/kernels/pair_queue.hpp"
#include "gpu/kernels/worker.hpp"
#include "wavefront/align.hpp"
#include "wavefront/gpu/warp_tiles.hpp"

namespace wavetile::gpu {

template <class W, class PenaltySource>
WT_INLINE void run_align_agent(const AlignLaunch& launch, int* shared) {
  using AlignmentContext = wavefront::AlignmentContext<wavefront::WarpTiles<W, PenaltySource>>;
  constexpr wavefront::ScratchShape kShape = wavefront::WarpTiles<W, PenaltySource>::kShape;
  const BatchKernelArguments& batch = launch.batch;
  wavefront::Parameters parameters = batch.parameters;
  const wavefront::WavefrontPenalties penalties = parameters.penalties =
      PenaltySource::get_penalties(parameters.penalties);
  std::uint32_t* store = get_worker_store<W>(launch);
  int* scratch =
      get_block_scratch<PenaltySource>(launch.grid, shared, store + launch.layout.worker_scratch,
                                       W::get_block() % launch.blocks_per_worker) +
      (W::get_warp() * kShape.get_tile_word_count(penalties));
  run_worker<W>(launch, [&](WarpGroup<W>& group, const plan::LaunchEntry& entry, std::uint32_t* ops,
                            std::int64_t& cells) WT_LAMBDA {
    const AlignmentContext context{
        penalties,
        make_problem<wavefront::WarpLanes<W>>(parameters, batch.table,
                                              batch.pairs[entry.device_pair_index]),
        scratch};
    return wavefront::align(context, group, parameters, entry.ceiling, launch.store, {store, ops},
                            cells);
  });
}

}  // namespace wavetile::gpu
