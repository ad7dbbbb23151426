#include "wavetile/aligner.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <numeric>
#include <random>

#include "api/device.hpp"
#include "support/generator.hpp"
#include "support/oracle.hpp"
#include "wavetile/cigar.hpp"

namespace wavetile::test {
namespace {

using Lines = std::vector<std::string>;

std::string format_result(const Alignment& alignment, std::span<const std::uint32_t> ops) {
  return std::to_string(alignment.score) + ' ' + sam_cigar(ops);
}

Lines format_results(const Results& results) {
  Lines text;
  for (std::size_t i = 0; i < results.size(); ++i)
    text.push_back(format_result(results[i], results.ops(i)));
  return text;
}

Lines format_optima(std::span<const Pair> pairs, const Scoring& scoring = {}) {
  Lines text;
  for (const Optimum& best : run_oracle(pairs, scoring))
    text.push_back(format_result(best.alignment, best.ops));
  return text;
}

std::vector<Sequences> make_sample(std::uint64_t seed) {
  return is_gpu_required() ? Generator(seed).make_mixture(300, 2000)
                           : Generator(seed).make_mixture(40, 200);
}

/// Runs `work(index)` on four threads at once.
void run_on_four_threads(const std::function<void(int)>& work) {
  std::vector<std::future<void>> threads(4);
  for (int i = 0; auto& thread : threads) thread = std::async(std::launch::async, work, i++);
  for (auto& thread : threads) thread.get();
}

TEST(Aligner, SeparateAlignersRunAtOnce) {
  run_on_four_threads([](int thread) {
    const auto sequences = make_sample(thread);
    const auto pairs = make_views(sequences);
    Options options = make_api_options();
    options.scoring.mismatch += thread;
    const Lines expected = format_optima(pairs, options.scoring);
    Aligner aligner(options);
    for (int run = 0; run < 25; ++run) ASSERT_EQ(format_results(aligner.align(pairs)), expected);
    EXPECT_EQ(aligner.statistics().gpu_pairs, is_gpu_required() ? 25 * std::ssize(pairs) : 0);
  });
}

TEST(Aligner, ThreadsShareOneAligner) {
  Aligner aligner(make_api_options());
  run_on_four_threads([&](int thread) {
    const auto sequences = make_sample(thread);
    const auto pairs = make_views(sequences);
    const Lines expected = format_optima(pairs);
    for (int run = 0; run < 25; ++run) {
      ASSERT_EQ(format_results(run % 2 ? aligner.align(pairs) : aligner.submit(pairs).get()),
                expected);
    }
  });
}

TEST(Aligner, ShuffledReuseEqualsFreshRuns) {
  std::vector<std::vector<Sequences>> batches;
  std::vector<Lines> fresh;
  for (const auto& [count, length] : {std::pair(0, 0), {1, 10}, {2000, 30}, {40, 400}, {3, 3000}}) {
    batches.push_back(Generator(count).make_mixture(count, length));
    fresh.push_back(format_results(Aligner(make_api_options()).align(make_views(batches.back()))));
  }

  Aligner aligner(make_api_options());
  Results reused;
  std::vector<std::size_t> order(batches.size());
  std::iota(order.begin(), order.end(), 0);
  std::mt19937 random(1);
  for (int round = 0; round < 4; ++round) {
    std::ranges::shuffle(order, random);
    for (const std::size_t i : order) {
      aligner.align(make_views(batches[i]), reused);
      ASSERT_EQ(format_results(reused), fresh[i]) << "batch " << i << " in round " << round;
    }
  }
}

TEST(Aligner, IsUsableAfterAnInputError) {
  const auto sequences = make_sample(5);
  const auto pairs = make_views(sequences);
  auto bad = pairs;
  bad[17].target = "ACG-T";
  const auto throws_input_error = testing::Throws<InputError>(testing::AllOf(
      testing::Property(&InputError::pair, 17), testing::Property(&InputError::side, Side::target),
      testing::Property(&InputError::position, 3)));

  Aligner aligner(make_api_options());
  EXPECT_THAT([&] { return aligner.align(bad).size(); }, throws_input_error);
  EXPECT_THAT([&] { return aligner.submit(bad).valid(); }, throws_input_error);
  EXPECT_EQ(format_results(aligner.align(pairs)), format_optima(pairs));
}

TEST(Aligner, TakesLettersAndNoOtherByte) {
  Aligner aligner(make_api_options());
  const std::string target(70, 'T');
  for (int byte = 0; byte < 256; ++byte) {
    for (const std::size_t position : {0, 69}) {
      std::string query = target;
      query[position] = static_cast<char>(byte);
      const std::vector<Pair> pairs{{query, target}};
      const int upper = byte & ~0x20;
      if (upper >= 'A' && upper <= 'Z') {
        EXPECT_EQ(aligner.align(pairs)[0].score, upper == 'T' || upper == 'U' ? 0 : -2) << byte;
      } else {
        EXPECT_THROW((void)aligner.align(pairs), InputError) << byte;
      }
    }
  }
}

TEST(Aligner, SubmittedTextMayBeFreedAndFuturesTakenInAnyOrder) {
  Aligner aligner(make_api_options());
  std::vector<std::future<Results>> futures(6);
  for (int seed = 0; auto& future : futures)
    future = aligner.submit(make_views(make_sample(seed++)));
  for (std::size_t seed = futures.size(); seed-- > 0;) {
    EXPECT_EQ(format_results(futures[seed].get()), format_optima(make_views(make_sample(seed))));
  }
}

TEST(Aligner, EveryFutureIsReadyWhenItIsDestroyed) {
  const auto sequences = make_sample(6);
  const auto pairs = make_views(sequences);
  std::vector<std::future<Results>> futures(50);
  {
    Aligner aligner(make_api_options());
    for (auto& future : futures) future = aligner.submit(pairs);
  }
  const Lines expected = format_optima(pairs);
  for (auto& future : futures) {
    ASSERT_EQ(future.wait_for(std::chrono::seconds(0)), std::future_status::ready);
    try {
      EXPECT_EQ(format_results(future.get()), expected);
    } catch (const Error& error) {
      EXPECT_STRNE(error.what(), "");
    }
  }
}

TEST(Aligner, MovesWithItsWork) {
  const auto sequences = make_sample(7);
  const auto pairs = make_views(sequences);
  Aligner first(make_api_options());
  auto future = first.submit(pairs);
  Aligner second = std::move(first);
  EXPECT_EQ(format_results(future.get()), format_optima(pairs));
  EXPECT_EQ(format_results(second.align(pairs)), format_optima(pairs));
}

TEST(Aligner, NeverPrints) {
  testing::internal::CaptureStdout();
  testing::internal::CaptureStderr();
  {
    Aligner aligner;
    aligner.warm_up();
    EXPECT_EQ(aligner.align(std::vector<Pair>{{"ACGT", "ACCT"}})[0].score, -2);
    EXPECT_THROW((void)aligner.align(std::vector<Pair>{{"AC GT", "ACCT"}}), InputError);
  }
  EXPECT_EQ(testing::internal::GetCapturedStdout() + testing::internal::GetCapturedStderr(), "");
}

}  // namespace
}  // namespace wavetile::test
