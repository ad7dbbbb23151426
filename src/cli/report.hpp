#pragma once

#include <optional>
#include <string>

#include "cli/settings.hpp"
#include "cli/totals.hpp"
#include "wavetile/aligner.hpp"

// The text that tells a user about a run.
namespace wavetile::cli {

/// The fraction of the query bases of cut pairs that is in long segments.
double get_long_segment_share(const CutCounts& cuts);

/// Pairs, rate and, where it can be known, the remaining time.
std::string format_progress_line(const Settings& settings, const Totals& totals, double seconds);
/// WFA-GPU's line for standard output.
std::string format_wall_time_line(const Totals& totals, double seconds);
std::string format_check_line(const Settings& settings, const Totals& totals);
/// Says where the pairs ran.
std::string format_summary_line(const Totals& totals, const Statistics& statistics, double seconds);
/// Nothing unless over a tenth of the pairs have no well-aligned part.
std::optional<std::string> format_unaligned_warning(const Totals& totals);
std::string format_cells_line(const Statistics& statistics);
std::string format_stats_json(const Settings& settings, const Totals& totals,
                              const Statistics& statistics, double seconds);

}  // namespace wavetile::cli
