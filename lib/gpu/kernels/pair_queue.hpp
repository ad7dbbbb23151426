#pragma once

#include <cstdint>

#include "gpu/launch.hpp"
#include "wavefront/gpu/penalty_variants.hpp"

// What the kernels' agents share. An agent is a kernel's body; its `shared` is the block's shared
// memory.

namespace wavetile::gpu {

template <class PenaltySource>
WT_INLINE int* get_block_scratch(const Grid& grid, int* shared, std::uint32_t* global, int block) {
  if (wavefront::kSharedScratch<PenaltySource> || grid.shared) {
    return shared;
  }
  return reinterpret_cast<int*>(global) + (std::int64_t{block} * grid.scratch_words);
}

template <class W>
WT_INLINE int claim_range(int* counter, int count) {
  return W::shuffle(W::get_lane() == 0 ? W::atomic_add(counter, count) : 0, 0);
}

/// Calls `visit` with each index below `pass.pair_count` that this warp claims from `*next`.
template <class W, class Visit>
WT_INLINE void for_each_queued_pair(const PrePass& pass, int* next, const Visit& visit) {
  while (true) {
    const int first = claim_range<W>(next, pass.pairs_per_claim);
    if (first >= pass.pair_count) {
      return;
    }
    const int last = min(first + pass.pairs_per_claim, pass.pair_count);
    for (int index = first; index < last; ++index) {
      visit(index);
    }
  }
}

template <class W>
WT_INLINE void write_result(const PrePass& pass, int pair, PairResult result,
                            const std::uint32_t* ops) {
  if (result.op_count > 0) {
    result.first_op = claim_range<W>(&pass.counters->ops, result.op_count);
    WT_NO_UNROLL
    for (int i = W::get_lane(); i < result.op_count; i += kWarpSize) {
      pass.ops[result.first_op + i] = ops[i];
    }
  }
  if (W::get_lane() == 0) {
    pass.results[pair] = result;
  }
}

template <class W>
WT_INLINE void write_result_or_defer(const PrePass& pass, int pair, PairResult result,
                                     const std::uint32_t* ops) {
  if (result.is(PairState::done)) {
    write_result<W>(pass, pair, result, ops);
  } else if (W::get_lane() == 0) {
    pass.deferred_pairs[W::atomic_add(&pass.counters->deferred_count, 1)] = pair;
  }
  W::sync_warp();  // The next pair reuses the memory.
}

}  // namespace wavetile::gpu
