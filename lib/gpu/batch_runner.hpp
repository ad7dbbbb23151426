#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <utility>

#include "gpu/device_batch.hpp"
#include "gpu/extension_runner.hpp"
#include "gpu/launch_runner.hpp"
#include "gpu/pre_pass_runner.hpp"

namespace wavetile::gpu {

/// Runs batches on one GPU, one at a time, and confines an error to the slices that cause it. One
/// thread owns it; several per GPU keep that GPU busy.
class BatchRunner {
 public:
  struct Hooks {
    /// The packed words of all slices that this GPU is running or can expect.
    std::function<std::int64_t()> get_pending_word_count;
    std::function<void(const plan::QuickPass&, std::int64_t finished_pairs)> on_quick_pass;
    std::function<void(const plan::Launch&)> on_launch;
  };

  BatchRunner(SharedGpu& shared, const Model& model, const Hints& hints, Hooks hooks)
      : shared_(shared),
        parameters_(plan::make_parameters(model, shared.gpu->get_limits())),
        hints_(hints),
        hooks_(std::move(hooks)),
        launches_(shared, streams_, parameters_, hints_, hooks_.on_launch) {}
  BatchRunner(const BatchRunner&) = delete;
  BatchRunner& operator=(const BatchRunner&) = delete;

  /// Sets each slice's results or its error.
  /// Returns the slices that it leaves to the CPU, because a pair would outlast the GPU's watchdog.
  std::vector<Slice*> run(std::span<Slice* const> slices);

 private:
  void run_or_bisect(std::span<Slice* const> slices);
  void run_batch(std::span<Slice* const> slices);
  void align_batch(std::span<Slice* const> slices);
  void read_pre_pass_results(const DeviceBatch& batch, PathCounts paths,
                             std::span<Slice* const> slices);
  void scatter_cigar_ops(const DeviceBatch& batch, std::span<Slice* const> slices);
  void release_batch();

  SharedGpu& shared_;
  plan::Parameters parameters_;
  Hints hints_;
  Hooks hooks_;
  LaunchRunner::Streams streams_;  ///< The pre-passes use the last.

  // Members, so that after an error their memory outlives the commands that use it.
  std::optional<ExtensionRunner> extensions_;
  std::optional<DeviceBatch> batch_;
  std::optional<PrePassRunner> pre_passes_;
  LaunchRunner launches_;
  std::vector<Slice*> declined_slices_;
  bool has_pending_commands_ = false;
};

}  // namespace wavetile::gpu
