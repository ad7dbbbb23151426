#include "wavefront/footprint.hpp"

#include <algorithm>

#include "bounds/seed_heuristic.hpp"
#include "wavefront/forward_pass.hpp"

namespace wavetile::wavefront {
namespace {

/// Diagonals per score by which the reachable range grows, and the range of `prune_by_gap_cost`
/// shrinks, on one side.
double get_slope(const WavefrontPenalties& penalties, int gap_type) {
  return 1.0 / penalties.get_min_extend(gap_type);
}

/// What a range's adjacent diagonals and its alignment add to its width.
constexpr int kRangePadding = 3 * kDiagonalAlignment;

}  // namespace

// The width grows from the start diagonals and shrinks towards the end diagonals. The matrix caps
// it, and for unequal lengths so do two parallel sides, which gives a trapezoid.
Region get_region(const Parameters& parameters, const Geometry& pair, int ceiling) {
  const double scores = ceiling + 1.0;
  const double matrix = pair.get_diagonals().width();
  if (parameters.band_width > 0) {
    const double width = std::min<double>(parameters.band_width, 2 * (matrix + kProbeWidth));
    return {width * scores, width};
  }
  const WavefrontPenalties& penalties = parameters.penalties;
  const double query_start = get_max_skipped_bases(penalties, pair.free_ends.query_start, ceiling);
  const double query_finish =
      get_max_skipped_bases(penalties, pair.free_ends.query_finish, ceiling);
  const double first = query_start + pair.free_ends.target_start + 1;
  const double last = query_finish + pair.free_ends.target_finish + 1;
  const double insertion_slope = get_slope(penalties, kI);
  const double deletion_slope = get_slope(penalties, kD);
  const double growth = insertion_slope + deletion_slope;
  const double max_width =
      std::max(0.0, std::min({matrix, (first + last + (growth * scores)) / 2,
                              (insertion_slope * scores) + pair.free_ends.target_start +
                                  pair.free_ends.target_finish + 1 - pair.get_final_diagonal(),
                              (deletion_slope * scores) + query_start + query_finish + 1 +
                                  pair.get_final_diagonal()}));
  const auto get_corner_cells = [&](double width) {
    const double rise = std::clamp(max_width - width, 0.0, growth * scores);
    return rise * rise / (2 * growth);
  };
  return {(max_width * scores) - get_corner_cells(first) - get_corner_cells(last), max_width};
}

Footprint get_footprint(const Parameters& parameters, const Geometry& pair, int ceiling,
                        const Region& region) {
  const WavefrontPenalties& penalties = parameters.penalties;
  const std::int64_t levels =
      LevelSchedule{penalties.scores_per_level, parameters.period}.get_level(ceiling) + 1;
  const double column = penalties.rows * (pair.uses_16bit_offsets() ? 0.5 : 1.0);
  if (parameters.band_width > 0) {
    const std::int64_t wavefronts = round_up_words(column * region.max_width);
    return {levels, wavefronts, wavefronts * levels, 0, wavefronts, 0, parameters.trace};
  }
  // A level's range is that of its last score.
  const bool has_paid_skips = penalties.match_bonus > 0 && pair.free_ends.query_start > 0;
  const double deletion_slope =
      has_paid_skips ? 1.0 / penalties.match_bonus : get_slope(penalties, kD);
  const double level_padding =
      (penalties.scores_per_level * (get_slope(penalties, kI) + deletion_slope)) + kRangePadding;
  return {levels,
          round_up_words(column * (region.max_width + level_padding)),
          round_up_words(column * ((region.cells / penalties.scores_per_level) +
                                   (level_padding * static_cast<double>(levels)))),
          get_seed_word_count(pair,
                              select_seed_density(parameters, parameters.penalties, pair, ceiling)),
          kRangePadding * penalties.rows,
          2 * penalties.halo * penalties.rows,
          parameters.trace};
}

}  // namespace wavetile::wavefront
