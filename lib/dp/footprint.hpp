#pragma once

#include "bounds/seed_heuristic.hpp"
#include "dp/ambiguous_heuristic.hpp"
#include "dp/checkpoint.hpp"
#include "support/tuning.hpp"
#include "tiling/store_plan.hpp"

namespace wavetile::dp {

/// The words of a pair's heuristic at a cost `ceiling`; 0 where it is unsound or saves little.
WT_INLINE int get_seed_word_count(const Costs& costs, const Geometry& pair, int plane_count,
                                  int ceiling) {
  if (has_ambiguous_heuristic(costs, pair, plane_count)) {
    return get_ambiguous_count_words(pair.n) + get_ambiguous_count_words(pair.m);
  }
  const int width = (ceiling / costs.flat.extend) -
                    max(pair.get_final_diagonal(), negate(pair.get_final_diagonal()));
  const bool is_useful = costs.seed > 0 && !needs_limits(costs, pair, plane_count) &&
                         width >= tuning::kMinDenseSeedWidth;
  return wavetile::get_seed_word_count(pair, is_useful ? SeedDensity::dense : SeedDensity::none);
}

/// The cells of a pair under a ceiling.
struct Region {
  double cell_count;      ///< In the band that the ceiling allows, whatever the sequences.
  double max_width;       ///< In cells.
  double expected_count;  ///< Those left if the cost is spread evenly along the pair.
};

/// `penalty_ceiling` is in the model's units, here and below.
Region get_region(const Costs& costs, const Geometry& pair, int penalty_ceiling);

/// The ceiling at which a pair without ambiguous bases has about as wide a band. `ambiguous_count`
/// is the number of them that the difference in length does not pay for.
int get_equivalent_ceiling(const Costs& costs, const Geometry& pair, int penalty_ceiling,
                           int ambiguous_count);

/// The store has checkpoints for `cell_count` cells. Below the region's, it may overflow.
Footprint get_footprint(const Costs& costs, const Geometry& pair, int plane_count,
                        int penalty_ceiling, bool traces, double cell_count);

}  // namespace wavetile::dp
