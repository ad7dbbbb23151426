#include <gtest/gtest.h>

#include <string>

#include "plan/cases.hpp"
#include "plan/planner.hpp"
#include "plan/task_result.hpp"
#include "wavetile/errors.hpp"

namespace wavetile::test {
namespace {

plan::Parameters make_preset_parameters(const char* name, plan::DeviceKind device,
                                        Algorithm algorithm = Algorithm::automatic) {
  Options options;
  options.scoring = preset(name);
  options.cigar = true;
  options.algorithm = algorithm;
  return plan::make_parameters(make_model(options), device);
}

TEST(CostModel, SelectsTheDpForHighPenaltiesOnBothDevices) {
  for (const plan::DeviceKind device : {plan::DeviceKind::cpu, plan::DeviceKind::gpu}) {
    const plan::Parameters parameters = make_preset_parameters("map-ont", device);
    EXPECT_EQ(plan::select_algorithm(parameters, make_task(10000, 10000, 8000)), Algorithm::dp);
    EXPECT_EQ(plan::select_algorithm(parameters, make_task(10000, 10000, 100)),
              Algorithm::wavefront);
  }
}

TEST(CostModel, OnlyTheDpScoresAmbiguousLetters) {
  const plan::Parameters parameters =
      make_preset_parameters("map-ont", plan::DeviceKind::gpu, Algorithm::wavefront);
  plan::Task task = make_task(10000, 10000, 8000);
  EXPECT_EQ(plan::select_algorithm(parameters, task), Algorithm::wavefront);
  task.packed.planes = 2;
  EXPECT_EQ(plan::select_algorithm(parameters, task), Algorithm::dp);
}

TEST(CostModel, RefusesACeilingPastTheRangeOfTheDp) {
  const plan::Parameters parameters =
      make_preset_parameters("asm5", plan::DeviceKind::gpu, Algorithm::dp);
  EXPECT_THROW(plan::select_algorithm(parameters, make_task(1 << 27, 1 << 27, (1 << 29) + 1)),
               LimitError);
}

TEST(CostModel, LogsOnlyAPairThatIsExpectedToTakeOverTenSeconds) {
  const plan::Parameters parameters = make_preset_parameters("map-ont", plan::DeviceKind::cpu);
  std::string messages;
  const SlowPairHandler handler = [&](std::int64_t pair, std::string_view description) {
    messages += std::to_string(pair) + ": " + std::string(description) + "\n";
  };
  const auto prepare = [&](int length, std::optional<std::int64_t> cut_pair) {
    Slice slice;
    slice.slow_pair_sink = {&handler, cut_pair};
    plan::Task task{5, {0, length, length + 7, 1}, length};
    PairResult result = make_pair_result(PairState::bounded, length);
    EXPECT_TRUE(plan::prepare_next_attempt(parameters, 0, task, result, slice));
    return std::exchange(messages, {});
  };
  EXPECT_EQ(prepare(10'000, std::nullopt), "");
  EXPECT_TRUE(prepare(3'000'000, std::nullopt).starts_with("5: 3000000 query and 3000007 target"));
  EXPECT_TRUE(prepare(3'000'000, 2).starts_with("2: a segment of 3000000 query"));
}

TEST(CostModel, TriesTheWavefrontFirstUnderABoundOfUnrelatedSequences) {
  const plan::Parameters parameters = make_preset_parameters("map-ont", plan::DeviceKind::cpu);
  constexpr int kLength = 60'000;
  Slice slice;
  PairResult result = make_pair_result(PairState::bounded, 0);
  plan::Task similar{0, {0, kLength, kLength, 1}, kLength};
  ASSERT_TRUE(plan::prepare_next_attempt(parameters, 0, similar, result, slice));
  EXPECT_EQ(similar.algorithm, Algorithm::dp);

  plan::Task suspect{0, {0, kLength, kLength, 1}, 3 * kLength};
  ASSERT_TRUE(plan::prepare_next_attempt(parameters, 0, suspect, result, slice));
  EXPECT_EQ(suspect.algorithm, Algorithm::wavefront);
  const double trial_time = plan::estimate_cost(parameters, suspect);
  ASSERT_TRUE(plan::prepare_next_attempt(parameters, 0, suspect, result, slice));
  EXPECT_EQ(suspect.algorithm, Algorithm::dp);
  EXPECT_EQ(suspect.ceiling, 3 * kLength);
  EXPECT_LT(trial_time, plan::estimate_cost(parameters, suspect) / 10);
}

// Two bacterial strains, a chromosome, and the longest pair at about 1% divergence.
TEST(CostModel, PlansTheLongestPairsUnderDefaultMemory) {
  const plan::Parameters parameters = make_preset_parameters("asm5", plan::DeviceKind::gpu);
  plan::DeviceLimits device;
  device.memory /= 2;
  for (const auto& [length, ceiling] :
       {std::pair{2'800'000, 2'000'000}, std::pair{50'000'000, 15'000'000},
        std::pair{(1 << 28) - 1, 80'000'000}}) {
    plan::Task task = make_task(length, length, ceiling);
    task.algorithm = plan::select_algorithm(parameters, task);
    const std::vector<plan::Launch> launches =
        plan::plan_launches(parameters, {}, device, {&task, 1});
    ASSERT_EQ(launches.size(), 1U);
    EXPECT_EQ(launches[0].algorithm, Algorithm::dp);
    EXPECT_GT(launches[0].blocks_per_worker, 1);
  }
}

}  // namespace
}  // namespace wavetile::test
