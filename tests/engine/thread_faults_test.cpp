#include "support/thread_faults.hpp"

#include <gtest/gtest.h>

#include <system_error>

#include "engine/harness.hpp"

namespace wavetile::test {
namespace {

using Call = std::function<Results(Aligner&, std::span<const Pair>)>;

/// Fails each thread creation of `call` in turn, once and persistently. Every run must give the
/// CPU's results or std::system_error, and an aligner must be usable once threads can be created.
void expect_results_or_exception(Device device, const Call& call) {
  auto sequences = make_reads(1, 5);
  sequences.push_back(Generator(1).make_similar(7000, 0));  // Too many bases for a tiny batch.
  const auto pairs = make_views(sequences);
  const Lines expected = align_on_cpu(pairs);
  Options options = make_gpu_options();
  options.device = device;
  options.threads = 3;

  int exception_count = 0;
  for (const bool is_persistent : {false, true}) {
    for (int index = 1; index == 1 || get_thread_creation_count() >= index - 1; ++index) {
      SCOPED_TRACE(testing::Message() << "creation " << index << ", persistent " << is_persistent);
      inject_thread_fault(index, is_persistent);
      Aligner aligner(options);
      try {
        EXPECT_EQ(format_results(call(aligner, pairs)), expected);
      } catch (const std::system_error& error) {
        EXPECT_EQ(error.code(), std::errc::resource_unavailable_try_again);
        ++exception_count;
        if (!is_persistent && device != Device::gpu) {
          EXPECT_EQ(format_results(call(aligner, pairs)), expected);
        }
      }
    }
  }
  inject_thread_fault(0, false);
  EXPECT_GE(exception_count, 2);
}

TEST(ThreadFaults, AlignGivesResultsOrAnException) {
  for (const Device device : {Device::cpu, Device::automatic, Device::gpu}) {
    expect_results_or_exception(
        device, [](Aligner& aligner, std::span<const Pair> pairs) { return aligner.align(pairs); });
  }
}

TEST(ThreadFaults, SubmitGivesResultsOrAnException) {
  for (const Device device : {Device::cpu, Device::automatic, Device::gpu}) {
    expect_results_or_exception(device, [](Aligner& aligner, std::span<const Pair> pairs) {
      EXPECT_EQ(aligner.submit(pairs.first(1)).get().size(), 1U);  // A tiny batch.
      return aligner.submit(pairs).get();
    });
  }
}

TEST(ThreadFaults, WarmUpAndPlanGiveResultsOrAnException) {
  expect_results_or_exception(Device::automatic, [](Aligner& aligner, std::span<const Pair> pairs) {
    aligner.warm_up();
    EXPECT_EQ(aligner.plan(pairs).settled_pairs, 6);
    return aligner.align(pairs);
  });
}

}  // namespace
}  // namespace wavetile::test
