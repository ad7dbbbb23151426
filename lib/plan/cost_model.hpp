#pragma once

#include <cstdint>

#include "plan/ceilings.hpp"
#include "plan/parameters.hpp"
#include "tiling/store_plan.hpp"

// What each algorithm needs for a pair under a ceiling, and the choice between them, for both
// kinds of device. `algorithm` is never Algorithm::automatic here.

namespace wavetile::plan {

/// The nanoseconds that `algorithm` takes under `ceiling`: of one CPU thread, or of a whole GPU.
double estimate_cost(const Parameters& parameters, Algorithm algorithm, const PackedPair& pair,
                     int ceiling);

/// The same for a task's next attempt.
double estimate_cost(const Parameters& parameters, const Task& task);

/// The algorithm that the model demands for the task, or else the cheaper at its ceiling. Throws
/// LimitError if only the DP can score the pair and the ceiling is past the DP's range.
Algorithm select_algorithm(const Parameters& parameters, const Task& task);

/// Call before a task's first attempt. If the DP was selected for a bound that may be far too high,
/// changes the attempt to the wavefront under a ceiling that costs a small part of the DP's time.
void select_trial_attempt(const Parameters& parameters, Task& task);

/// The cells that `algorithm` computes under `ceiling`, without the seed heuristic.
double count_cells(const Parameters& parameters, Algorithm algorithm, const PackedPair& pair,
                   int ceiling);

/// The size of a task under its algorithm and ceiling.
struct TaskShape {
  Footprint footprint;
  float mean_tile_count;  ///< A GPU's tiles in a level.
  float max_tile_count;
  int max_op_count;  ///< 0 without a CIGAR.
};

TaskShape get_task_shape(const Parameters& parameters, const Task& task);

}  // namespace wavetile::plan
