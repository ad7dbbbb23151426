#pragma once

#include <cstdint>
#include <functional>
#include <future>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "wavetile/errors.hpp"
#include "wavetile/export.hpp"
#include "wavetile/options.hpp"
#include "wavetile/results.hpp"

namespace wavetile {

/// Receives the index in its batch of a pair that is expected to take over ten seconds, and a
/// description. It is called from any thread.
using SlowPairHandler = std::function<void(std::int64_t pair, std::string_view description)>;

/// Letters only. Case is ignored, U reads as T, and any other letter equals only itself.
struct Pair {
  std::string_view query;
  std::string_view target;
};

/// How many pairs each code path aligned. A pair that a score filter drops may be in none.
struct PathCounts {
  std::int64_t quick_pass = 0;       ///< The GPU's quick pass.
  std::int64_t short_pair_pass = 0;  ///< The GPU's DP in a static band, one thread a pair.
  std::int64_t probe = 0;            ///< The static band with which the probe starts.
  std::int64_t wavefront = 0;        ///< The wavefront algorithm under a planned score ceiling.
  std::int64_t dp = 0;               ///< The DP under a planned score ceiling.

  PathCounts& operator+=(const PathCounts& other) {
    quick_pass += other.quick_pass;
    short_pair_pass += other.short_pair_pass;
    probe += other.probe;
    wavefront += other.wavefront;
    dp += other.dp;
    return *this;
  }
  bool operator==(const PathCounts&) const = default;
};

/// The pairs that were cut at certified anchors. `PathCounts` and plans count their segments.
struct CutCounts {
  std::int64_t pairs = 0;
  std::int64_t segments = 0;
  std::int64_t bases = 0;               ///< The query bases of those segments.
  std::int64_t long_segment_bases = 0;  ///< Those of them in segments of over 16,384 query bases.

  CutCounts& operator+=(const CutCounts& other) {
    pairs += other.pairs;
    segments += other.segments;
    bases += other.bases;
    long_segment_bases += other.long_segment_bases;
    return *this;
  }
};

/// Totals since the aligner was made.
struct Statistics {
  std::int64_t gpu_pairs = 0;
  std::int64_t cpu_pairs = 0;
  /// Why `Device::automatic` aligned pairs on the CPU. Empty if it aligned none there.
  std::string cpu_reason;
  /// Cells of either algorithm under the score ceilings; tile halos, probes and recomputation are
  /// left out.
  std::int64_t cells = 0;
  /// The same count had each ceiling been the pair's penalty, without the seed heuristic.
  std::int64_t ideal_cells = 0;
  /// Wall time during which a GPU had a batch, copies and planning included.
  double gpu_seconds = 0;
  /// The most workspace held at once on one device.
  std::int64_t peak_workspace_bytes = 0;
  PathCounts paths;
  CutCounts cuts;
};

/// One kernel launch. A worker aligns one pair at a time and has one or more blocks.
struct LaunchSummary {
  std::int64_t pairs = 0;
  std::int64_t ceiling = 0;  ///< The highest score ceiling, in the units of `Scoring`.
  std::int64_t threads_per_block = 0;
  std::int64_t blocks = 0;
  std::int64_t workers = 0;
  std::int64_t checkpoint_spacing = 0;  ///< 0: none is kept. A quick pass always has 1.
  std::int64_t elements_per_worker = 0;
  std::int64_t result_elements = 0;
  std::int64_t elements = 0;  ///< elements_per_worker * workers + result_elements.
  std::int64_t bytes = 0;
  Algorithm algorithm = Algorithm::wavefront;
};

struct PlanSummary {
  std::string device;              ///< The GPU planned for, or the model that stands in for one.
  std::int64_t element_bound = 0;  ///< Every launch has fewer elements than this.
  std::int64_t memory_budget = 0;
  /// Finished by the quick pass or the probe, so in none of `launches`.
  std::int64_t settled_pairs = 0;
  /// It takes every pair. Those that suit it and that the probe bounds within its ceiling count as
  /// settled, though a run may give some of them up.
  std::optional<LaunchSummary> quick_pass;
  std::vector<LaunchSummary> launches;
  /// Runs where there is no quick pass, and counts likewise. Each of its threads is a worker.
  std::optional<LaunchSummary> short_pair_pass;
  CutCounts cuts;
};

/// Aligns batches of pairs under one set of options. Any number of threads may call it at once.
/// It never prints or exits, and makes its CUDA calls on threads of its own. If it cannot create
/// a thread it works with fewer, or else the call throws `std::system_error`.
class WAVETILE_API Aligner {
 public:
  /// Throws `OptionError`. Does not wait for a GPU.
  explicit Aligner(Options options = {});
  /// Abandons unfinished batches, whose futures then throw `Error`.
  ~Aligner();
  Aligner(Aligner&& other) noexcept;
  Aligner& operator=(Aligner&& other) noexcept;
  Aligner(const Aligner&) = delete;
  Aligner& operator=(const Aligner&) = delete;

  /// Aligns any number of pairs, using every thread. Throws `PairError` or `DeviceError`.
  [[nodiscard]] Results align(std::span<const Pair> pairs);
  /// The same, reusing the memory of earlier results, which is faster. An error leaves them empty.
  void align(std::span<const Pair> pairs, Results& results);

  /// Packs the pairs on the calling thread and queues them, so their text may be freed on return.
  /// Throws `InputError` at once; other errors come through the future. Batches of a few megabytes
  /// suit it, as the GPU takes all that are waiting together. The caller bounds how many wait.
  /// If `on_slow_pair` is set, it replaces the warnings about slow pairs in `Options::log`.
  [[nodiscard]] std::future<Results> submit(std::span<const Pair> pairs,
                                            SlowPairHandler on_slow_pair = {});

  /// Probes the pairs on the CPU and gives the launches that would align them as one batch.
  [[nodiscard]] PlanSummary plan(std::span<const Pair> pairs);

  /// Waits until the GPUs have started, so that the next call is warm. Under `Device::gpu` it
  /// throws `DeviceError` if one cannot. Returns whether a GPU is in use.
  bool warm_up();

  [[nodiscard]] Statistics statistics() const;
  [[nodiscard]] const Options& options() const;

 private:
  class Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace wavetile
