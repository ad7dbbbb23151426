#include "engine/plan_summary.hpp"

#include "plan/cost_model.hpp"
#include "plan/quick_pass.hpp"
#include "plan/short_pair_pass.hpp"

namespace wavetile::engine {
namespace {

LaunchSummary summarize(const plan::Launch& launch, int penalty_gcd) {
  return {.pairs = std::ssize(launch.entries),
          .ceiling = std::int64_t{launch.ceiling} * penalty_gcd,
          .threads_per_block = launch.block.warps * kWarpSize,
          .blocks = launch.workers * launch.blocks_per_worker,
          .workers = launch.workers,
          .checkpoint_spacing = launch.store.spacing,
          .elements_per_worker = launch.layout.per_worker,
          .result_elements = launch.layout.workers,
          .elements = launch.layout.total,
          .bytes = launch.get_bytes(),
          .algorithm = launch.algorithm};
}

LaunchSummary summarize(const plan::QuickPass& pass, std::int64_t pairs, int penalty_gcd) {
  return {.pairs = pairs,
          .ceiling = std::int64_t{pass.limit} * penalty_gcd,
          .threads_per_block = kWarpSize,
          .blocks = pass.blocks,
          .workers = pass.blocks,
          .checkpoint_spacing = 1,
          .elements_per_worker = pass.layout.words,
          .result_elements = 0,
          .elements = pass.get_element_count(),
          .bytes = pass.get_element_count() * plan::kElementBytes};
}

LaunchSummary summarize(const plan::ShortPairPass& pass, std::int64_t pairs, int penalty_gcd) {
  constexpr int kThreads = plan::ShortPairPass::kBlockWarps * kWarpSize;
  return {.pairs = pairs,
          .ceiling = std::int64_t{pass.max_penalty} * penalty_gcd,
          .threads_per_block = kThreads,
          .blocks = pass.blocks,
          .workers = std::int64_t{pass.blocks} * kThreads,
          .checkpoint_spacing = 1,
          .elements_per_worker = pass.get_warp_word_count() / kWarpSize,
          .result_elements = 0,
          .elements = pass.get_element_count(),
          .bytes = pass.get_element_count() * plan::kElementBytes,
          .algorithm = Algorithm::dp};
}

}  // namespace

PlanSummary summarize_plan(const Model& model, const Hints& hints, const plan::DeviceLimits& device,
                           std::int64_t pairs, int max_length, int min_pair_length,
                           std::vector<plan::Task> tasks) {
  const plan::Parameters parameters = plan::make_parameters(model, device);
  PlanSummary summary{device.name, plan::kElementBound, device.memory, 0, {}, {}, {}, {}};
  if (const auto quick = plan::plan_quick_pass(parameters, hints, device, pairs, max_length)) {
    summary.quick_pass = summarize(*quick, pairs, model.penalty_gcd);
    std::erase_if(tasks, [&](const plan::Task& task) {
      return wavefront::is_quick_pass_eligible(task.packed) && task.bound <= quick->limit &&
             !model.requires_dp(task.packed);
    });
  } else if (const auto short_pairs = plan::plan_short_pair_pass(parameters, hints, device, pairs,
                                                                 min_pair_length, 2 * max_length)) {
    summary.short_pair_pass = summarize(*short_pairs, pairs, model.penalty_gcd);
    std::erase_if(tasks, [&](const plan::Task& task) {
      return plan::can_finish(*short_pairs, parameters, task);
    });
  }
  for (plan::Task& task : tasks) {
    task.algorithm = plan::select_algorithm(parameters, task);
    task.is_worst_case = false;
  }
  summary.settled_pairs = pairs - std::ssize(tasks);
  for (const plan::Launch& launch : plan::plan_launches(parameters, hints, device, tasks)) {
    summary.launches.push_back(summarize(launch, model.penalty_gcd));
  }
  return summary;
}

void append_plan(const PlanSummary& other, PlanSummary& summary) {
  summary.settled_pairs += other.settled_pairs;
  summary.launches.insert(summary.launches.end(), other.launches.begin(), other.launches.end());
  for (const auto pass : {&PlanSummary::quick_pass, &PlanSummary::short_pair_pass}) {
    const std::optional<LaunchSummary>& other_pass = other.*pass;
    if (other_pass && other_pass->pairs > (summary.*pass).value_or(LaunchSummary{}).pairs) {
      summary.*pass = other_pass;
    }
  }
}

}  // namespace wavetile::engine
