// Workers of several warps and of several blocks. A short query in a long target with free ends has
// wide wavefronts from its first score on, which makes them affordable to emulate.

#include <gtest/gtest.h>

#include "engine/harness.hpp"

namespace wavetile::test {
namespace {

Sequences make_infix_pair(std::uint64_t seed, int target_length, double error_rate) {
  Generator generator(seed);
  const std::string target = generator.make_letters(target_length);
  return {generator.mutate(target.substr(generator.draw_integer(0, target_length - 150), 150),
                           error_rate),
          target};
}

Options make_infix_options() {
  Options options = make_gpu_options();
  options.algorithm = Algorithm::wavefront;
  options.free_ends = mode("infix");
  return options;
}

/// Aligns the pairs in the one launch that is planned for them, and returns that.
LaunchSummary run_launch(Options options, const std::vector<Sequences>& sequences) {
  const auto pairs = make_views(sequences);
  const Lines expected = align_on_cpu(pairs, options);
  Log log(options);
  Aligner aligner(options);
  const PlanSummary plan = aligner.plan(pairs);
  EXPECT_EQ(plan.launches.size(), 1U);
  const LaunchSummary launch = plan.launches.at(0);
  EXPECT_EQ(format_results(aligner.submit(pairs).get()), expected);
  EXPECT_EQ(aligner.statistics().paths.wavefront, std::ssize(pairs));
  EXPECT_GE(
      log.count(std::to_string(launch.blocks) + " blocks of " +
                std::to_string(launch.threads_per_block) + " threads, " +
                std::to_string(launch.blocks / launch.workers) + " a worker, checkpoint spacing " +
                std::to_string(launch.checkpoint_spacing) + ","),
      1);
  return launch;
}

void expect_several_blocks(const Options& options, std::int64_t spacing,
                           const Sequences& pair = make_infix_pair(1, 7000, 0.15)) {
  const LaunchSummary launch = run_launch(options, {pair});
  EXPECT_GT(launch.blocks, launch.workers);
  EXPECT_EQ(launch.checkpoint_spacing, spacing);
}

/// A band is as wide from its first score on.
Options make_band_options() {
  Options options = make_gpu_options();
  options.band = Band{.width = 7168};
  return options;
}

TEST(Workers, SeveralBlocksShareAPair) { expect_several_blocks(make_infix_options(), 1); }

TEST(Workers, SeveralBlocksShareAPairWithoutACigar) {
  Options options = make_infix_options();
  options.cigar = false;
  expect_several_blocks(options, 0);
}

TEST(Workers, SeveralBlocksShareABand) {
  expect_several_blocks(make_band_options(), 1, Generator(1).make_similar(4000, 0.005));
}

TEST(Workers, SeveralBlocksShareAPairWithScratchInGlobalMemory) {
  Options options = make_infix_options();
  options.scoring = {1, 50, 1};
  expect_several_blocks(options, 1);
}

TEST(Workers, SeveralBlocksKeepSparseCheckpoints) {
  for (Options options : {make_infix_options(), make_band_options()}) {
    const std::vector sequences{options.band ? Generator(2).make_similar(4000, 0.015)
                                             : make_infix_pair(2, 7000, 0.4)};
    options.hints.threads_per_block = options.band ? 96 : 0;
    options.memory = Aligner(options).plan(make_views(sequences)).launches.at(0).bytes - 1;
    const LaunchSummary launch = run_launch(options, sequences);
    EXPECT_GT(launch.blocks, launch.workers);
    EXPECT_GT(launch.checkpoint_spacing, 1);
  }
}

TEST(Workers, ABlockOfSeveralWarpsTakesPairsInSequence) {
  // Under the last, a cell reads what adjacent diagonals wrote last, with only a barrier in
  // between.
  for (const Scoring& scoring : {Scoring{}, Scoring{3, 4, 1}, Scoring{2, 0, 1}}) {
    Options options = make_infix_options();
    options.scoring = scoring;
    options.hints = {.threads_per_block = 128, .workers = 2};
    std::vector<Sequences> sequences(4);
    for (int i = 0; i < 4; ++i) sequences[i] = make_infix_pair(i, 1000, 0.15);
    const LaunchSummary launch = run_launch(options, sequences);
    EXPECT_EQ(launch.threads_per_block, 128);
    EXPECT_EQ(launch.workers, 2);
    EXPECT_EQ(launch.pairs, 4);
  }
}

TEST(Workers, AnAdjustedHintIsReportedOnce) {
  const auto sequences = make_reads(1, 5);
  Options options = make_gpu_options();
  options.hints.threads_per_block = 1024;
  Log log(options);
  Aligner aligner(options);
  for (int i = 0; i < 2; ++i) EXPECT_EQ(aligner.align(make_views(sequences)).size(), 5U);
  EXPECT_EQ(log.count("hints adjusted to fit: "), 1);
}

}  // namespace
}  // namespace wavetile::test
