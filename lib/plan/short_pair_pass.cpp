#include "plan/short_pair_pass.hpp"

#include <algorithm>

#include "support/checked_cast.hpp"
#include "support/tuning.hpp"

namespace wavetile::plan {

std::optional<ShortPairPass> plan_short_pair_pass(const Parameters& parameters, const Hints& hints,
                                                  const DeviceLimits& device, std::int64_t pairs,
                                                  int min_bases, int max_bases) {
  const dp::Costs& costs = parameters.costs;
  if (parameters.algorithm == Algorithm::wavefront || !parameters.is_global_exact() ||
      costs.format == dp::FormatKind::wide || hints.threads_per_block >= 2 * kWarpSize ||
      pairs == 0 || min_bases > dp::kMaxShortPairSteps) {
    return std::nullopt;
  }
  ShortPairPass pass{};
  pass.max_step_count = std::min(max_bases, dp::kMaxShortPairSteps);
  // The band proves less than two gaps of half its width, whichever sequence is the longer.
  constexpr int kHalfBand = (dp::kShortBandDiagonals / 2) + 1;
  pass.max_penalty = checked_cast<int>(2 * parameters.penalties.get_gap_cost(kD, kHalfBand) +
                                       (parameters.penalties.match_bonus * kHalfBand));
  pass.max_op_count =
      parameters.trace
          ? get_max_op_count(parameters.penalties, {pass.max_step_count, 0, {}}, pass.max_penalty)
          : 0;
  pass.blocks = 1;
  const std::int64_t capacity =
      std::min(tuning::kQuickPassMaxElements,
               device.memory / kElementBytes / tuning::kQuickPassMemoryDivisor);
  constexpr int kBlockThreads = ShortPairPass::kBlockWarps * kWarpSize;
  pass.blocks = checked_cast<int>(std::min(
      {(pairs + kBlockThreads - 1) / kBlockThreads,
       capacity / std::max<std::int64_t>(pass.get_element_count(), 1),
       hints.workers > 0
           ? hints.workers
           : std::int64_t{tuning::kShortPairBlocksPerMultiprocessor} * device.multiprocessors}));
  return pass.blocks > 0 && max_bases > 0 ? std::optional(pass) : std::nullopt;
}

bool can_finish(const ShortPairPass& pass, const Parameters& parameters, const Task& task) {
  const Geometry pair = make_geometry(parameters, task.packed);
  return pair.n + pair.m <= pass.max_step_count && !parameters.has_ambiguous_columns(task.packed) &&
         dp::convert_to_cost(parameters.costs, pair, task.bound) <
             dp::get_short_band_cost_limit(parameters.costs, pair);
}

}  // namespace wavetile::plan
