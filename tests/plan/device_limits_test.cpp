#include "plan/device_limits.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <vector>

#include "engine/device_pool.hpp"
#include "plan/cases.hpp"
#include "plan/cost_model.hpp"
#include "plan/quick_pass.hpp"
#include "plan/short_pair_pass.hpp"

namespace wavetile::test {
namespace {

/// A GPU as NVIDIA's data sheets and cuda_occupancy.h describe it.
struct GpuModel {
  const char* name;
  int compute_capability;
  int multiprocessor_count;
  int shared_kib;
  int max_block_count;  ///< Per multiprocessor.
  int max_warp_count;
  int memory_gib;

  [[nodiscard]] int get_reserved_bytes() const { return compute_capability < 80 ? 0 : 1024; }

  /// With the most registers that the kernel's launch bounds allow.
  [[nodiscard]] int get_occupancy(plan::Kernel kernel, const plan::BlockShape& block) const {
    const int register_warps = kernel == plan::Kernel::quick && max_block_count == 32 ? 32 : 16;
    const int bytes = round_up((block.shared ? 4 * block.scratch_words : 0) + get_reserved_bytes(),
                               compute_capability < 80 ? 256 : 128);
    return std::min({max_block_count, std::min(max_warp_count, register_warps) / block.warps,
                     (shared_kib << 10) / std::max(bytes, 1)});
  }

  [[nodiscard]] int count_resident_blocks(plan::Kernel kernel,
                                          const plan::BlockShape& block) const {
    return multiprocessor_count * get_occupancy(kernel, block);
  }

  [[nodiscard]] plan::DeviceLimits make_limits() const {
    return {.name = name,
            .compute_capability = compute_capability,
            .multiprocessors = multiprocessor_count,
            .shared_per_multiprocessor = shared_kib << 10,
            .shared_per_block = (shared_kib << 10) - get_reserved_bytes(),
            .memory = std::int64_t{memory_gib} << 29,
            .get_occupancy = [this](const plan::Parameters&, plan::Kernel kernel,
                                    const plan::BlockShape& block) {
              return get_occupancy(kernel, block);
            }};
  }
};

constexpr GpuModel kT4{"T4", 75, 40, 64, 16, 32, 15};
constexpr GpuModel kL4{"L4", 89, 58, 100, 24, 48, 22};
constexpr GpuModel kH100{"H100", 90, 132, 228, 32, 64, 79};
constexpr GpuModel kRtxPro6000{"RTX PRO 6000", 120, 188, 100, 24, 48, 95};
constexpr GpuModel kGb10{"GB10", 121, 48, 100, 24, 48, 60};
constexpr GpuModel kGpuModels[] = {kT4,
                                   {"A100", 80, 108, 164, 32, 64, 39},
                                   {"A100 MIG 1g.5gb", 80, 14, 164, 32, 64, 4},
                                   {"A10", 86, 72, 100, 16, 48, 22},
                                   kL4,
                                   {"RTX 4090", 89, 128, 100, 24, 48, 23},
                                   kH100,
                                   kRtxPro6000,
                                   kGb10};

plan::Parameters make_device_parameters(Options options, const plan::DeviceLimits& device) {
  options.cigar = true;
  return plan::make_parameters(make_model(options), device);
}

std::vector<plan::Task> make_tasks(int count, int length, int ceiling, Algorithm algorithm) {
  plan::Task task = make_task(length, length, ceiling);
  task.algorithm = algorithm;
  return std::vector(count, task);
}

void expect_pre_passes_fit(const GpuModel& gpu, const plan::Parameters& parameters,
                           const Hints& hints) {
  const plan::DeviceLimits device = gpu.make_limits();
  const plan::BlockShape probe = plan::plan_probe_block(parameters, device);
  EXPECT_LE(probe.resident, gpu.count_resident_blocks(plan::Kernel::probe, probe));
  const plan::BlockShape dp_probe = plan::plan_dp_probe_block(parameters, device);
  EXPECT_EQ(dp_probe.resident, gpu.count_resident_blocks(plan::Kernel::dp_probe, dp_probe));
  // `Hints::workers` may exceed the resident blocks of these two, which are not cooperative.
  if (const auto quick = plan::plan_quick_pass(parameters, hints, device, 60'000, 150)) {
    EXPECT_LE(4 * quick->scratch_words, 48 << 10);
    EXPECT_EQ(quick->blocks, hints.workers > 0
                                 ? hints.workers
                                 : gpu.count_resident_blocks(plan::Kernel::quick,
                                                             {1, quick->scratch_words, true}));
  }
  if (const auto pass = plan::plan_short_pair_pass(parameters, hints, device, 60'000, 300, 300);
      pass && hints.workers == 0) {
    constexpr int kWarpsAtMaxRegisters = 8;
    EXPECT_LE(pass->blocks * plan::ShortPairPass::kBlockWarps,
              kWarpsAtMaxRegisters * gpu.multiprocessor_count);
  }
}

/// Returns the number of cooperative launches.
int expect_launches_fit(const GpuModel& gpu, const plan::Parameters& parameters, const Hints& hints,
                        const std::vector<plan::Task>& tasks) {
  const plan::DeviceLimits device = gpu.make_limits();
  int cooperative_count = 0;
  for (const plan::Launch& launch : plan::plan_launches(parameters, hints, device, tasks)) {
    const plan::Kernel kernel =
        launch.algorithm == Algorithm::dp ? plan::Kernel::dp_align : plan::Kernel::align;
    const int resident_count = gpu.count_resident_blocks(kernel, launch.block);
    EXPECT_GT(resident_count, 0);
    EXPECT_LE(launch.get_bytes(), device.memory);
    if (launch.blocks_per_worker > 1 || hints.workers == 0) {
      EXPECT_LE(launch.workers * launch.blocks_per_worker, resident_count);
    }
    cooperative_count += launch.blocks_per_worker > 1;
  }
  return cooperative_count;
}

TEST(DeviceLimits, PlansOfEveryKernelFitEveryModel) {
  for (const GpuModel& gpu : kGpuModels) {
    int cooperative_count = 0;
    for (int seed = 0; seed < 20 && !HasFailure(); ++seed) {
      SCOPED_TRACE(std::string(gpu.name) + ", seed " + std::to_string(seed));
      Generator random(seed);
      Options options;
      options.scoring = seed == 0 ? options.scoring : random.make_scoring();
      const plan::Parameters parameters = make_device_parameters(options, gpu.make_limits());
      for (const Hints& hints :
           {Hints{}, Hints{.threads_per_block = 32}, Hints{.threads_per_block = 96},
            Hints{.threads_per_block = 1024}, Hints{.threads_per_block = 32, .workers = 5000}}) {
        expect_pre_passes_fit(gpu, parameters, hints);
        for (const Algorithm algorithm : {Algorithm::wavefront, Algorithm::dp}) {
          for (const auto& tasks : {make_tasks(3, 1'000'000, 200'000, algorithm),
                                    make_tasks(300, 10'000, 3000, algorithm)}) {
            cooperative_count += expect_launches_fit(gpu, parameters, hints, tasks);
          }
        }
      }
    }
    EXPECT_GT(cooperative_count, 50) << gpu.name;
  }
}

TEST(DeviceLimits, CooperativeLaunchesRespectTheSharedMemoryAllocationUnit) {
  Options options;
  options.scoring = {.mismatch = 4, .gap_open = 2, .gap_extend = 2};
  for (const auto& [gpu, expected_count] : {std::pair{&kRtxPro6000, 1880}, {&kGb10, 480}}) {
    const plan::DeviceLimits device = gpu->make_limits();
    const auto launches =
        plan::plan_launches(make_device_parameters(options, device), {.threads_per_block = 32},
                            device, make_tasks(1, 1'000'000, 1'000'000, Algorithm::wavefront));
    EXPECT_EQ(launches.at(0).block.resident, expected_count);
    EXPECT_EQ(launches.at(0).blocks_per_worker, expected_count);
  }
}

TEST(DeviceLimits, ModelDeviceHasTheOccupancyAndRatesOfAnH100) {
  for (int seed = 0; seed < 200; ++seed) {
    Generator random(seed);
    const Model model = make_model(make_random_options(random));
    const plan::Parameters parameters = plan::make_parameters(model, kH100.make_limits());
    const plan::Parameters unscaled = plan::make_parameters(model, plan::DeviceKind::gpu);
    EXPECT_EQ(parameters.dp_rates.cell, unscaled.dp_rates.cell);
    EXPECT_EQ(parameters.wavefront_rates.cell, unscaled.wavefront_rates.cell);
    EXPECT_EQ(plan::plan_probe_block(parameters, {}).resident,
              plan::plan_probe_block(parameters, kH100.make_limits()).resident);
  }
}

TEST(DeviceLimits, CostsGrowOnASmallerGpuWithoutDpx) {
  const auto estimate_dp_cost = [](const GpuModel& gpu) {
    return plan::estimate_cost(make_device_parameters({}, gpu.make_limits()), Algorithm::dp,
                               make_task(30'000, 30'000, 0).packed, 8000);
  };
  EXPECT_GT(estimate_dp_cost(kL4), 1.1 * estimate_dp_cost(kH100) * 132 / 58);
  EXPECT_GT(estimate_dp_cost(kT4), 2 * estimate_dp_cost(kH100) * 132 / 40);
}

/// At the rate per block of a full device.
double estimate_launch_time(const plan::Parameters& parameters, const plan::Launch& launch,
                            const plan::Task& task) {
  const double cost = plan::estimate_cost(parameters, task.algorithm, task.packed, task.ceiling);
  return cost * static_cast<double>(launch.entries.size()) * launch.block.resident /
         (launch.workers * launch.blocks_per_worker);
}

TEST(DeviceLimits, LaunchesUnderAWatchdogAreBoundedInTime) {
  // The warps of a worker are rounded down to a power of two.
  constexpr double kLimit = 2 * tuning::kWatchdogLaunchNanoseconds;
  plan::DeviceLimits device = kL4.make_limits();
  const plan::Parameters parameters = make_device_parameters({}, device);
  for (const Algorithm algorithm : {Algorithm::wavefront, Algorithm::dp}) {
    for (const auto& tasks : {make_tasks(20'000, 30'000, 20'000, algorithm),
                              make_tasks(100, 400'000, 200'000, algorithm)}) {
      for (const bool has_watchdog : {false, true}) {
        device.has_watchdog = has_watchdog;
        const auto launches = plan::plan_launches(parameters, {}, device, tasks);
        double max_time = 0;
        double total_time = 0;
        std::size_t pair_count = 0;
        for (const plan::Launch& launch : launches) {
          const double time = estimate_launch_time(parameters, launch, tasks.front());
          max_time = std::max(max_time, time);
          total_time += time;
          pair_count += launch.entries.size();
        }
        EXPECT_EQ(max_time <= kLimit, has_watchdog) << max_time;
        EXPECT_EQ(pair_count, tasks.size());
        // The launches are split no further than needed.
        EXPECT_GT(total_time / static_cast<double>(launches.size()), kLimit / 8);
      }
    }
  }
}

TEST(DeviceLimits, PairAboveTheWatchdogLimitHasALaunchOfItsOwn) {
  plan::DeviceLimits device = kL4.make_limits();
  device.has_watchdog = true;
  const auto launches = plan::plan_launches(make_device_parameters({}, device), {}, device,
                                            make_tasks(3, 5'000'000, 2'000'000, Algorithm::dp));
  ASSERT_EQ(launches.size(), 3U);
  EXPECT_EQ(launches[0].blocks_per_worker, launches[0].block.resident);
}

TEST(DeviceLimits, IntegratedGpuLeavesTheCpuItsBudget) {
  plan::DeviceLimits device{.memory = 1000};
  EXPECT_EQ(engine::get_gpu_budget({}, device), 500);
  device.is_integrated = true;
  EXPECT_EQ(engine::get_gpu_budget({}, device), 250);
}

}  // namespace
}  // namespace wavetile::test
