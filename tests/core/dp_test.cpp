// What is particular to the DP. The other suites run it against the oracle too.

#include "core/fixture.hpp"

namespace wavetile::test {
namespace {

WAVETILE_BACKEND_SUITE(Dp, {Algorithm::dp});
WAVETILE_BACKEND_SUITE(Selection, {Algorithm::automatic});

TEST_P(Dp, SpansSeveralTilesInEachFormat) {
  Generator random(1);
  const int length = select_by_backend(1200, 2200, 4000);
  for (const Scoring& scoring : {Scoring{}, preset("map-ont"), Scoring{700, 900, 40, 990, 30, 7}}) {
    Statistics statistics;
    expect_exact(make_options({scoring, {}}),
                 {random.make_unrelated(length, length + 100), random.make_similar(length, 0.3)},
                 &statistics);
    EXPECT_EQ(statistics.paths.dp, 2);
  }
}

// The last values that 16-bit cells hold, and the first that they do not.
TEST_P(Dp, IsExactAtTheLimitsOf16BitCells) {
  Generator random(2, "ACGTACGTACGTN");
  const int length = select_by_backend(600, 1200, 2500);
  for (const Scoring& scoring :
       {Scoring{495, 1000, 10, 0, 0, 0, -494}, Scoring{496, 1000, 9, 0, 0, 0, -1},
        Scoring{495, 1000, 9, 0, 0, 0, -494}, Scoring{495, 1, 1000, 1000, 9}, Scoring{1, 0, 10},
        Scoring{1, 0, 11}}) {
    expect_exact(make_options({scoring, {}}),
                 {random.make_unrelated(length, length / 2), random.make_similar(length, 0.2),
                  random.make_with_indel(length, 0.02, length / 2, length)});
  }
}

// With every edit at the start, the band stays at its full width, twice what a GPU first plans for.
TEST_P(Dp, RepeatsAPairThatOverflowsItsExpectedStore) {
  Generator random(3);
  const std::string common = random.make_letters(select_by_backend(4000, 4000, 20000));
  Sequences pair{std::string(500, 'A') + common, std::string(500, 'C') + common};
  Options options = make_options();
  options.cut_at_anchors = false;
  Statistics statistics;
  const Results results = expect_exact(options, {pair}, &statistics);
  EXPECT_EQ(results[0].score, -1000);
  EXPECT_EQ(statistics.paths.dp, 1);
}

// The cap is under half of the smallest store that recomputes each segment once.
TEST_P(Dp, RecomputesSegmentsInPartsUnderATightCap) {
  Generator random(4);
  const Pairs pairs{random.make_similar(select_by_backend(2500, 6000, 6000), 0.15)};
  Options options = make_options({preset("map-ont"), {}});
  options.cut_at_anchors = false;
  options.memory = select_by_backend(48 << 10, 128 << 10, 128 << 10);
  Statistics statistics;
  expect_exact(options, pairs, &statistics);
  EXPECT_LE(statistics.peak_workspace_bytes, options.memory);
}

TEST_P(Dp, SeedsPruneOverAQuarterOfTheCells) {
  Generator random(5);
  Options options = make_options({preset("map-ont"), {}});
  options.cut_at_anchors = false;
  Statistics statistics;
  expect_exact(options, {random.make_similar(6000, 0.14)}, &statistics);
  EXPECT_GT(statistics.cells, statistics.ideal_cells / 2);
  EXPECT_LT(statistics.cells, statistics.ideal_cells * 3 / 4);
}

TEST_P(Dp, IsExactAroundRunsOfAmbiguousBases) {
  Generator random(11);
  const int length = select_by_backend(600, 900, 900);
  for (const Scoring& scoring : {preset("map-ont"), preset("asm5"), Scoring{3, 2, 1, 0, 0, 0, -1},
                                 Scoring{6, 4, 2, 0, 0, 0, -6}}) {
    Pairs pairs;
    for (int index = 0; index < select_by_backend(1, 6, 6); ++index) {
      Sequences pair = random.make_similar(2 * length, 0.02 * (index % 3));
      // Runs that replace bases or are inserted, in either sequence or both, at near positions.
      const auto position = static_cast<std::size_t>(random.draw_integer(0, length));
      for (std::string* sequence : {&pair.query, &pair.target}) {
        const auto run_length = static_cast<std::size_t>(random.draw_integer(0, 3) * length / 3);
        sequence->replace(position + static_cast<std::size_t>(random.draw_integer(0, 1) * 200),
                          random.draw_integer(0, 2) > 0 ? run_length : 0, run_length, 'N');
      }
      pairs.push_back(pair);
    }
    expect_exact(make_options({scoring, {}}), pairs);
  }
}

TEST_P(Dp, ARunOfAmbiguousBasesTakesLinearWork) {
  Generator random(12);
  const int length = select_by_backend(12'000, 200'000, 200'000);
  const std::string masked(static_cast<std::size_t>(length), 'N');
  const std::string flank = random.make_letters(100);
  const auto add_flanks = [&](const std::string& middle) { return flank + middle + flank; };
  Options options = make_options({preset("asm5"), {}});
  options.cut_at_anchors = false;
  for (const std::string& other : {masked, random.make_letters(length)}) {
    Statistics statistics;
    const Results results = align(options, {{add_flanks(masked), add_flanks(other)}}, &statistics);
    EXPECT_EQ(results[0].score, 200 - length);
    EXPECT_LT(statistics.cells, std::int64_t{length} * 2000);
  }
}

TEST_P(Dp, OneThreadAlignsAShortPair) {
  if (get_backend() == Backend::cpu) {
    GTEST_SKIP() << "only a GPU has the short-pair pass";
  }
  Generator random(6, "ACGTACGTACGTACGTR");
  for (const Scoring& scoring : {Scoring{8, 12, 2, 24, 1, 2}, Scoring{}, Scoring{3, 0, 2}}) {
    Pairs pairs;
    for (int length = 1; length <= 380; length += select_by_backend(3, 1, 1)) {
      pairs.push_back(random.make_similar(length, 0.01));
      pairs.push_back(random.make_with_indel(length, 0.01, length / 2, 1 + (length % 36)));
    }
    Statistics statistics;
    expect_exact(make_options({scoring, {}}), pairs, &statistics);
    EXPECT_GT(statistics.paths.short_pair_pass, select_by_backend(130, 0, 400));
    EXPECT_GT(statistics.paths.dp, select_by_backend(5, 0, 30));
  }
}

TEST_P(Selection, NoisyPairsUnderAMappersScoringTakeTheDp) {
  Generator random(7);
  Statistics statistics;
  expect_exact(make_options({preset("map-ont"), {}}), {random.make_similar(3000, 0.14)},
               &statistics);
  EXPECT_EQ(statistics.paths.dp, 1);
}

TEST_P(Selection, PairsOfLowPenaltyStayWithTheWavefront) {
  Generator random(8);
  Options options = make_options({preset("map-hifi"), {}});
  options.cut_at_anchors = false;
  Statistics statistics;
  expect_exact(options, {random.make_similar(15000, 0.002)}, &statistics);
  EXPECT_EQ(statistics.paths.wavefront, 1);
}

TEST_P(Selection, ALongIndelUnderABonusGetsATightCeiling) {
  Generator random(9);
  for (const char* name : {"bwa", "map-hifi", "asm5"}) {
    for (const bool is_swapped : {false, true}) {
      Sequences pair = random.make_with_indel(8000, 0.01, 3000, 6000);
      if (is_swapped) {
        std::swap(pair.query, pair.target);
      }
      Options options = make_options({preset(name), {}});
      options.device = Device::cpu;
      options.cut_at_anchors = false;
      Aligner aligner(options);
      const Pair view{pair.query, pair.target};
      const std::int64_t penalty =
          (options.scoring.match * std::ssize(pair.query)) - aligner.align({&view, 1})[0].score;
      const PlanSummary plan = aligner.plan({&view, 1});
      ASSERT_EQ(plan.launches.size(), 1U);
      EXPECT_GE(plan.launches[0].ceiling, penalty) << name;
      EXPECT_LT(plan.launches[0].ceiling, penalty + (penalty / 8)) << name;
    }
  }
}

TEST_P(Selection, TheRelativeFilterDropsUnrelatedPairsAfterFewCells) {
  Generator random(10);
  constexpr int kLength = 20000;
  Options options = make_options({preset("map-ont"), {}});
  options.min_score_per_base = 1.5;
  Statistics statistics;
  const Results results = align(options, {random.make_unrelated(kLength, kLength)}, &statistics);
  EXPECT_EQ(results[0].status, Status::filtered);
  EXPECT_LT(statistics.cells, std::int64_t{kLength} * kLength / 200);
}

}  // namespace
}  // namespace wavetile::test
