#pragma once

#include <cstdint>
#include <functional>
#include <limits>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "wavetile/export.hpp"

namespace wavetile {

/// The longest sequence, which is also the longest operation that a BAM CIGAR holds.
inline constexpr std::int64_t kMaxSequenceLength = (std::int64_t{1} << 28) - 1;
/// The largest value of any field of `Scoring`.
inline constexpr int kMaxPenalty = 1000;
/// The widest band, in diagonals. Wider requests are narrowed to it.
inline constexpr int kMaxBandWidth = 16384;

/// score = match * matches - mismatch * mismatches - the cost of each gap. A gap of L bases costs
/// gap_open + L * gap_extend, or gap_open2 + L * gap_extend2 if that piece is set and cheaper.
struct Scoring {
  int mismatch = 2;
  int gap_open = 3;
  int gap_extend = 1;
  int gap_open2 = 0;
  int gap_extend2 = 0;  ///< 0: there is no second piece.
  int match = 0;
  /// The score of any column with a letter other than A, C, G and T, from -mismatch to match.
  /// Unset: such letters match themselves and mismatch all others.
  std::optional<int> ambiguous_score = std::nullopt;

  bool operator==(const Scoring&) const = default;
};

/// How many bases may be skipped at no cost. An alignment starts at the beginning of at least one
/// sequence and finishes at the end of at least one.
struct FreeEnds {
  static constexpr std::int64_t kAll = std::numeric_limits<std::int64_t>::max();

  std::int64_t query_begin = 0;
  std::int64_t query_end = 0;
  std::int64_t target_begin = 0;
  std::int64_t target_end = 0;

  bool operator==(const FreeEnds&) const = default;
};

/// A heuristic: only a band of diagonals, which follows the furthest cell, is computed. It is
/// not used with free ends, or under a score filter that keeps exact alignment as narrow.
struct Band {
  std::int64_t period = 0;  ///< Scores between re-centrings; 0 chooses.
  /// Rounded up to 32, 64, 128, or a multiple of 32 from 256 on. 0 takes
  /// `Hints::threads_per_block`, or else chooses.
  std::int64_t width = 0;
};

/// Extension alignment: both sequences start at their first base, and the alignment ends at the
/// best-scoring cell. It needs a match bonus, and allows no free ends.
struct Extension {
  static constexpr std::int64_t kMaxZDrop = 1'000'000;

  /// A path is abandoned once it scores this much below the best so far. 0: 200 times the bonus.
  std::int64_t z_drop = 0;
  /// Counts for an end at the query's last base, in choosing the end but not in the score.
  int end_bonus = 0;
};

/// Tuning that is honoured where it fits and never changes an exact result. 0 chooses.
struct Hints {
  std::int64_t first_ceiling = 0;      ///< The first score ceiling to try.
  std::int64_t threads_per_block = 0;  ///< GPU threads of one block.
  std::int64_t workers = 0;            ///< GPU blocks of one launch.
  std::int64_t batch_size = 0;         ///< Pairs sent to a device together.
};

enum class Device : std::uint8_t {
  automatic,  ///< The GPU, but the CPU for small jobs, while the GPU starts, and without one.
  cpu,
  gpu,  ///< Every pair runs on the GPU; without one, aligning throws `DeviceError`.
};

/// Both are exact and give the same results, so this is for tests and comparison.
enum class Algorithm : std::uint8_t {
  automatic,  ///< For each pair, the one that is expected to be faster.
  wavefront,  ///< But the DP for pairs to which `Scoring::ambiguous_score` applies.
  dp,         ///< Dynamic programming by antidiagonals. It ignores `Options::band`.
};

enum class LogLevel : std::uint8_t { debug, info, warning };

struct Options {
  Scoring scoring;
  FreeEnds free_ends;
  bool cigar = false;
  /// Drops pairs whose penalty exceeds this. Not allowed with a match bonus.
  std::optional<std::int64_t> max_score;
  /// Drops pairs whose score is below this.
  std::optional<std::int64_t> min_score;
  /// Unset: exact.
  std::optional<Band> band;

  Device device = Device::automatic;
  /// CUDA ordinals to spread batches over; one may repeat. Empty: every GPU.
  std::vector<int> gpus = {0};
  /// Host threads; 0: as many as the process is allowed CPUs.
  int threads = 0;
  /// Bytes of workspace on each device; 0: a share of what is free.
  std::int64_t memory = 0;
  Hints hints;
  /// Receives the library's messages, from any thread. Unset: they are dropped.
  std::function<void(LogLevel, std::string_view)> log;
  /// Drops pairs whose score is below this times the query's length. Rounded to six decimals.
  std::optional<double> min_score_per_base = std::nullopt;
  Algorithm algorithm = Algorithm::automatic;
  /// Cuts long, similar pairs at matches that every optimal alignment uses. Changes no result.
  bool cut_at_anchors = true;
  /// Unset: the alignment spans both sequences, except for `free_ends`.
  std::optional<Extension> extension = std::nullopt;
};

/// Throws `OptionError`, naming the bad value.
WAVETILE_API void validate(const Options& options);

struct Preset {
  std::string_view name;
  Scoring scoring;
};

/// Well-known scorings.
WAVETILE_API std::span<const Preset> presets();
/// The preset of that name. Throws `OptionError`, listing the names.
WAVETILE_API Scoring preset(std::string_view name);
/// The free ends of "global", "infix" or "prefix". Throws `OptionError`, listing the names.
WAVETILE_API FreeEnds mode(std::string_view name);
/// Sets `free_ends` and `extension` for one of those modes or "extension". Throws likewise.
WAVETILE_API void set_mode(Options& options, std::string_view name);

/// The algorithm called "auto", "wavefront" or "dp". Throws `OptionError`, listing the names.
WAVETILE_API Algorithm parse_algorithm(std::string_view name);
WAVETILE_API std::string_view get_name(Algorithm algorithm);

/// The CPUs that this process may use, by its affinity mask and its cgroup's quota.
WAVETILE_API int allowed_cpus();
/// The bytes of host memory that are still free, within its cgroup's limit.
WAVETILE_API std::int64_t available_memory();
WAVETILE_API std::string_view version();

}  // namespace wavetile
