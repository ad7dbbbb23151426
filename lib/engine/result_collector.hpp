#pragma once

#include <atomic>
#include <cstdint>
#include <mutex>
#include <span>
#include <vector>

#include "engine/slice_pool.hpp"
#include "model/model.hpp"
#include "support/thread_pool.hpp"
#include "wavetile/options.hpp"
#include "wavetile/results.hpp"

namespace wavetile::engine {

/// Builds one call's Results from its parts, which are consecutive runs of slices. If the Results
/// already have the capacity, it collects early parts while later ones are being aligned, so that
/// few slices are live and their memory stays in cache.
class ResultCollector {
 public:
  ResultCollector(const Options& options, const Model& model, Results& results, std::int64_t pairs,
                  std::int64_t parts);
  /// Leaves the results empty unless they are complete.
  ~ResultCollector();
  ResultCollector(const ResultCollector&) = delete;
  ResultCollector& operator=(const ResultCollector&) = delete;

  [[nodiscard]] Slices& get_slices(std::int64_t part) { return get_part(part).slices; }
  /// Marks part `index` as having all its results or errors. Thread-safe.
  void finish(std::int64_t index);
  /// Collects the finished parts that are next in order. Thread-safe.
  void collect_ready();
  /// All parts must be finished. Throws the first slice's error. `pool` may be null.
  void collect_remaining(ThreadPool* pool);

 private:
  struct Part {
    Slices slices;
    std::atomic<bool> finished = false;
    bool failed = false;
    std::int64_t op_count = 0;
    std::int64_t first_op = 0;
  };

  Part& get_part(std::int64_t part) { return parts_[static_cast<std::size_t>(part)]; }
  Part* claim_ready();
  void collect(Part& part);

  const Options& options_;
  const Model& model_;
  Results& results_;
  std::vector<Part> parts_;
  std::span<Alignment> alignments_;
  std::span<std::uint32_t> ops_;
  bool complete_ = false;

  std::mutex mutex_;  ///< Guards the members below.
  std::int64_t claimed_parts_ = 0;
  std::int64_t claimed_ops_ = 0;
};

}  // namespace wavetile::engine
