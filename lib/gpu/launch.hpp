#pragma once

#include <cstdint>

#include "dp/extension_costs.hpp"
#include "model/pair_result.hpp"
#include "plan/planner.hpp"
#include "plan/short_pair_pass.hpp"
#include "support/checked_cast.hpp"
#include "wavefront/quick_pass_layout.hpp"

// The kernels' arguments.

namespace wavetile::gpu {

struct BatchKernelArguments {
  plan::Parameters parameters;
  const std::uint32_t* table;
  const PackedPair* pairs;
};

struct Grid {
  int blocks;
  int threads;
  int scratch_words;            ///< Of each block.
  bool shared;                  ///< Whether that scratch is shared memory.
  bool is_cooperative = false;  ///< Whether all blocks must be resident at once.

  [[nodiscard]] constexpr int get_shared_bytes() const {
    return shared ? scratch_words * static_cast<int>(sizeof(int)) : 0;
  }
};

inline Grid make_grid(const plan::BlockShape& block, std::int64_t blocks) {
  return {checked_cast<int>(blocks), block.warps * kWarpSize, block.scratch_words, block.shared};
}

/// Builds the sequence table (see WarpLanes) of `word_count` packed words, one per thread.
struct ExpandLaunch {
  Grid grid;
  const std::uint32_t* packed;  ///< `word_count + 1` words are read.
  std::uint32_t* table;
  std::int64_t word_count;
};

/// Zero before a batch's first kernel.
struct alignas(16) BatchCounters {
  int next_pre_pass_pair;  ///< The next unclaimed pair of the pass before the probe.
  int next_probe_pair;
  int next_dp_probe_pair;
  int dp_probe_count;  ///< Pairs that the wavefront's probe deferred.
  int deferred_count;  ///< Pairs that the pass before the probe deferred to it.
  int ops;             ///< Operations written by any pass.
  std::int64_t cells;
};

/// The arguments of a kernel that needs no plan, and has one warp per block.
struct PrePass {
  BatchKernelArguments batch;
  Grid grid;
  int pair_count;
  int pairs_per_claim;
  BatchCounters* counters;
  PairResult* results;
  std::uint32_t* ops;
  int* deferred_pairs;  ///< Their indices. Null if no pass precedes the probe.
};

struct QuickLaunch : PrePass {
  int limit;
  wavefront::QuickLayout layout;
  std::uint32_t* workspace;
};

struct ShortPairLaunch : PrePass {
  plan::ShortPairPass pass;
  std::uint32_t* workspace;
};

struct ProbeLaunch : PrePass {
  std::uint32_t* scratch;
};

struct DpProbeLaunch : PrePass {
  std::uint32_t* scratch;
  bool takes_all;  ///< Whether the wavefront's probe did not run.
};

/// Finds the ends of extensions, in a batch whose sequences are in the user's direction.
struct ExtensionLaunch {
  BatchKernelArguments batch;
  Grid grid;
  dp::ExtensionCosts extension;
  int pair_count;
  int width;  ///< The most diagonals of a search.
  std::int64_t block_word_count;
  int* next_pair;      ///< Zero at launch.
  ExtensionEnd* ends;  ///< Only those that are not yet found are searched for.
  std::uint32_t* workspace;
};

struct PlannedLaunch {
  BatchKernelArguments batch;
  Grid grid;
  int entry_count;
  int blocks_per_worker;  ///< If above 1, the launch is cooperative and each worker has one entry.
  StoreLayout store;
  plan::WorkspaceLayout layout;
  std::uint32_t* workspace;
};

struct AlignLaunch : PlannedLaunch {};
struct DpAlignLaunch : PlannedLaunch {};

}  // namespace wavetile::gpu
