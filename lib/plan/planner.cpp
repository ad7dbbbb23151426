#include "plan/planner.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

#include "dp/gpu/tile_shape.hpp"
#include "dp/probe.hpp"
#include "model/pair_result.hpp"
#include "plan/cost_model.hpp"
#include "support/checked_cast.hpp"
#include "support/tuning.hpp"
#include "wavefront/gpu/tile_shape.hpp"

namespace wavetile::plan {
namespace {

wavefront::ScratchShape get_scratch_shape(const wavefront::Parameters& parameters) {
  const bool ring = parameters.variant == wavefront::PenaltyVariant::runtime;
  return wavefront::get_scratch_shape(ring, !ring || parameters.uses_one_piece_ring());
}

bool fits_shared_memory(const DeviceLimits& device, int warp_words) {
  return tuning::kMinSharedMemoryWarps * ((warp_words * kElementBytes) + kReservedSharedBytes) <=
         device.shared_per_multiprocessor;
}

/// A block of `warps` warps, or of as many as fit in shared memory.
BlockShape plan_align_block(const Parameters& parameters, const DeviceLimits& device,
                            Algorithm algorithm, int warps) {
  if (algorithm == Algorithm::dp) {
    const int words = dp::with_format(parameters.costs, [&]<class F>(F) {
      return dp::get_block_scratch_word_count<F>(warps, parameters.trace);
    });
    return add_resident_count(parameters, device, Kernel::dp_align, {warps, words, true},
                              kMaxWarps);
  }
  const auto words = [&] {
    return get_scratch_shape(parameters).get_align_word_count(parameters.penalties, warps);
  };
  const bool shared = fits_shared_memory(
      device, get_scratch_shape(parameters).get_align_word_count(parameters.penalties, 1));
  while (shared && words() * kElementBytes > device.shared_per_block) {
    --warps;
  }
  return add_resident_count(parameters, device, Kernel::align, {warps, words(), shared}, kMaxWarps);
}

struct TaskEstimate : TaskShape {
  float cost;
  Algorithm algorithm;
  int warps = 1;
};

int floor_to_power_of_two(double value) {
  return checked_cast<int>(std::bit_floor(static_cast<unsigned>(std::clamp(value, 1.0, 0x1p20))));
}

class Planner {
 public:
  Planner(const Parameters& parameters, const Hints& hints, const DeviceLimits& device,
          std::span<const Task> tasks)
      : parameters_(parameters),
        hints_(hints),
        device_(device),
        tasks_(tasks),
        budget_(std::min(kElementBound - 1, device.memory / kElementBytes)) {}

  std::vector<Launch> run() {
    estimate_tasks();
    const std::vector<int> order = sort_by_descending_cost();
    for (std::span<const int> rest = order; !rest.empty();) {
      const TaskEstimate& first = get_estimate(rest.front());
      const auto end = std::ranges::find_if(rest, [&](int i) {
        return get_estimate(i).warps != first.warps || get_estimate(i).algorithm != first.algorithm;
      });
      const auto count = checked_cast<std::size_t>(end - rest.begin());
      add_warp_class(rest.first(count), first.algorithm, first.warps);
      rest = rest.subspan(count);
    }
    return std::move(launches_);
  }

 private:
  [[nodiscard]] const TaskEstimate& get_estimate(int task) const {
    return estimates_[static_cast<std::size_t>(task)];
  }
  [[nodiscard]] const Task& get_task(int index) const {
    return tasks_[static_cast<std::size_t>(index)];
  }

  /// The cost of this batch and, by estimate, of those that run concurrently. Under a watchdog it
  /// is capped, so that a share of the device suffices to finish within the time limit.
  [[nodiscard]] double get_concurrent_cost() const {
    return std::min(total_cost_ * std::min<double>(device_.load, concurrency_),
                    get_launch_time_limit());
  }

  /// In the nanoseconds of `estimate_cost`.
  [[nodiscard]] double get_launch_time_limit() const {
    return device_.has_watchdog ? tuning::kWatchdogLaunchNanoseconds : HUGE_VAL;
  }

  void estimate_tasks() {
    estimates_.reserve(tasks_.size());
    for (const Task& task : tasks_) {
      const double cost = estimate_cost(parameters_, task);
      estimates_.push_back(
          {get_task_shape(parameters_, task), static_cast<float>(cost), task.algorithm});
      total_cost_ += cost;
    }
    // A batch takes as long as its most expensive pair, so under any load it assumes a minimum
    // share of the device.
    const auto get_warps_per_cost = [&](Algorithm algorithm) {
      return plan_align_block(parameters_, device_, algorithm, 1).resident / get_concurrent_cost();
    };
    const double wavefront_warps = get_warps_per_cost(Algorithm::wavefront);
    const double dp_warps = get_warps_per_cost(Algorithm::dp);
    double max_share_per_warp = 0;
    for (TaskEstimate& pair : estimates_) {
      const double share =
          pair.cost * (pair.algorithm == Algorithm::dp ? dp_warps : wavefront_warps);
      pair.warps = choose_warps(pair, share);
      max_share_per_warp = std::max(max_share_per_warp, share / pair.warps);
    }
    // A pair that cannot use its share of the warps leaves the device idle, so more batches run.
    const double batch_count = std::min(device_.load, concurrency_ * max_share_per_warp);
    concurrency_ =
        tuning::kPlanSlots /
        std::clamp(static_cast<int>(std::lround(tuning::kPlanSlots / std::max(batch_count, 1.0))),
                   1, tuning::kPlanSlots / concurrency_);
  }

  /// `share` is the pair's share of the device's warps, in proportion to its cost.
  [[nodiscard]] int choose_warps(const TaskEstimate& pair, double share) const {
    const int useful_warps = floor_to_power_of_two(tuning::kMaxWarpsPerTile * pair.mean_tile_count);

    // A few of the DP's tiles saturate a multiprocessor, so more blocks help even if warps idle.
    const int max_warps =
        useful_warps * (pair.algorithm == Algorithm::dp ? tuning::kDpMultiBlockWarpFactor : 1);
    const int multi_block_warps =
        std::min(max_warps, floor_to_power_of_two(tuning::kMultiBlockShareFactor * share));
    if (multi_block_warps > kMaxWarps) {
      return multi_block_warps;
    }
    if (hints_.threads_per_block > 0) {
      const std::int64_t requested_warps = hints_.threads_per_block / kWarpSize;
      return checked_cast<int>(std::clamp<std::int64_t>(
          requested_warps, 1,
          std::min(kMaxWarps, floor_to_power_of_two((2 * pair.max_tile_count) + 1))));
    }

    const int min_warps =
        std::min(tuning::kWidePairWarps,
                 floor_to_power_of_two(pair.mean_tile_count / tuning::kWidePairTilesPerWarp));
    return std::clamp(floor_to_power_of_two(tuning::kSingleBlockShareFactor * share), min_warps,
                      std::min(useful_warps, kMaxWarps));
  }

  /// Sorts by warps, algorithm and approximate cost. A counting sort, as a batch has up to 2^16
  /// pairs.
  [[nodiscard]] std::vector<int> sort_by_descending_cost() const {
    constexpr int kWorkKeys = 256;
    constexpr int kKeys = 2 * 40 * kWorkKeys;
    const auto key = [](const TaskEstimate& pair) {
      const int warps = pair.warps <= kMaxWarps
                            ? pair.warps
                            : kMaxWarps + std::countr_zero(static_cast<unsigned>(pair.warps));
      // The exponent and two mantissa bits: four keys per doubling.
      const int work =
          (std::bit_cast<int>(std::max(pair.cost, 1.0F)) - std::bit_cast<int>(1.0F)) >> 21;
      return static_cast<std::size_t>(
          kKeys - 1 - (((2 * warps) + (pair.algorithm == Algorithm::dp ? 1 : 0)) * kWorkKeys) -
          work);
    };
    std::vector<int> starts(kKeys + 1);
    for (const TaskEstimate& pair : estimates_) {
      ++starts[key(pair) + 1];
    }
    std::partial_sum(starts.begin(), starts.end(), starts.begin());
    std::vector<int> order(estimates_.size());
    for (int i = 0; i < std::ssize(order); ++i) {
      order[static_cast<std::size_t>(starts[key(get_estimate(i))]++)] = i;
    }
    return order;
  }

  [[nodiscard]] std::int64_t get_max_blocks(const BlockShape& block) const {
    return hints_.workers > 0 ? hints_.workers : block.resident;
  }

  void add_warp_class(std::span<const int> tasks, Algorithm algorithm, int warps) {
    const int block_warps = hints_.threads_per_block > 0
                                ? checked_cast<int>(std::clamp<std::int64_t>(
                                      hints_.threads_per_block / kWarpSize, 1, kMaxWarps))
                                : tuning::kMultiBlockWorkerWarps;
    const BlockShape block =
        plan_align_block(parameters_, device_, algorithm, warps <= kMaxWarps ? warps : block_warps);
    const std::int64_t concurrent_blocks =
        std::min<std::int64_t>(block.resident, get_max_blocks(block));
    const int blocks =
        warps <= kMaxWarps
            ? 1
            : checked_cast<int>(std::min<std::int64_t>(warps / block.warps, concurrent_blocks));
    // A worker of several blocks aligns only one pair.
    const std::size_t per_launch =
        blocks > 1 ? checked_cast<std::size_t>(concurrent_blocks / blocks) : tasks.size();
    for (std::size_t first = 0; first < tasks.size(); first += per_launch) {
      add_launches(tasks.subspan(first, std::min(per_launch, tasks.size() - first)), block, blocks);
    }
  }

  [[nodiscard]] std::int64_t compute_budget_share(double share) const {
    share *= tuning::kPlannedMemoryFraction;
    return std::min(budget_, std::int64_t{std::llround(std::max(
                                 tuning::kMinBudgetWords,
                                 share * static_cast<double>(device_.memory) / kElementBytes))});
  }

  /// The tasks up to the last whose checkpoints are not far smaller than `max_footprint`'s.
  [[nodiscard]] std::size_t count_large_tasks(std::span<const int> tasks,
                                              const Footprint& max_footprint) const {
    const auto last = std::ranges::find_if(tasks.rbegin(), tasks.rend(), [&](int index) {
      return get_estimate(index).footprint.total_word_count >=
             max_footprint.total_word_count / tuning::kMaxFootprintRatio;
    });
    return checked_cast<std::size_t>(tasks.rend() - last);
  }

  /// Reduces the launch until it fits: sparser checkpoints, then fewer workers, then fewer pairs,
  /// and finally a smaller worker.
  void add_launches(std::span<const int> tasks, const BlockShape& block, int blocks) {
    Footprint max_footprint;
    double cost = 1;
    std::int64_t ops = 0;
    for (const int index : tasks) {
      max_footprint.merge(get_estimate(index).footprint);
      cost += get_estimate(index).cost;
      ops += get_estimate(index).max_op_count;
    }
    const std::int64_t pairs = std::ssize(tasks);
    const std::int64_t result_words =
        kElementsOf<LaunchCounters> + round_up(ops, 4) +
        (pairs * (kElementsOf<PairResult> + kElementsOf<LaunchEntry>));
    const std::int64_t non_store_words =
        kElementsOf<GroupBarrierState> +
        (block.shared ? 0 : std::int64_t{blocks} * block.scratch_words);

    max_footprint.can_split_segments = max_footprint.can_split_segments && pairs == 1;
    shrink_to_capacity(max_footprint, budget_ - result_words - non_store_words);

    std::int64_t workers = std::min(pairs, get_max_blocks(block) / blocks);
    // The launch targets its share of the memory, and prefers fewer workers to sparser checkpoints
    // down to `min_workers`.
    const double share = std::min(1.0, cost / get_concurrent_cost());
    const bool fixed = blocks > 1 || hints_.workers > 0;
    const std::int64_t min_workers =
        fixed
            ? workers
            : std::clamp<std::int64_t>(
                  std::llround(tuning::kMinWorkerShareFactor * share * block.resident), 1, workers);
    const std::int64_t target_words = hints_.workers > 0 ? budget_ : compute_budget_share(share);
    const int spacing = choose_spacing(
        max_footprint, ((target_words - result_words) / min_workers) - non_store_words);
    if (const std::size_t count = count_large_tasks(tasks, max_footprint);
        spacing > 1 && !fixed && count < tasks.size()) {
      add_launches(tasks.first(count), block, blocks);
      add_launches(tasks.subspan(count), block, blocks);
      return;
    }
    const std::int64_t per_worker = get_store_word_count(max_footprint, spacing) + non_store_words;
    if (blocks == 1) {
      const std::int64_t max_workers =
          std::clamp<std::int64_t>((budget_ - result_words) / per_worker, 1, workers);
      workers =
          std::min(max_workers, std::max(min_workers, (target_words - result_words) / per_worker));
    }
    const std::int64_t total = multiply_add(per_worker, workers, result_words);

    // With a worker for each pair, fewer pairs would take as long.
    const double busy_fraction = std::min(1.0, static_cast<double>(workers) / block.resident);
    const bool is_too_long = pairs > workers && cost / busy_fraction > get_launch_time_limit();

    if (total <= budget_ && (pairs == 1 || result_words <= budget_ / 2) && !is_too_long) {
      launches_.push_back(make_launch(tasks, block, blocks, checked_cast<int>(workers),
                                      make_store_layout(max_footprint, spacing)));
    } else if (pairs > 1) {
      add_launches(tasks.first(tasks.size() / 2), block, blocks);
      add_launches(tasks.subspan(tasks.size() / 2), block, blocks);
    } else if (!block.shared && block.warps * blocks > 1) {
      add_launches(tasks,
                   blocks > 1 ? block
                              : plan_align_block(parameters_, device_, Algorithm::wavefront,
                                                 block.warps / 2),
                   std::max(1, blocks / 2));
    } else {
      throw_workspace_limit_error(parameters_, get_task(tasks.front()),
                                  multiply_add(total, kElementBytes, 0), device_.memory);
    }
  }

  [[nodiscard]] Launch make_launch(std::span<const int> tasks, const BlockShape& block, int blocks,
                                   int workers, const StoreLayout& store) const {
    Launch launch{{},
                  {tasks.begin(), tasks.end()},
                  0,
                  block,
                  blocks,
                  workers,
                  store,
                  {},
                  get_estimate(tasks.front()).algorithm,
                  tuning::kPlanSlots / concurrency_};
    launch.entries.reserve(tasks.size());
    std::int64_t ops = 0;
    for (const int index : tasks) {
      launch.entries.push_back(
          {get_task(index).device_pair_index, get_task(index).ceiling, checked_cast<int>(ops)});
      launch.ceiling = std::max(launch.ceiling, get_task(index).ceiling);
      ops += get_estimate(index).max_op_count;
    }
    const std::int64_t pairs = std::ssize(tasks);
    WorkspaceLayout& layout = launch.layout;
    layout.results = kElementsOf<LaunchCounters>;
    layout.ops = checked_cast<int>(multiply_add(pairs, kElementsOf<PairResult>, layout.results));
    layout.barriers = checked_cast<int>(layout.ops + round_up(ops, 4));
    layout.entries =
        checked_cast<int>(multiply_add(workers, kElementsOf<GroupBarrierState>, layout.barriers));
    layout.workers =
        checked_cast<int>(multiply_add(pairs, kElementsOf<LaunchEntry>, layout.entries));
    layout.worker_scratch = store.get_word_count();
    layout.per_worker = checked_cast<int>(
        multiply_add(block.shared ? 0 : blocks, block.scratch_words, store.get_word_count()));
    layout.total = checked_cast<int>(multiply_add(layout.per_worker, workers, layout.workers));
    return launch;
  }

  const Parameters& parameters_;
  const Hints& hints_;
  const DeviceLimits& device_;
  std::span<const Task> tasks_;
  std::int64_t budget_;  ///< The most elements of one launch.
  double total_cost_ = 1;
  int concurrency_ = tuning::kMaxConcurrentBatches;
  std::vector<TaskEstimate> estimates_;
  std::vector<Launch> launches_;
};

}  // namespace

BlockShape plan_dp_probe_block(const Parameters& parameters, const DeviceLimits& device) {
  return add_resident_count(parameters, device, Kernel::dp_probe,
                            {1, dp::kWarpLetterWordCount, true}, kMaxWarps);
}

int get_dp_probe_word_count(const Parameters& parameters) {
  return dp::with_format(parameters.costs, []<class F>(F) { return dp::kProbeWordCount<F>; });
}

BlockShape plan_probe_block(const Parameters& parameters, const DeviceLimits& device) {
  const int words = get_scratch_shape(parameters).get_probe_word_count(parameters.penalties);
  const bool shared = fits_shared_memory(device, words);
  return add_resident_count(parameters, device, Kernel::probe, {1, words, shared},
                            shared ? kMaxWarps : tuning::kGlobalScratchProbeWarps);
}

std::vector<Launch> plan_launches(const Parameters& parameters, const Hints& hints,
                                  const DeviceLimits& device, std::span<const Task> tasks) {
  return Planner(parameters, hints, device, tasks).run();
}

}  // namespace wavetile::plan
