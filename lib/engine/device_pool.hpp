#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <vector>

#include "gpu/batch_runner.hpp"
#include "wavetile/options.hpp"

namespace wavetile::engine {

/// The workspace budget, in bytes, of a GPU that has `device.memory` bytes free.
std::int64_t get_gpu_budget(const Options& options, const plan::DeviceLimits& device);

/// The open GPUs of one aligner. It makes CUDA calls, so the device manager's thread owns it.
class DevicePool {
 public:
  /// Throws DeviceError, or std::system_error if it cannot create a thread.
  DevicePool(const Options& options, const Model& model);

  [[nodiscard]] const std::vector<std::unique_ptr<gpu::SharedGpu>>& get_gpus() const {
    return gpus_;
  }
  [[nodiscard]] gpu::BatchRunner make_runner(gpu::SharedGpu& gpu, const Model& model,
                                             const std::atomic<std::int64_t>& pending_word_count);
  /// Readies the kernels of another model than the pool's. Throws DeviceError.
  void load_kernels(const gpu::SharedGpu& gpu, const Model& model) const;
  [[nodiscard]] std::int64_t get_peak_workspace_bytes() const;

 private:
  void log_launch(const plan::Launch& launch);

  const Options& options_;
  const Model& model_;
  std::vector<int> ordinals_;
  std::vector<std::unique_ptr<gpu::SharedGpu>> gpus_;
  std::atomic<bool> reported_adjustment_ = false;
};

}  // namespace wavetile::engine
