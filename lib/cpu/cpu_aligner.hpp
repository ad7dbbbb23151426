#pragma once

#include <atomic>
#include <cstdint>
#include <vector>

#include "cpu/kernels.hpp"
#include "model/slice.hpp"
#include "plan/task_result.hpp"
#include "support/arena.hpp"

namespace wavetile::cpu {

/// Aligns slices on the calling threads, which share one workspace budget. Thread-safe.
class CpuAligner {
 public:
  CpuAligner(std::int64_t ceiling_hint, std::int64_t budget);

  /// Sets the slice's results or its error. Returns false and sets neither if `is_cancel_requested`
  /// became true.
  bool align(Slice& slice, const Model& model, const std::atomic<bool>& is_cancel_requested);
  /// Runs only the probe, and returns a task for each pair that it neither finishes nor filters
  /// out.
  [[nodiscard]] std::vector<plan::Task> probe(const Slice& input, const Model& model);

  [[nodiscard]] const Kernels& get_kernels() const { return kernels_; }
  [[nodiscard]] std::int64_t get_peak_workspace_bytes() const { return stores_.get_peak_bytes(); }

 private:
  /// Packs the prefixes that the extensions of `slice` align into `prefixes`.
  void find_prefixes(const Slice& slice, const plan::Parameters& parameters,
                     const std::atomic<bool>& is_cancel_requested, Slice& prefixes);
  /// Makes `store` a lease of at least `bytes`.
  void reserve_store(std::int64_t bytes, Arena::Lease& store);
  Arena::Lease lease_scratch(const plan::Parameters& parameters);
  /// Finishes or bounds the pair. `ops` is set to those of a finished one.
  PairResult probe_pair(const plan::Parameters& parameters, const KernelArguments& arguments,
                        const PackedPair& pair, const std::uint32_t*& ops) const;
  PairResult align_task(const plan::Parameters& parameters, const KernelArguments& arguments,
                        const plan::Task& task, Arena::Lease& store, Slice& slice);
  void align_pairs(Slice& slice, const plan::Parameters& parameters,
                   const std::atomic<bool>& is_cancel_requested);

  const Kernels& kernels_;
  const DpKernels& dp_kernels_;

  std::int64_t ceiling_hint_;
  Arena scratch_;
  Arena stores_;
};

}  // namespace wavetile::cpu
