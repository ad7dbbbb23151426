#pragma once

#include <cstdint>

#include "simd/warp_group.hpp"
#include "simd/warp_threads.hpp"
#include "tiling/checkpoint_store.hpp"

// The memory layouts that the planner, the host code and the kernels share.

namespace wavetile::plan {

/// At the kernels' 128 registers per thread, this fills a multiprocessor's register file.
inline constexpr int kMaxWarps = 16;

/// The quick kernel has half the registers and twice the warps, which hide its latencies.
inline constexpr int kQuickWarps = 32;

/// An element is a 32-bit word of a launch's workspace. Each launch has fewer elements than this.
inline constexpr std::int64_t kElementBound = std::int64_t{1} << 31;
inline constexpr std::int64_t kElementBytes = sizeof(std::uint32_t);

/// One pair of an alignment launch.
struct alignas(16) LaunchEntry {
  int device_pair_index;
  int ceiling;
  int first_op;
};

struct alignas(16) LaunchCounters {
  int next;  ///< Entries claimed after each worker's first.
  std::int64_t cells;
};

template <class T>
inline constexpr int kElementsOf = sizeof(T) / kElementBytes;

/// Offsets, in elements, into a launch's workspace. The results come first, and are cleared before
/// the launch as one range.
struct WorkspaceLayout {
  int results;  ///< After the LaunchCounters.
  int ops;
  int barriers;
  int entries;  ///< Also the end of the cleared range.
  int workers;
  int worker_scratch;  ///< Within a worker's elements: its scratch, unless in shared memory.
  int per_worker;
  int total;
};

}  // namespace wavetile::plan
