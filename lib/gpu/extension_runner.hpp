#pragma once

#include <memory>
#include <span>
#include <vector>

#include "gpu/device_batch.hpp"

namespace wavetile::gpu {

/// Finds the ends of one batch's extensions on a GPU. Commands on its stream use its memory, so
/// they must complete before it is destroyed.
class ExtensionRunner {
 public:
  ExtensionRunner(SharedGpu& shared, Stream& stream, const plan::Parameters& parameters)
      : shared_(shared), stream_(stream), parameters_(parameters) {}

  /// Returns, for each of `slices`, a slice of the prefixes to align, which this object owns. It
  /// then holds no device memory.
  std::vector<Slice*> find_prefixes(std::span<Slice* const> slices);

 private:
  void run_attempt(const dp::ExtensionCosts& extension, int number, std::int64_t pair_index);

  SharedGpu& shared_;
  Stream& stream_;
  const plan::Parameters& parameters_;

  std::vector<Slice> unreversed_;
  std::vector<Slice> prefixes_;
  std::unique_ptr<DeviceBatch> batch_;
  Arena::Lease staging_;  ///< The pair counter, then an ExtensionEnd for each pair.
  Arena::Lease workspace_;
};

}  // namespace wavetile::gpu
