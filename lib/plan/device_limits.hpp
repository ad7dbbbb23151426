#pragma once

#include <cstdint>
#include <functional>
#include <string>

#include "plan/parameters.hpp"

namespace wavetile::plan {

/// The driver reserves up to this much shared memory per block.
inline constexpr int kReservedSharedBytes = 1 << 10;

/// The kernel families whose grid depends on their occupancy.
enum class Kernel : std::uint8_t { quick, probe, dp_probe, align, dp_align };

/// The size of a launch's blocks, and whether their scratch is in shared memory.
struct BlockShape {
  int warps;
  int scratch_words;
  bool shared;
  int resident = 0;  ///< Blocks that the device runs concurrently.
};

/// The blocks of that shape that one multiprocessor runs concurrently, for the instance of the
/// kernel that the parameters select. Thread-safe.
using OccupancyFunction = std::function<int(const Parameters&, Kernel, const BlockShape&)>;

/// The defaults describe the model device, which `Aligner::plan` uses if there is no GPU.
struct DeviceLimits {
  std::string name = "model device (an H100: 132 multiprocessors, 80 GB)";
  int compute_capability = 90;  ///< 10 times the major version, plus the minor.
  int multiprocessors = tuning::kReferenceMultiprocessors;
  int shared_per_multiprocessor = 228 << 10;
  int shared_per_block = 227 << 10;
  std::int64_t memory = 80'000'000'000;
  bool is_integrated = false;  ///< Whether its memory is the host's.
  bool has_watchdog = false;   ///< Whether the driver terminates a kernel after a few seconds.
  /// If empty, shared memory is the only limit, and is allocated as on an H100.
  OccupancyFunction get_occupancy{};
  /// The device's pending work, including these tasks, divided by the work of these tasks.
  double load = 1;
};

/// Returns `block` with `resident` set, from at most `max_warps` warps per multiprocessor.
BlockShape add_resident_count(const Parameters& parameters, const DeviceLimits& device,
                              Kernel kernel, BlockShape block, int max_warps);

/// Parameters with the cost model's rates scaled to the size and architecture of `device`.
Parameters make_parameters(const Model& model, const DeviceLimits& device);

}  // namespace wavetile::plan
