#pragma once

#include <array>
#include <atomic>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

namespace wavetile::cli {

enum class Stage : std::uint8_t { read, parse, pack, wait, check, refine, format, write };
/// The keys of `--stats`.
inline constexpr auto kStageNames = std::to_array<std::string_view>(
    {"claim", "load", "pack", "wait", "check", "refine", "format", "write"});

/// Counts for one chunk, or for all that have been written.
struct Counts {
  Counts& operator+=(const Counts& other) {
    pairs += other.pairs;
    bases += other.bases;
    filtered_pairs += other.filtered_pairs;
    output_bytes += other.output_bytes;
    correct_pairs += other.correct_pairs;
    suboptimal_pairs += other.suboptimal_pairs;
    unproven_pairs += other.unproven_pairs;
    incorrect_pairs += other.incorrect_pairs;
    split_lines += other.split_lines;
    unaligned_lines += other.unaligned_lines;
    inversions += other.inversions;
    return *this;
  }

  std::int64_t pairs = 0;
  std::int64_t bases = 0;
  std::int64_t filtered_pairs = 0;
  std::int64_t output_bytes = 0;
  std::int64_t correct_pairs = 0;
  std::int64_t suboptimal_pairs = 0;
  std::int64_t unproven_pairs = 0;
  std::int64_t incorrect_pairs = 0;
  std::int64_t split_lines = 0;
  std::int64_t unaligned_lines = 0;
  std::int64_t inversions = 0;
};

/// The state of a run.
struct Totals : Counts {
  /// The fraction of the input whose results are written; nothing for a pipe.
  std::optional<double> progress;
  /// By `Stage`, summed over threads.
  std::array<double, kStageNames.size()> stage_seconds{};
};

using StageNanoseconds = std::array<std::atomic<std::int64_t>, kStageNames.size()>;

/// Adds its lifetime to the time of a stage.
class StageTimer {
 public:
  StageTimer(StageNanoseconds& times, Stage stage)
      : total_(&times.at(static_cast<std::size_t>(stage))) {}
  ~StageTimer() { *total_ += std::chrono::nanoseconds(Clock::now() - start_).count(); }
  StageTimer(const StageTimer&) = delete;
  StageTimer& operator=(const StageTimer&) = delete;
  StageTimer(StageTimer&&) = delete;
  StageTimer& operator=(StageTimer&&) = delete;

 private:
  using Clock = std::chrono::steady_clock;
  std::atomic<std::int64_t>* total_;
  Clock::time_point start_ = Clock::now();
};

}  // namespace wavetile::cli
