#pragma once

#include <cstdint>
#include <span>

#include "io/pairs/input_chunk.hpp"
#include "wavetile/aligner.hpp"

namespace wavetile::cli {

/// The most input between reading and writing, and so the largest GPU batch. Reading further ahead
/// while the GPU starts saves less time than the page faults cost.
inline constexpr std::int64_t kMaxBytesInFlight = std::int64_t{1} << 29;
inline constexpr std::int64_t kMaxPairsInFlight = std::int64_t{1} << 21;
/// The memory of a parsed pair other than its bases: views, labels, descriptors and its result.
inline constexpr std::int64_t kBytesPerPair = 128;
/// Buffers that a long pair has grown beyond this are freed instead of reused.
inline constexpr std::int64_t kMaxReusedBytes = 8 * io::kChunkBytes;
/// How far reading may run ahead of the oldest unsubmitted chunk. A long pair of a .seq file spans
/// many chunks in which no pair starts; `kMaxBytesInFlight` bounds the memory.
inline constexpr int kMaxUnsubmittedChunks = 1024;
/// How far formatting may run ahead of a slow output.
inline constexpr int kUnwrittenChunksPerThread = 4;

inline std::int64_t count_bases(std::span<const Pair> pairs) {
  std::int64_t base_count = 0;
  for (const Pair& pair : pairs) {
    base_count += std::ssize(pair.query) + std::ssize(pair.target);
  }
  return base_count;
}

}  // namespace wavetile::cli
