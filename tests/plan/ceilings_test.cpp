#include "plan/ceilings.hpp"

#include <gtest/gtest.h>

#include <string>
#include <vector>

#include "plan/cases.hpp"
#include "plan/planner.hpp"
#include "support/checked_cast.hpp"

namespace wavetile::test {
namespace {

using Ceilings = std::vector<int>;
constexpr int kFiltered = -1;
constexpr int kRefused = -2;

/// The ceilings that a pair gets if none suffices, up to an exact bound, and how that ends.
Ceilings list_ceilings(const Options& options, int bound, int target_length = 1000,
                       int query_length = 1000) {
  const plan::Parameters parameters = make_traced_parameters(options);
  plan::Task task{7, {0, query_length, target_length, 1}, bound};
  Ceilings ceilings;
  try {
    while (plan::raise_ceiling(parameters, options.hints.first_ceiling, task)) {
      ceilings.push_back(task.ceiling);
      if (task.ceiling == bound && !options.band) return ceilings;
    }
    ceilings.push_back(kFiltered);
  } catch (const LimitError& error) {
    EXPECT_EQ(error.pair(), 7);
    EXPECT_EQ(error.cause(), "its penalty exceeds the limit of " +
                                 std::to_string(std::int64_t{parameters.penalty_gcd} << 30));
    ceilings.push_back(kRefused);
  }
  return ceilings;
}

TEST(Ceilings, AHintComesFirstOnlyIfItIsBelowTheProbesBound) {
  Options options;
  EXPECT_EQ(list_ceilings(options, 500), Ceilings{500});
  options.hints.first_ceiling = 100;
  EXPECT_EQ(list_ceilings(options, 500), (Ceilings{100, 500}));
  options.scoring = {4, 6, 2};
  EXPECT_EQ(list_ceilings(options, 500), (Ceilings{50, 500}));
  options.hints.first_ceiling = 1;
  EXPECT_EQ(list_ceilings(options, 500), (Ceilings{0, 500}));
  options.hints.first_ceiling = INT64_MAX;
  EXPECT_EQ(list_ceilings(options, 500), Ceilings{500});
}

TEST(Ceilings, WithoutABoundTheyGrowFourfoldToTheLimit) {
  Options options;
  options.scoring = {4, 6, 1000};
  EXPECT_EQ(list_ceilings(options, kNoBound, 2'000'000, 2'000'000),
            (Ceilings{1 << 18, 1 << 20, 1 << 22, 1 << 24, 1 << 26, 1 << 28, 1 << 30, kRefused}));
  EXPECT_EQ(list_ceilings(options, kNoBound, 2'000'010, 2'000'000).front(), 5003 + (1 << 18));
}

TEST(Ceilings, NonePassesTwoGapsOverTheWholePair) {
  Options options;
  options.scoring = {50, 100, 1};
  for (const int bound : {5000, kNoBound}) {
    plan::Task task{0, {0, 1000, 900, 1}, bound};
    ASSERT_TRUE(plan::raise_ceiling(make_traced_parameters(options), 0, task));
    EXPECT_EQ(task.ceiling, 1100 + 1000);
  }
}

TEST(Ceilings, ALengthDifferencePastTheLimitIsRefusedAtOnce) {
  Options options;
  options.scoring = {2, 3, 1000};
  EXPECT_EQ(list_ceilings(options, kNoBound, 2'000'000), Ceilings{kRefused});
}

TEST(Ceilings, TheFilterEndsThem) {
  Options options;
  options.max_score = 300;
  EXPECT_EQ(list_ceilings(options, 300), Ceilings{300});
  EXPECT_EQ(list_ceilings(options, 500), (Ceilings{300, kFiltered}));
  EXPECT_EQ(list_ceilings(options, 500, 1297), (Ceilings{300, kFiltered}));
  EXPECT_EQ(list_ceilings(options, 500, 1298), Ceilings{kFiltered});
}

TEST(Ceilings, ABandMayExceedTheBound) {
  Options options;
  options.band = Band{};
  const Ceilings ceilings = list_ceilings(options, 800);
  EXPECT_EQ(ceilings.at(0), 964);
  EXPECT_EQ(ceilings.at(1), 4 * 964);
  EXPECT_EQ(ceilings.back(), kRefused);
}

// Under 2,3,1 a band pays at most four times the penalty of its CIGAR.
TEST(Ceilings, TheFilterEndsABandAtFourTimesItsLimit) {
  Options options;
  options.band = Band{.period = 0, .width = 32};
  options.max_score = 300;
  EXPECT_EQ(list_ceilings(options, 800), (Ceilings{964, 1200, kFiltered}));
  EXPECT_EQ(list_ceilings(options, kNoBound), (Ceilings{1200, kFiltered}));
}

TEST(Ceilings, MissingAnExactBoundIsAnErrorAndNoResult) {
  plan::Task task{0, {0, 1000, 1000, 1}, 500, 500};
  EXPECT_THROW(plan::raise_ceiling(make_traced_parameters(), 0, task), Error);
}

/// Empty if the task is planned.
std::string get_limit_error(const plan::Parameters& parameters, const plan::Task& task,
                            std::int64_t memory) {
  try {
    plan::plan_launches(parameters, {}, {.memory = memory}, {&task, 1});
    return "";
  } catch (const LimitError& error) {
    return error.cause();
  }
}

TEST(LimitErrors, NameTheSmallestSizeThatWorks) {
  int checked = 0;
  for (int seed = 0; seed < 500; ++seed) {
    Generator random(seed);
    const plan::Parameters parameters = make_gpu_parameters(make_random_options(random));
    const int length = 100 + draw_log_uniform(random, 22);
    const plan::Task task = make_task(length, length, draw_log_uniform(random, 20));
    const std::string cause = get_limit_error(parameters, task, 1);
    SCOPED_TRACE(cause);
    if (cause.ends_with("per pair")) {
      EXPECT_EQ(get_limit_error(parameters, task, INT64_MAX), cause);
      continue;
    }
    ASSERT_TRUE(cause.ends_with("exceeds the memory limit of 1 bytes"));
    const std::int64_t count = std::stoll(cause.substr(std::size("workspace of")));
    const std::int64_t unit = cause.find(" MiB") != std::string::npos ? 1 << 20 : 1 << 10;
    EXPECT_EQ(get_limit_error(parameters, task, count * unit), "");
    EXPECT_NE(get_limit_error(parameters, task, (count - 1) * unit), "");
    ++checked;
  }
  EXPECT_GT(checked, 300);
}

TEST(LimitErrors, TheLargestPairIsPastTheElementBound) {
  const plan::Task task = make_task(kMaxSequenceLength, kMaxSequenceLength, kMaxScore);
  for (const Scoring& scoring : {Scoring{}, Scoring{1000, 1000, 1, 999, 1000, 1000}}) {
    Options options;
    options.scoring = scoring;
    EXPECT_TRUE(get_limit_error(make_traced_parameters(options), task, INT64_MAX)
                    .ends_with("exceeds the limit of 2^31 elements (8 GiB) per pair"));
  }
}

TEST(Checked, CastKeepsTheValueOrThrows) {
  EXPECT_EQ(checked_cast<int>(std::int64_t{INT32_MAX}), INT32_MAX);
  EXPECT_EQ(checked_cast<int>(std::int64_t{INT32_MIN}), INT32_MIN);
  EXPECT_THROW(checked_cast<int>(std::int64_t{INT32_MAX} + 1), std::overflow_error);
  EXPECT_THROW(checked_cast<int>(std::int64_t{INT32_MIN} - 1), std::overflow_error);
  EXPECT_THROW(checked_cast<std::size_t>(-1), std::overflow_error);
}

TEST(Checked, TotalsSaturate) {
  EXPECT_EQ(multiply_add(INT32_MAX, 376, 5), 807'453'851'277);
  EXPECT_EQ(multiply_add(std::int64_t{1} << 32, std::int64_t{1} << 32, 0), INT64_MAX);
  EXPECT_EQ(multiply_add(INT64_MAX / 2, 2, 2), INT64_MAX);
}

}  // namespace
}  // namespace wavetile::test
