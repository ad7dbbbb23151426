#pragma once

#include <cstdint>

#include "gpu/kernels/pair_queue.hpp"
#include "wavefront/gpu/full_level_tiles.hpp"
#include "wavefront/quick_pass.hpp"

namespace wavetile::gpu {

template <class W, class PenaltySource>
WT_INLINE void run_quick_agent(const QuickLaunch& launch, int* shared) {
  using L = wavefront::WarpLanes<W, true>;
  using Tiles = wavefront::FullLevelTiles<L, PenaltySource, L::kTileWidth / kWarpSize>;
  const BatchKernelArguments& batch = launch.batch;
  const wavefront::WavefrontPenalties penalties =
      wavefront::add_full_level_rows(PenaltySource::get_penalties(batch.parameters.penalties));
  std::uint32_t* store = launch.workspace + (std::int64_t{W::get_block()} * launch.layout.words);

  std::int64_t cells = 0;
  for_each_queued_pair<W>(launch, &launch.counters->next_pre_pass_pair, [&](int pair) WT_LAMBDA {
    const PackedPair packed = batch.pairs[pair];
    Problem problem = make_problem<L>(batch.parameters, batch.table, packed);
    PairResult result = make_pair_result(PairState::over_ceiling);
    // There are no free ends, and usually one plane; making those constants removes code.
    problem.pair.free_ends = {};
    problem.sequences.query = W::prevent_rematerialization(problem.sequences.query);
    problem.sequences.target = W::prevent_rematerialization(problem.sequences.target);
    const auto align = [&](const Problem& specialized) WT_LAMBDA {
      return wavefront::align_in_quick_pass(
          wavefront::AlignmentContext<Tiles>{penalties, specialized, shared},
          batch.parameters.trace, launch.limit, launch.layout, store, cells);
    };
    if (wavefront::is_quick_pass_eligible(packed) && !batch.parameters.requires_dp(packed)) {
      result = packed.planes == 1 ? align(assume_acgt(problem)) : align(problem);
    }
    write_result_or_defer<W>(launch, pair, result, store + launch.layout.ops);
  });
  if (W::get_lane() == 0) {
    W::atomic_add(&launch.counters->cells, cells);
  }
}

}  // namespace wavetile::gpu
