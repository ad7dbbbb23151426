// Which pairs the quick pass finishes. tests/core holds its results to the oracle.

#include <gtest/gtest.h>

#include "engine/harness.hpp"

namespace wavetile::test {
namespace {

/// Aligns the pairs as one batch, and returns how many the quick pass finished.
std::int64_t count_quick_pairs(const Options& options, const std::vector<Sequences>& sequences) {
  const auto pairs = make_views(sequences);
  Aligner aligner(options);
  EXPECT_EQ(format_results(aligner.submit(pairs).get()), align_on_cpu(pairs, options));
  return aligner.statistics().paths.quick_pass;
}

std::vector<Sequences> make_similar_pairs(int count, int length, double error_rate) {
  Generator generator(7);
  std::vector<Sequences> sequences(count);
  for (Sequences& pair : sequences) pair = generator.make_similar(length, error_rate);
  return sequences;
}

/// Their penalty of 100 is past the ceiling of 89 that sequences of their length get.
std::vector<Sequences> make_pairs_above_ceiling(std::size_t count) {
  return {count, {std::string(50, 'A'), std::string(50, 'C')}};
}

TEST(QuickPass, FinishesPairsWhoseWavefrontsSpanSeveralTiles) {
  for (const auto& [scoring, error_rate] : {std::pair{Scoring{}, 0.05},
                                            {Scoring{1, 0, 1}, 0.17},
                                            {Scoring{5, 3, 2}, 0.07},
                                            {Scoring{3, 0, 2}, 0.1}}) {
    Options options = make_gpu_options();
    options.scoring = scoring;
    EXPECT_EQ(count_quick_pairs(options, make_similar_pairs(8, 1100, error_rate)), 8);
  }
}

TEST(QuickPass, FinishesPairsWhoseFirstLevelIsWiderThanAWarp) {
  for (const Scoring& scoring : {Scoring{15, 1, 1}, {4, 14, 1}, {4, 6, 1, 0, 0, 4}}) {
    Options options = make_gpu_options();
    options.scoring = scoring;
    EXPECT_EQ(count_quick_pairs(options, make_similar_pairs(8, 300, 0.01)), 8);
  }
}

TEST(QuickPass, FinishesAPairAtItsCeilingAndNoneAbove) {
  const std::string target = Generator(8).make_letters(1200);
  std::string query = target;
  for (std::size_t i = 5; i < query.size(); i += 12) query[i] = query[i] == 'A' ? 'C' : 'A';
  Options options = make_gpu_options();
  options.hints.first_ceiling = 200;
  EXPECT_EQ(count_quick_pairs(options, {{query, target}}), 1);
  options.hints.first_ceiling = 199;
  EXPECT_EQ(count_quick_pairs(options, {{query, target}}), 0);
}

TEST(QuickPass, TakesAnyLetterButDefersLongTargetsAndHardPairs) {
  std::vector<Sequences> sequences = make_similar_pairs(3, 300, 0.05);
  sequences[1].target[7] = 'N';
  Generator generator(9);
  sequences.push_back(generator.make_unrelated(400, 400));
  const std::string letters = generator.make_letters(32768);
  sequences.push_back({letters, letters});
  sequences.push_back({letters, letters.substr(1)});
  EXPECT_EQ(count_quick_pairs(make_gpu_options(), sequences), 4);
}

TEST(QuickPass, PausesAfterABatchThatItMostlyDeferred) {
  const std::vector<Sequences> sequences = make_pairs_above_ceiling(100);
  Options options = make_gpu_options();
  Log log(options);
  Aligner aligner(options);
  for (int i = 0; i < 3; ++i)
    EXPECT_EQ(aligner.submit(make_views(sequences)).get()[99].score, -100);
  EXPECT_EQ(log.count("quick pass: "), 1);
}

TEST(QuickPass, RunsAgainWithAHigherCeilingThanTheOneThatFailed) {
  Options options = make_gpu_options();
  Log log(options);
  Aligner aligner(options);
  EXPECT_EQ(aligner.submit(make_views(make_pairs_above_ceiling(100))).get().size(), 100U);
  EXPECT_EQ(aligner.submit(make_views(make_similar_pairs(5, 600, 0.01))).get().size(), 5U);
  EXPECT_EQ(log.count("quick pass: 5 pairs finished"), 1);
}

TEST(QuickPass, IsSkippedWhenOnlyTheSequencesFit) {
  const std::vector<Sequences> sequences = make_similar_pairs(50, 600, 0.002);
  std::int64_t batch_bytes = 0;
  try {
    const EmulatorSetting free("FREE", 0);
    count_quick_pairs(make_gpu_options(), sequences);
  } catch (const DeviceError& error) {
    batch_bytes = std::stoll(std::string(error.what()).substr(std::size("cannot allocate")));
  }
  const EmulatorSetting free("FREE", batch_bytes);
  EXPECT_EQ(count_quick_pairs(make_gpu_options(), sequences), 0);
}

TEST(QuickPass, LeavesNoOperationsOfFilteredPairs) {
  std::vector<Sequences> sequences = make_similar_pairs(3, 300, 0.05);
  sequences.push_back({"ACGTACGTAC", "ACCTAGGTCC"});
  sequences.push_back({"GATTACA", "GATCACA"});
  for (const Device device : {Device::gpu, Device::cpu}) {
    for (const std::optional<Band> band : {std::optional<Band>{}, {Band{}}}) {
      Options options = make_gpu_options();
      options.device = device;
      options.band = band;
      options.max_score = 2;
      const Results results = Aligner(options).align(make_views(sequences));
      EXPECT_EQ(format_cigar(results.ops()), "3=1X3=");
      EXPECT_EQ(format_cigar(results.ops(4)), "3=1X3=");
    }
  }
}

TEST(QuickPass, IsPlannedWithinAnEighthOfTheMemory) {
  const std::vector<Sequences> sequences = make_similar_pairs(50, 1000, 0.02);
  Options options = make_gpu_options();
  const LaunchSummary uncapped =
      Aligner(options).plan(make_views(sequences)).quick_pass.value_or(LaunchSummary{});
  EXPECT_EQ(uncapped.ceiling, 256 + 50);
  options.memory = 4 * uncapped.bytes;
  const PlanSummary capped = Aligner(options).plan(make_views(sequences));
  const LaunchSummary pass = capped.quick_pass.value_or(LaunchSummary{});
  EXPECT_LE(pass.bytes, options.memory / 8);
  EXPECT_GT(pass.ceiling, 150);
  EXPECT_EQ(capped.settled_pairs, 50);
  options.memory = 100'000;
  EXPECT_FALSE(Aligner(options).plan(make_views(sequences)).quick_pass);
}

}  // namespace
}  // namespace wavetile::test
