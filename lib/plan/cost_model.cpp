#include "plan/cost_model.hpp"

#include <algorithm>
#include <cstdlib>
#include <string>

#include "dp/footprint.hpp"
#include "dp/gpu/tile_shape.hpp"
#include "wavefront/footprint.hpp"
#include "wavefront/gpu/tile_shape.hpp"
#include "wavetile/errors.hpp"

namespace wavetile::plan {
namespace {

int get_equivalent_ceiling(const Parameters& parameters, const Task& task) {
  return dp::get_equivalent_ceiling(parameters.costs, make_geometry(parameters, task.packed),
                                    task.ceiling, task.ambiguous_count);
}

}  // namespace

double count_cells(const Parameters& parameters, Algorithm algorithm, const PackedPair& pair,
                   int ceiling) {
  const Geometry geometry = make_geometry(parameters, pair);
  return algorithm == Algorithm::dp
             ? dp::get_region(parameters.costs, geometry, ceiling).expected_count
             : wavefront::get_region(parameters, geometry, ceiling).cells;
}

double estimate_cost(const Parameters& parameters, Algorithm algorithm, const PackedPair& pair,
                     int ceiling) {
  const double cells = count_cells(parameters, algorithm, pair, ceiling);
  // Traceback is about half of the cost that does not depend on the width.
  const double length_factor = parameters.trace ? 1 : 0.5;
  if (algorithm == Algorithm::dp) {
    const double step_count = static_cast<double>(pair.query_length) + pair.target_length;
    return (cells * parameters.dp_rates.cell) +
           ((step_count + dp::kLevelSteps) * parameters.dp_rates.step * length_factor);
  }
  return (cells * parameters.wavefront_rates.cell) +
         ((ceiling + 1.0) * parameters.wavefront_rates.score * length_factor);
}

double estimate_cost(const Parameters& parameters, const Task& task) {
  return estimate_cost(parameters, task.algorithm, task.packed,
                       get_equivalent_ceiling(parameters, task));
}

Algorithm select_algorithm(const Parameters& parameters, const Task& task) {
  const bool is_in_range =
      dp::convert_to_cost(parameters.costs, make_geometry(parameters, task.packed), task.ceiling) <=
      dp::kMaxCeiling;
  if (parameters.requires_dp(task.packed)) {
    if (!is_in_range) {
      throw LimitError(task.pair,
                       "its score ceiling of " +
                           std::to_string(std::int64_t{task.ceiling} * parameters.penalty_gcd) +
                           ", with the match bonus of its " +
                           std::to_string(task.packed.target_length) +
                           " target bases, exceeds the range of the DP algorithm" +
                           (parameters.has_ambiguous_columns(task.packed)
                                ? ", which the ambiguous score requires"
                                : ""));
    }
    return Algorithm::dp;
  }
  // A band is defined by the wavefront.
  if (parameters.algorithm == Algorithm::wavefront || parameters.band_width > 0 || !is_in_range) {
    return Algorithm::wavefront;
  }
  const auto get_cost = [&](Algorithm algorithm) {
    return estimate_cost(parameters, algorithm, task.packed, task.ceiling);
  };
  return get_cost(Algorithm::dp) < get_cost(Algorithm::wavefront) ? Algorithm::dp
                                                                  : Algorithm::wavefront;
}

void select_trial_attempt(const Parameters& parameters, Task& task) {
  if (task.algorithm != Algorithm::dp || parameters.requires_dp(task.packed)) {
    return;
  }
  const Geometry pair = make_geometry(parameters, task.packed);
  const dp::Costs& costs = parameters.costs;
  const int length_difference = std::abs(pair.get_final_diagonal());
  const std::int64_t min_cost = pair.free_ends.has_any()
                                    ? std::int64_t{costs.skip} * length_difference
                                    : costs.get_gap_cost(length_difference);
  const double unrelated_cost = 2.0 * std::min(pair.n, pair.m) * costs.unrelated / dp::kLevelSteps;
  const double dp_time = estimate_cost(parameters, task);
  if (dp_time < tuning::kMinTrialNanoseconds ||
      static_cast<double>(dp::convert_to_cost(costs, pair, task.ceiling) - min_cost) <
          tuning::kSuspectBoundShare * unrelated_cost) {
    return;
  }
  const std::int64_t min_penalty =
      std::max<std::int64_t>(0, dp::convert_to_penalty(costs, pair, static_cast<int>(min_cost)));
  for (std::int64_t excess = (task.ceiling - min_penalty) / 2; excess > 0; excess /= 2) {
    const auto ceiling = static_cast<int>(min_penalty + excess);
    if (estimate_cost(parameters, Algorithm::wavefront, task.packed, ceiling) <=
        tuning::kTrialCostShare * dp_time) {
      task.algorithm = Algorithm::wavefront;
      task.ceiling = ceiling;
      return;
    }
  }
}

TaskShape get_task_shape(const Parameters& parameters, const Task& task) {
  const Geometry pair = make_geometry(parameters, task.packed);
  // An ambiguous column may cost nothing, and yet be an operation.
  const int max_op_count = !parameters.trace ? 0
                           : parameters.has_ambiguous_columns(task.packed)
                               ? pair.n + pair.m
                               : get_max_op_count(parameters.penalties, pair, task.ceiling);
  if (task.algorithm == Algorithm::dp) {
    const dp::Region region = dp::get_region(
        parameters.costs, pair,
        task.is_worst_case ? task.ceiling : get_equivalent_ceiling(parameters, task));
    const bool is_narrow = parameters.costs.format == dp::FormatKind::wide ||
                           dp::needs_limits(parameters.costs, pair, task.packed.planes);
    const double pitch = (dp::kWarpTileCells / (is_narrow ? 2.0 : 1.0)) - (2 * dp::kHaloCells);
    const Footprint footprint = dp::get_footprint(
        parameters.costs, pair, task.packed.planes, task.ceiling, parameters.trace,
        task.is_worst_case ? region.cell_count : region.expected_count);
    const double cell_count =
        region.expected_count *
        (footprint.seed_word_count > 0 && !is_narrow ? tuning::kDpCellsLeftBySeeds : 1);
    return {footprint, static_cast<float>(cell_count / ((pair.n + pair.m + 1.0) * pitch)),
            static_cast<float>(region.max_width / pitch), max_op_count};
  }
  const wavefront::Region region = wavefront::get_region(parameters, pair, task.ceiling);
  const double pitch = wavefront::kTileWidth - (2 * parameters.penalties.halo);
  return {wavefront::get_footprint(parameters, pair, task.ceiling, region),
          static_cast<float>(region.cells / ((task.ceiling + 1.0) * pitch)),
          static_cast<float>(region.max_width / pitch), max_op_count};
}

}  // namespace wavetile::plan
