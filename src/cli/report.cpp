#include "cli/report.hpp"

#include <fmt/format.h>
#include <sys/resource.h>

#include <algorithm>

namespace wavetile::cli {
namespace {

double compute_rate(const Totals& totals, double seconds) {
  return seconds > 0 ? static_cast<double>(totals.pairs) / seconds : 0;
}

}  // namespace

double get_long_segment_share(const CutCounts& cuts) {
  return static_cast<double>(cuts.long_segment_bases) /
         static_cast<double>(std::max<std::int64_t>(cuts.bases, 1));
}

std::string format_progress_line(const Settings& settings, const Totals& totals, double seconds) {
  std::string line =
      fmt::format("{} pairs, {:.0f} pairs/s", totals.pairs, compute_rate(totals, seconds));
  double fraction = totals.progress.value_or(0);
  if (settings.max_pair_count > 0) {
    fraction = std::max(
        fraction, static_cast<double>(totals.pairs) / static_cast<double>(settings.max_pair_count));
  }
  if (fraction > 0) {
    const auto remaining_seconds = static_cast<std::int64_t>(seconds * (1 - fraction) / fraction);
    line += fmt::format(", {:.0f}%, {}:{:02} left", 100 * fraction, remaining_seconds / 60,
                        remaining_seconds % 60);
  }
  return line;
}

std::string format_wall_time_line(const Totals& totals, double seconds) {
  return fmt::format("Alignment computed. Wall time: {:.3f}s ({:.3f} alignments per second)\n",
                     seconds, compute_rate(totals, seconds));
}

std::string format_check_line(const Settings& settings, const Totals& totals) {
  return fmt::format(
      "correct={} Incorrect={}{}{}\n", totals.correct_pairs, totals.incorrect_pairs,
      settings.options.band ? fmt::format(" suboptimal={}", totals.suboptimal_pairs) : "",
      totals.unproven_pairs > 0 ? fmt::format(" unproven={}", totals.unproven_pairs) : "");
}

std::string format_summary_line(const Totals& totals, const Statistics& statistics,
                                double seconds) {
  // A warning has given the cause, which follows a colon.
  const std::string reason = statistics.cpu_reason.substr(0, statistics.cpu_reason.find(':'));
  std::string line =
      fmt::format("{} pair{} in {:.3f} s: {} on the GPU, {} on the CPU{}", totals.pairs,
                  totals.pairs == 1 ? "" : "s", seconds, statistics.gpu_pairs, statistics.cpu_pairs,
                  reason.empty() ? "" : " (" + reason + ")");
  const auto append_count = [&](std::int64_t count, std::string_view label) {
    if (count > 0) {
      line += fmt::format("; {} {}", count, label);
    }
  };
  append_count(totals.filtered_pairs, "filtered by score");
  append_count(totals.split_lines, "split");
  append_count(totals.unaligned_lines, "with no well-aligned part");
  return line;
}

std::optional<std::string> format_unaligned_warning(const Totals& totals) {
  constexpr std::int64_t kPairsPerToleratedLine = 10;
  if (totals.unaligned_lines * kPairsPerToleratedLine <= totals.pairs) {
    return std::nullopt;
  }
  return fmt::format(
      "{} of {} PAF lines have no well-aligned part and count as unmapped; check that -Q and -T "
      "are "
      "the files that were mapped, and that mates are named /1 and /2, or use --keep-spans",
      totals.unaligned_lines, totals.pairs);
}

std::string format_cells_line(const Statistics& statistics) {
  std::string line = fmt::format("{} cells computed, against an ideal of {}", statistics.cells,
                                 statistics.ideal_cells);
  if (statistics.ideal_cells > 0) {
    line += fmt::format(": {:.2f}x", static_cast<double>(statistics.cells) /
                                         static_cast<double>(statistics.ideal_cells));
  }
  return line;
}

std::string format_stats_json(const Settings& settings, const Totals& totals,
                              const Statistics& statistics, double seconds) {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  std::string json = "{\n";
  const auto add_entry = [&](std::string_view key, const auto& value) {
    json += fmt::format("  \"{}\": {},\n", key, value);
  };
  add_entry("pairs", totals.pairs);
  add_entry("gpu_pairs", statistics.gpu_pairs);
  add_entry("cpu_pairs", statistics.cpu_pairs);
  add_entry("filtered_pairs", totals.filtered_pairs);
  if (settings.refines_spans()) {
    add_entry("split_lines", totals.split_lines);
    add_entry("unaligned_lines", totals.unaligned_lines);
    add_entry("inversions", totals.inversions);
  }
  if (settings.checks_results) {
    add_entry("correct_pairs", totals.correct_pairs);
    add_entry("suboptimal_pairs", totals.suboptimal_pairs);
    add_entry("unproven_pairs", totals.unproven_pairs);
    add_entry("incorrect_pairs", totals.incorrect_pairs);
  }
  add_entry("bases", totals.bases);
  add_entry("output_bytes", totals.output_bytes);
  add_entry("cells", statistics.cells);
  add_entry("ideal_cells", statistics.ideal_cells);
  const PathCounts& paths = statistics.paths;
  add_entry(
      "paths",
      fmt::format(
          R"({{"quick_pass": {}, "short_pair_pass": {}, "probe": {}, "wavefront": {}, "dp": {}}})",
          paths.quick_pass, paths.short_pair_pass, paths.probe, paths.wavefront, paths.dp));
  add_entry("cut_pairs", statistics.cuts.pairs);
  add_entry("segments", statistics.cuts.segments);
  add_entry("long_segment_share", get_long_segment_share(statistics.cuts));
  add_entry("threads", settings.get_thread_count());
  add_entry("peak_host_bytes", std::int64_t{usage.ru_maxrss} * 1024);
  add_entry("peak_workspace_bytes", statistics.peak_workspace_bytes);
  add_entry("wall_seconds", seconds);
  add_entry("gpu_seconds", statistics.gpu_seconds);
  json += "  \"stage_seconds\": {";
  for (std::size_t i = 0; i < kStageNames.size(); ++i) {
    json += fmt::format("{}\"{}\": {:.6f}", i > 0 ? ", " : "", kStageNames.at(i),
                        totals.stage_seconds.at(i));
  }
  return json + "}\n}\n";
}

}  // namespace wavetile::cli
