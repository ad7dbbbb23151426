#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <deque>
#include <semaphore>
#include <thread>

#include "cpu/packer.hpp"
#include "engine/assemble.hpp"
#include "engine/harness.hpp"
#include "engine/scheduler.hpp"
#include "model/model.hpp"

namespace wavetile::test {
namespace {

Options make_automatic_options() {
  Options options = make_gpu_options();
  options.device = Device::automatic;
  return options;
}

TEST(Scheduling, TheGpuTakesOverFromABusyCpu) {
  // Long matches are cheap to emulate, and make a batch too large to count as tiny.
  auto sequences = make_reads(1, 10);
  sequences.push_back(Generator(1).make_similar(5000, 0));
  const auto pairs = make_views(sequences);
  const Lines expected = align_on_cpu(pairs);
  for (const int start_ms : {0, 1, 2, 3, 5, 8}) {
    const EmulatorSetting start("START_MS", start_ms);
    Aligner aligner(make_automatic_options());
    std::deque<std::future<Results>> pending;
    std::int64_t submitted = 0;
    while (aligner.statistics().gpu_pairs == 0) {
      for (; pending.size() < 4; submitted += std::ssize(pairs))
        pending.push_back(aligner.submit(pairs));
      ASSERT_EQ(format_results(pending.front().get()), expected);
      pending.pop_front();
    }
    for (auto& future : pending) ASSERT_EQ(format_results(future.get()), expected);
    const Statistics statistics = aligner.statistics();
    EXPECT_GT(statistics.cpu_pairs, 0);
    EXPECT_EQ(statistics.cpu_pairs + statistics.gpu_pairs, submitted);
  }
}

TEST(Scheduling, ATinyBatchStaysOnTheCpuBesideAReadyGpu) {
  const auto sequences = make_reads(2, 35);
  const auto pairs = make_views(sequences);
  Aligner aligner(make_automatic_options());
  ASSERT_TRUE(aligner.warm_up());
  EXPECT_EQ(aligner.align(std::span(pairs).first(5)).size(), 5U);
  EXPECT_EQ(format_results(aligner.align(pairs)), align_on_cpu(pairs));
  EXPECT_EQ(aligner.statistics().cpu_pairs, 5);
  EXPECT_EQ(aligner.statistics().gpu_pairs, 35);
}

TEST(Scheduling, SeveralGpusGiveOneGpusResults) {
  struct Case {
    std::vector<int> gpus;
    int opened_first;
    int opened_second;
    std::string share;
  };
  const auto sequences = make_reads(3, 10);
  const auto pairs = make_views(sequences);
  const Lines expected = align_on_cpu(pairs);
  for (const Case& test : {Case{{0, 1}, 1, 1, "512"}, Case{{0, 0}, 2, 0, "256"},
                           Case{{}, 1, 1, "512"}, Case{{1}, 0, 1, "512"}}) {
    Options options = make_gpu_options();
    options.gpus = test.gpus;
    Log log(options);
    Aligner aligner(options);
    std::vector<std::jthread> callers(4);
    for (std::jthread& caller : callers) {
      caller = std::jthread([&] { EXPECT_EQ(format_results(aligner.align(pairs)), expected); });
    }
    callers.clear();
    EXPECT_EQ(aligner.statistics().gpu_pairs, 40);
    EXPECT_EQ(log.count("GPU 0: emulated GPU, up to " + test.share + " MiB"), test.opened_first);
    EXPECT_EQ(log.count("GPU 1: emulated GPU, up to " + test.share + " MiB"), test.opened_second);
  }
}

TEST(Scheduling, BatchesReachEveryGpu) {
  // A GPU has two threads here. Each is held at its first launch, so four batches need both GPUs.
  std::counting_semaphore<> launching(0);
  std::promise<void> release;
  Options options = make_gpu_options();
  options.gpus = {0, 1};
  options.log = [&, released = release.get_future().share()](LogLevel /*level*/,
                                                             std::string_view message) {
    if (message.starts_with("launch: ")) {
      launching.release();
      released.wait();
    }
  };
  const auto sequences = make_reads(4, 5);
  const auto pairs = make_views(sequences);
  Aligner aligner(options);
  std::vector<std::future<Results>> futures(4);
  for (auto& future : futures) {
    future = aligner.submit(pairs);
    launching.acquire();
  }
  release.set_value();
  for (auto& future : futures) EXPECT_EQ(format_results(future.get()), align_on_cpu(pairs));
}

TEST(Scheduling, CallersShareAMemoryCapThatHoldsOneLaunch) {
  const auto sequences = make_reads(5, 10);
  const auto pairs = make_views(sequences);
  Options options = make_gpu_options();
  options.memory = Aligner(options).plan(pairs).launches.at(0).bytes;
  options.threads = 8;
  Aligner aligner(options);
  std::vector<std::jthread> callers(4);
  for (std::jthread& caller : callers) {
    caller =
        std::jthread([&] { EXPECT_EQ(format_results(aligner.align(pairs)), align_on_cpu(pairs)); });
  }
  callers.clear();
  EXPECT_LE(aligner.statistics().peak_workspace_bytes, options.memory);
}

TEST(Scheduling, StatisticsAddUpAndAgreeWithTheCpus) {
  const auto sequences = make_reads(6, 10);
  const auto pairs = make_views(sequences);
  Options options = make_gpu_options();
  options.algorithm = Algorithm::wavefront;  // The devices may otherwise choose differently.
  Aligner gpu(options);
  options.device = Device::cpu;
  Aligner cpu(options);
  EXPECT_EQ(gpu.plan(pairs).settled_pairs, 8);
  EXPECT_EQ(gpu.statistics().gpu_pairs + gpu.statistics().cpu_pairs, 0);
  EXPECT_EQ(format_results(gpu.align(pairs)), format_results(cpu.align(pairs)));

  const Statistics once = gpu.statistics();
  EXPECT_GT(once.ideal_cells, 0);
  EXPECT_GE(once.cells, once.ideal_cells);
  EXPECT_EQ(once.cells, cpu.statistics().cells);
  EXPECT_EQ(once.ideal_cells, cpu.statistics().ideal_cells);
  EXPECT_GT(once.peak_workspace_bytes, 0);
  EXPECT_GT(once.gpu_seconds, 0);
  EXPECT_EQ(once.paths, (PathCounts{.quick_pass = 8, .wavefront = 2}));
  EXPECT_EQ(cpu.statistics().paths, (PathCounts{.probe = 8, .wavefront = 2}));
  EXPECT_EQ(cpu.statistics().gpu_seconds, 0);

  EXPECT_EQ(gpu.submit(pairs).get().size(), 10U);
  const Statistics twice = gpu.statistics();
  EXPECT_EQ(twice.gpu_pairs, 20);
  EXPECT_EQ(twice.cpu_pairs, 0);
  EXPECT_EQ(twice.cells, 2 * once.cells);
  EXPECT_GT(twice.gpu_seconds, once.gpu_seconds);
}

TEST(Scheduling, TheCpuResumesALargeBacklogAgainWhenTheGpuFailsToStart) {
  Generator generator(8);
  const Sequences hard = generator.make_similar(8000, 0.2);
  const auto start = std::chrono::steady_clock::now();
  const std::string expected = align_on_cpu(std::vector{hard.view()}).front();
  // A backlog of some seconds, which under a sanitizer is far fewer pairs.
  const auto count = std::chrono::seconds(4) / (std::chrono::steady_clock::now() - start);
  const std::vector pairs(std::max<std::size_t>(count, 8), hard.view());
  const EmulatorSetting slow("START_MS", 150);
  Options options = make_automatic_options();
  options.gpus = {7};
  Aligner aligner(options);
  EXPECT_EQ(format_results(aligner.align(pairs)), Lines(pairs.size(), expected));
  EXPECT_EQ(aligner.statistics().cpu_pairs, std::ssize(pairs));
}

TEST(Scheduling, OneBatchIsSplitBetweenTheCpuAndAGpuThatComesLate) {
  const auto sequences = make_reads(7, 10);
  const auto pairs = make_views(sequences);
  Options options = make_automatic_options();
  options.threads = 1;
  StartGate gate(options);
  const Model model = make_model(options);
  std::array<Slice, 2> slices;
  std::array<Slice*, 2> pointers{slices.data(), &slices[1]};
  engine::Scheduler scheduler(options, model);
  for (int i = 0; i < 2; ++i) {
    cpu::pack_slice(cpu::get_kernels(), std::span(pairs).subspan(5 * i, 5), 5 * i, INT64_MAX,
                    slices[i]);
  }

  // The CPU's one thread stalls between the slices, and the second is waiting when the GPU starts.
  std::promise<void> stalled;
  std::promise<void> resume;
  const auto has_stalled = stalled.get_future();
  const auto resumed = resume.get_future();
  run_and_wait([&](const Completion& completion) {
    const Completion packing = scheduler.register_producer();
    engine::QueuedSlice entry{pointers.front(), completion, &model, 5};
    scheduler.enqueue({&entry, 1});
    scheduler.get_pool().post([&] {
      stalled.set_value();
      resumed.wait();
    });
    has_stalled.wait();
    entry = {pointers.back(), completion, &model, 5};
    scheduler.enqueue({&entry, 1});
    gate.open();
    EXPECT_TRUE(scheduler.wait_for_gpu());
    resume.set_value();
  });
  scheduler.get_pool().stop();
  EXPECT_EQ(scheduler.get_statistics().cpu_pairs, 5);
  EXPECT_EQ(scheduler.get_statistics().gpu_pairs, 5);

  Results results;
  const auto alignments = results.reset_alignments(10);
  const auto ops = results.reset_ops(slices[0].ops.size() + slices[1].ops.size());
  engine::assemble(options, model, slices[0], alignments, ops, 0);
  engine::assemble(options, model, slices[1], alignments, ops, slices[0].ops.size());
  EXPECT_EQ(format_results(results), align_on_cpu(pairs));
}

}  // namespace
}  // namespace wavetile::test
