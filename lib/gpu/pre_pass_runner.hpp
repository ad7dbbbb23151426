#pragma once

#include <optional>

#include "gpu/device_batch.hpp"
#include "plan/quick_pass.hpp"

namespace wavetile::gpu {

/// Uploads a batch and runs the kernels that need no score ceilings: the quick pass or the
/// short-pair pass, and then the probes on the pairs that those defer. It owns those passes'
/// workspace, so commands on the stream must complete before it is destroyed.
class PrePassRunner {
 public:
  PrePassRunner(SharedGpu& shared, Stream& stream, DeviceBatch& batch)
      : shared_(shared), stream_(stream), batch_(batch) {}

  /// Leaves each result of the batch done or bounded, and queues the download of the operations.
  void run(const plan::Parameters& parameters, const Hints& hints);

  /// Empty if the quick pass did not run.
  [[nodiscard]] const std::optional<plan::QuickPass>& get_quick_pass() const { return quick_pass_; }
  /// The pairs that were finished before the probe.
  [[nodiscard]] const PathCounts& get_path_counts() const { return paths_; }

 private:
  void run_quick_pass(const plan::QuickPass& quick);
  void run_short_pair_pass(const plan::ShortPairPass& short_pairs);
  void run_probes(const plan::Parameters& parameters, const plan::BlockShape& probe_block,
                  const plan::BlockShape& dp_probe_block);
  void enable_deferral();
  int collect_finished_pairs();

  SharedGpu& shared_;
  Stream& stream_;
  DeviceBatch& batch_;

  PrePass pass_{};  ///< Covers the pairs that are not yet done.
  std::optional<plan::QuickPass> quick_pass_;
  PathCounts paths_;
  Arena::Lease workspace_;
};

}  // namespace wavetile::gpu
