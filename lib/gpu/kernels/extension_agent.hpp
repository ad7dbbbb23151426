#pragma once

#include <cstdint>

#include "dp/extension.hpp"
#include "dp/gpu/extension_tiles.hpp"
#include "gpu/kernels/pair_queue.hpp"

namespace wavetile::gpu {

/// Each block is one warp, and claims one pair at a time.
template <class W, class F>
WT_INLINE void run_extension_agent(const ExtensionLaunch& launch, int* shared) {
  const BatchKernelArguments& batch = launch.batch;
  std::uint32_t* words = launch.workspace + (W::get_block() * launch.block_word_count);
  for (int pair = claim_range<W>(launch.next_pair, 1); pair < launch.pair_count;
       pair = claim_range<W>(launch.next_pair, 1)) {
    if (W::any(launch.ends[pair].is_found())) {
      continue;
    }
    const dp::AlignmentContext context{
        launch.extension.costs,
        make_problem<WarpThreads<W>>(batch.parameters, batch.table, batch.pairs[pair]), shared};
    const ExtensionEnd end = dp::find_extension_end<dp::WarpExtensionTiles<W, F>>(
        context, launch.extension, words, launch.width);
    if (W::get_lane() == 0) {
      launch.ends[pair] = end;
    }
  }
}

}  // namespace wavetile::gpu
