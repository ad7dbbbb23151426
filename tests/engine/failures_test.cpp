#include <gtest/gtest.h>

#include <chrono>

#include "engine/harness.hpp"
#include "gpu/shared_gpu.hpp"
#include "model/model.hpp"
#include "support/tuning.hpp"

namespace wavetile::test {
namespace {

TEST(Failures, TheCpuAlignsAPairThatWouldOutlastTheWatchdog) {
  const EmulatorSetting setting("WATCHDOG", 1);
  Generator generator(9);
  const std::string identical(tuning::kWatchdogMaxBases + 1, 'A');
  Options options = make_gpu_options();
  options.scoring = {999, 1000, 997, 1, 1000};
  options.algorithm = Algorithm::wavefront;  // Its cost grows with these penalties.
  Aligner aligner(options);
  std::int64_t cpu_pair_count = 0;
  for (const Sequences& slow :
       {Sequences{identical, identical}, generator.make_unrelated(10, 150)}) {
    const Pair pair{slow.query, slow.target};
    EXPECT_EQ(format_results(aligner.align({&pair, 1})), align_on_cpu({&pair, 1}, options));
    EXPECT_EQ(aligner.statistics().cpu_pairs, ++cpu_pair_count);
  }
  const Pair quick{"GATTACA", "GATTACA"};
  EXPECT_EQ(aligner.align({&quick, 1})[0].score, 0);
  EXPECT_EQ(aligner.statistics().gpu_pairs, 1);
}

TEST(Failures, AGpuWhoseMemoryIsTakenGivesTheSameResultsOrAnError) {
  Generator generator(1);
  const std::vector sequences{generator.make_unrelated(500, 500),
                              generator.make_unrelated(480, 510)};
  const auto pairs = make_views(sequences);
  const Lines expected = align_on_cpu(pairs);
  Options options = make_gpu_options();
  options.algorithm = Algorithm::wavefront;  // Its smallest workspace exceeds the batch.
  const std::int64_t required_bytes = Aligner(options).plan(pairs).launches.at(0).bytes;

  // As memory shrinks: the same results, then no memory for a workspace, then none for the
  // sequences.
  std::string outcome_sequence;
  for (std::int64_t largest = required_bytes - 1; largest > 100; largest /= 2) {
    const EmulatorSetting setting("LARGEST", largest);
    Aligner aligner(options);
    char outcome = 'R';
    try {
      EXPECT_EQ(format_results(aligner.align(pairs)), expected);
      EXPECT_LE(aligner.statistics().peak_workspace_bytes, largest);
    } catch (const LimitError&) {
      outcome = 'L';
    } catch (const DeviceError& error) {
      EXPECT_TRUE(std::string_view(error.what()).starts_with("cannot allocate "));
      outcome = 'D';
    }
    if (!outcome_sequence.ends_with(outcome)) outcome_sequence += outcome;
  }
  EXPECT_EQ(outcome_sequence, "RLD");
}

TEST(Failures, ABatchThatWaitsForMemoryGetsTheWorkspacesThatOthersLeave) {
  constexpr std::int64_t kMebibyte = 1 << 20;
  const EmulatorSetting free("FREE", 5 * kMebibyte);
  gpu::SharedGpu shared(gpu::open_gpu(0, make_model({})), 8 * kMebibyte);
  auto batch = shared.batches.acquire(kMebibyte, false);
  auto workspace = shared.workspaces.acquire(4 * kMebibyte, false);
  auto waiting = std::async(std::launch::async,
                            [&] { return shared.batches.acquire(2 * kMebibyte, true) != nullptr; });
  EXPECT_EQ(waiting.wait_for(std::chrono::milliseconds(20)), std::future_status::timeout);
  workspace.reset();
  batch.reset();
  EXPECT_TRUE(waiting.get());
}

TEST(Failures, APairIsNotRefusedForMemoryThatOtherBatchesTook) {
  Generator generator(7);
  const std::string letters = generator.make_letters(1'000'000);
  const std::vector<Sequences> large{{letters, letters}};
  const std::vector hard{generator.make_unrelated(300, 300)};
  // The first batch leaves a block of 2 MiB, which the second reuses.
  const EmulatorSetting free("FREE", (2 << 20) + 1000);
  Aligner aligner(make_gpu_options());
  EXPECT_EQ(aligner.align(make_views(large))[0].score, 0);
  EXPECT_EQ(format_results(aligner.align(make_views(hard))), align_on_cpu(make_views(hard)));
}

TEST(Failures, APairPastTheCapFailsOnlyItsOwnCallersBatch) {
  const auto good = make_reads(2, 10);
  auto bad = make_reads(3, 5);
  bad[3] = Generator(3).make_unrelated(10, 3000);
  Options options = make_gpu_options();
  options.algorithm = Algorithm::wavefront;
  options.memory = 32 << 10;
  StartGate gate(options);
  Aligner aligner(options);
  auto before = aligner.submit(make_views(good));
  auto failing = aligner.submit(make_views(bad));
  auto after = aligner.submit(make_views(good));
  gate.open();

  const Lines expected = align_on_cpu(make_views(good));
  EXPECT_EQ(format_results(before.get()), expected);
  EXPECT_EQ(format_results(after.get()), expected);
  const auto failure = failing.share();
  try {
    failure.get();
    ADD_FAILURE() << "the pair was not refused";
  } catch (const LimitError& error) {
    EXPECT_EQ(error.pair(), 3);
  }
  EXPECT_EQ(format_results(aligner.align(make_views(good))), expected);
  EXPECT_EQ(aligner.statistics().gpu_pairs, 30);
}

TEST(Failures, AFaultInAnyDeviceCallFailsOneBatchAtMost) {
  const std::vector sequences{Generator(4).make_similar(30, 0.05),
                              Generator(4).make_unrelated(60, 60)};
  const auto pairs = make_views(sequences);
  Options options = make_gpu_options();
  options.hints.first_ceiling = 10;  // So that a second round of launches is hit as well.
  const Lines expected = align_on_cpu(pairs);
  int call = 3;  // The first two open the GPU and pin a block.
  for (;; ++call) {
    SCOPED_TRACE(call);
    const EmulatorSetting get_failure("FAULT", call);
    Aligner aligner(options);
    const auto first = aligner.submit(pairs).share();
    try {
      EXPECT_EQ(format_results(first.get()), expected);
      break;
    } catch (const DeviceError& error) {
      EXPECT_STREQ(error.what(), "CUDA failed: injected fault");
    }
    EXPECT_EQ(format_results(aligner.align(pairs)), expected);
    EXPECT_EQ(aligner.statistics().gpu_pairs, 2);
  }
  EXPECT_GT(call, 20);
}

TEST(Failures, AGpuThatCannotStartFailsEveryCallOrLeavesItToTheCpu) {
  const auto sequences = make_reads(5, 40);
  const auto pairs = make_views(sequences);
  Options options = make_gpu_options();
  options.gpus = {0, 2};
  Aligner gpu_only(options);
  EXPECT_THROW(gpu_only.submit(pairs).get(), DeviceError);
  EXPECT_THROW((void)gpu_only.align(pairs), DeviceError);
  EXPECT_THROW(gpu_only.warm_up(), DeviceError);

  options.device = Device::automatic;
  Log log(options);
  Aligner with_fallback(options);
  EXPECT_FALSE(with_fallback.warm_up());
  EXPECT_EQ(format_results(with_fallback.align(pairs)), align_on_cpu(pairs));
  EXPECT_EQ(log.count("so the CPU aligns: CUDA failed to open GPU 2"), 1);
}

// The failure races with the call's first slices.
TEST(Failures, TheCpuNeverReplacesARequiredGpu) {
  const auto sequences = make_reads(5, 40);
  const auto pairs = make_views(sequences);
  Options options = make_gpu_options();
  options.gpus = {2};
  for (int attempt = 0; attempt < 300; ++attempt) {
    Aligner aligner(options);
    ASSERT_THROW((void)aligner.align(pairs), DeviceError);
    ASSERT_EQ(aligner.statistics().cpu_pairs, 0);
  }
}

/// Destroys an aligner after `awaited` of its batches, and counts those that it abandons.
int count_abandoned_batches(Device device, int awaited) {
  const auto sequences = make_reads(6, 35);
  const auto pairs = make_views(sequences);
  Options options = make_gpu_options();
  options.device = device;
  std::vector<std::shared_future<Results>> futures(3);
  {
    Aligner aligner(options);
    for (int i = 0; i < std::ssize(futures); ++i) {
      futures[i] = aligner.submit(pairs);
      if (i < awaited) futures[i].wait();
    }
  }
  int abandoned = 0;
  for (const auto& future : futures) {
    EXPECT_EQ(future.wait_for(std::chrono::seconds(0)), std::future_status::ready);
    try {
      EXPECT_EQ(format_results(future.get()), align_on_cpu(pairs));
    } catch (const Error& error) {
      EXPECT_STREQ(error.what(), "the aligner was destroyed before the batch was done");
      ++abandoned;
    }
  }
  return abandoned;
}

TEST(Failures, DestroyingAnAlignerCompletesItsPendingBatches) {
  EXPECT_LE(count_abandoned_batches(Device::gpu, 1), 2);
  EXPECT_LE(count_abandoned_batches(Device::automatic, 1), 2);
  const EmulatorSetting start("START_MS", 500);
  EXPECT_GT(count_abandoned_batches(Device::gpu, 0), 0);
}

}  // namespace

}  // namespace wavetile::test
