#pragma once

#include <cstdint>
#include <memory>
#include <variant>

#include "gpu/launch.hpp"
#include "plan/planner.hpp"
#include "support/arena.hpp"

// The interface to a GPU, which CUDA and the tests' emulator implement. Every call may throw
// DeviceError.

namespace wavetile::gpu {

/// The arguments of any kernel. A new kernel adds its type here, a file in kernels/ that defines
/// `get_kernel` for it, and a `run_thread` in the emulator.
using KernelLaunch = std::variant<ExpandLaunch, QuickLaunch, ShortPairLaunch, ProbeLaunch,
                                  DpProbeLaunch, AlignLaunch, DpAlignLaunch, ExtensionLaunch>;

/// Runs its commands asynchronously and in order. Host memory must be pinned.
class Stream {
 public:
  virtual ~Stream() = default;

  virtual void upload(void* device, const void* host, std::int64_t bytes) = 0;
  virtual void download(void* host, const void* device, std::int64_t bytes) = 0;
  virtual void clear(void* device, std::int64_t bytes) = 0;
  virtual void launch(const KernelLaunch& kernel_launch) = 0;
  /// Blocks until all queued commands have completed.
  virtual void wait() = 0;
};

class Gpu {
 public:
  virtual ~Gpu() = default;

  /// `memory` is the bytes that were free when the GPU was opened.
  [[nodiscard]] virtual const plan::DeviceLimits& get_limits() const = 0;
  [[nodiscard]] virtual Allocator make_device_allocator() = 0;
  [[nodiscard]] virtual Allocator make_pinned_allocator() = 0;
  /// For use by the calling thread.
  [[nodiscard]] virtual std::unique_ptr<Stream> make_stream() = 0;
};

/// Returns at least 1.
int count_gpus();
/// Makes the GPU the calling thread's current device, and loads the kernels for `model`.
std::unique_ptr<Gpu> open_gpu(int ordinal, const Model& model);

}  // namespace wavetile::gpu
