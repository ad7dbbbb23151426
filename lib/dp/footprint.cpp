#include "dp/footprint.hpp"

#include <algorithm>
#include <cmath>

namespace wavetile::dp {
namespace {

/// The area of the matrix on diagonals k and above.
double get_area_above(const Geometry& pair, double k) {
  const auto get_triangle = [](double side) { return side > 0 ? side * side / 2 : 0; };
  return get_triangle(pair.m - k) - get_triangle(pair.m - pair.n - k) - get_triangle(-k) +
         get_triangle(-pair.n - k);
}

}  // namespace

Region get_region(const Costs& costs, const Geometry& pair, int penalty_ceiling) {
  const int ceiling = get_cost_ceiling(costs, pair, penalty_ceiling);
  const DiagonalRange band = get_band(costs, pair, ceiling);
  if (band.empty()) {
    return {};
  }
  const double cell_count =
      std::max(0.0, get_area_above(pair, band.lo) - get_area_above(pair, band.hi));
  // Beyond the diagonals between start and finish the band narrows evenly, to half on average.
  const double length = std::min(pair.n, pair.m);
  const double excess =
      (static_cast<double>(ceiling) / costs.flat.extend) - std::abs(pair.get_final_diagonal());
  const double pruned = pair.free_ends.has_any() ? 0 : length * std::max(excess, 0.0) / 2;
  return {cell_count, std::min(band.width() / 2.0, length),
          std::max(cell_count - pruned, cell_count / 2)};
}

int get_equivalent_ceiling(const Costs& costs, const Geometry& pair, int penalty_ceiling,
                           int ambiguous_count) {
  // The heuristic ignores the bases of one level and one chunk, in both sequences.
  const int counted = ambiguous_count - (2 * (kLevelSteps + kSeedChunkBases));
  const double base_cost = get_ambiguous_base_cost(costs);
  const double detour_cost = 2.0 * costs.flat.extend;
  if (counted <= 0 || base_cost >= detour_cost) {
    return penalty_ceiling;
  }
  const double ceiling = get_cost_ceiling(costs, pair, penalty_ceiling);
  const double gap_cost = detour_cost / 2 * std::abs(pair.get_final_diagonal());
  // Each diagonal further out also saves the cost of one ambiguous base.
  const double excess = std::max(0.0, ceiling - gap_cost - (base_cost * counted)) * detour_cost /
                        (detour_cost - base_cost);
  return static_cast<int>(
      convert_to_penalty(costs, pair, static_cast<int>(std::min(ceiling, gap_cost + excess))));
}

Footprint get_footprint(const Costs& costs, const Geometry& pair, int plane_count,
                        int penalty_ceiling, bool traces, double cell_count) {
  const Region region = get_region(costs, pair, penalty_ceiling);
  const int group_words = with_format(costs, []<class F>(F) -> int { return F::kGroupWords; });
  const double cell_words = static_cast<double>(group_words) / kGroupCells;
  // A checkpoint overhangs the matrix by a level on each side, and is aligned to groups.
  const double padding = (cell_words * (kLevelSteps + (3 * kGroupCells))) + 4;
  const std::int64_t level_count = ((pair.n + pair.m + kLevelSteps - 1) / kLevelSteps) + 1;
  const double widest = (cell_words * region.max_width) + padding;
  constexpr int kLevelGroups = kLevelSteps / kGroupCells;
  return {.levels = level_count,
          .level_word_count = round_up_words(widest),
          .total_word_count = round_up_words((cell_words * cell_count / kLevelSteps) +
                                             (padding * static_cast<double>(level_count)) + widest),
          .seed_word_count = get_seed_word_count(costs, pair, plane_count,
                                                 get_cost_ceiling(costs, pair, penalty_ceiling)),
          .cone_word_count = round_up(((kLevelGroups + 3) * group_words) + 4, 4),
          .cone_growth = kLevelGroups * group_words,
          .traces = traces,
          .can_split_segments = true};
}

}  // namespace wavetile::dp
