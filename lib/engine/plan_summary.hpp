#pragma once

#include <cstdint>
#include <vector>

#include "plan/planner.hpp"
#include "wavetile/aligner.hpp"

namespace wavetile::engine {

/// The plan of an idle GPU for one batch of `pairs` pairs. `tasks` are those that the probe does
/// not finish, and `max_length` is the length of the longest sequence.
PlanSummary summarize_plan(const Model& model, const Hints& hints, const plan::DeviceLimits& device,
                           std::int64_t pairs, int max_length, int min_pair_length,
                           std::vector<plan::Task> tasks);

/// Adds the plan of a second batch. Each pre-pass is that of the batch in which it has more pairs.
void append_plan(const PlanSummary& other, PlanSummary& summary);

}  // namespace wavetile::engine
