// The band may miss the optimum, but its alignment is real and the same on every device.

#include <algorithm>

#include "core/fixture.hpp"
#include "support/oracle.hpp"

namespace wavetile::test {
namespace {

class Banded : public BackendTest {
 protected:
  static Options make_band_options(const Model& model, const Band& band) {
    Options options = make_options(model);
    options.band = band;
    return options;
  }

  // Returns the share of optimal scores.
  static double expect_valid_band(const Options& options, const Pairs& pairs) {
    const Results results = align(options, pairs);
    if (options.cigar) {
      expect_valid(options, pairs, results);
    }
    expect_same_as_cpu(options, pairs, results);
    const std::vector<Optimum> optima =
        run_oracle(make_views(pairs), options.scoring, options.free_ends);
    double optimal = 0;
    expect_no_failure(options, pairs, results, [&](std::size_t i) {
      const std::int64_t best = optima[i].alignment.score;
      optimal += results[i].score == best ? 1 : 0;
      return results[i].status == Status::aligned && results[i].score <= best
                 ? ""
                 : "the optimum is " + std::to_string(best);
    });
    return optimal / static_cast<double>(pairs.size());
  }
};
INSTANTIATE_TEST_SUITE_P(
    , Banded, testing::ValuesIn(get_variants({Algorithm::automatic, Algorithm::wavefront})),
    get_variant_name);

TEST_P(Banded, AnyPeriodAndWidth) {
  Generator generator(50);
  for (const Band& band : {Band{0, 0},
                           {1, 1},
                           {1, 64},
                           {7, 33},
                           {25, 128},
                           {100, 32},
                           {16, 500},
                           {1000000, 32},
                           {50, 2 * kMaxBandWidth}}) {
    Pairs pairs =
        generator.make_mixture(get_case_count(10, 60, 600), select_by_backend(200, 500, 900));
    pairs.push_back(generator.make_with_indel(select_by_backend(200, 1500, 3000), 0.1, 100, 90));
    pairs.push_back(generator.make_unrelated(0, 50));
    expect_valid_band(make_band_options({}, band), pairs);
  }
}

TEST_P(Banded, EveryModel) {
  Generator generator(51);
  std::vector<Model> models = get_typical_models();
  for (int i = 0; i < get_case_count(5, 25, 12); ++i) {
    models.push_back({generator.make_scoring(), generator.make_free_ends(80)});
  }
  for (const Model& model : models) {
    Options options = make_band_options(
        model, {generator.draw_integer(0, 40), 32 * generator.draw_integer(1, 3)});
    options.cigar = generator.draw_integer(0, 4) != 0;
    expect_valid_band(options, generator.make_mixture(select_by_backend(3, 40, 400),
                                                      select_by_backend(120, 350, 600)));
  }
}

TEST_P(Banded, IsOptimalWhenItCoversTheMatrix) {
  const Pairs pairs = Generator(52).make_mixture(get_case_count(20, 300, 3000), 60);
  EXPECT_EQ(expect_valid_band(make_band_options({}, {0, 512}), pairs), 1);
}

TEST_P(Banded, FollowsOrdinaryReads) {
  Generator generator(53);
  Pairs pairs(static_cast<std::size_t>(get_case_count(5, 20, 200)));
  std::ranges::generate(
      pairs, [&] { return generator.make_similar(select_by_backend(600, 1500, 3000), 0.1); });
  EXPECT_GE(expect_valid_band(make_band_options({}, {}), pairs), 0.95);
}

// Noisy enough for a GPU's fast path, which falls back around the long match.
TEST_P(Banded, IsTheSameOnEveryDeviceForNoisyReadsWithALongRun) {
  Generator generator(57);
  Pairs pairs;
  for (int i = 0; i < get_case_count(2, 2, 60); ++i) {
    const Sequences head = generator.make_similar(1500, 0.18);
    const Sequences tail = generator.make_similar(1500, 0.18);
    const std::string run = generator.make_letters(generator.draw_integer(500, 2500));
    pairs.push_back({head.query + run + tail.query, head.target + run + tail.target});
  }
  for (const int width : {128, 256, 288, 704}) {
    expect_valid_band(make_band_options({}, {.period = 0, .width = width}), pairs);
  }
}

TEST_P(Banded, TakesItsWidthFromTheThreadsHint) {
  const Pairs pairs =
      Generator(54).make_mixture(get_case_count(15, 100, 1000), select_by_backend(200, 900, 900));
  Options options = make_band_options({}, {10, 0});
  options.hints.threads_per_block = 32;
  expect_same(options, pairs, align(options, pairs), align(make_band_options({}, {10, 32}), pairs));
}

TEST_P(Banded, FiltersOnItsOwnScore) {
  const Pairs pairs =
      Generator(55).make_mixture(get_case_count(20, 200, 2000), select_by_backend(150, 500, 500));
  Options options = make_band_options({}, {8, 32});
  const Results all = align(options, pairs);
  // Above twice the width, so that the band is still used.
  const std::int64_t min_score = std::min<std::int64_t>(all[0].score, -65);
  options.max_score = -min_score;
  const Results kept = align(options, pairs);
  expect_no_failure(options, pairs, kept, [&](std::size_t i) {
    const bool is_correct = all[i].score < min_score ? kept[i].status == Status::filtered
                                                     : kept[i].status == Status::aligned &&
                                                           kept[i].score == all[i].score;
    return is_correct ? "" : "without the filter it scores " + std::to_string(all[i].score);
  });
}

TEST_P(Banded, IsExactWithFreeEnds) {
  constexpr std::int64_t kAll = FreeEnds::kAll;
  Generator generator(58);
  const std::string target = generator.make_letters(1500);
  Pairs pairs;
  for (int i = 0; i < get_case_count(3, 30, 300); ++i) {
    const std::string read =
        target.substr(static_cast<std::size_t>(generator.draw_integer(0, 1400)), 100);
    pairs.push_back({read, target});
    pairs.push_back({generator.make_letters(30) + target.substr(0, 80), target.substr(0, 900)});
  }
  for (const Model& model :
       {Model{{}, {0, 0, kAll, kAll}}, {{}, {0, 0, 0, kAll}}, {preset("sr"), {kAll, 0, 0, kAll}}}) {
    expect_exact(make_band_options(model, {7, 32}), pairs);
  }
}

TEST_P(Banded, IsExactUnderAFilterNarrowerThanTheBand) {
  // A gap of 50 costs 53, and is wider than the band.
  const Pairs pairs = {Generator(59).make_with_indel(600, 0, 200, 50)};
  Options options = make_band_options({}, {0, 32});
  options.max_score = 64;
  expect_exact(options, pairs);
}

TEST_P(Banded, AFilterSavesWork) {
  const Pairs pairs = {Generator(60).make_unrelated(2000, 2000)};
  Options options = make_band_options({}, {0, 32});
  Statistics unfiltered;
  EXPECT_LT(align(options, pairs, &unfiltered)[0].score, -2000);
  for (const int max_score : {50, 100}) {
    options.max_score = max_score;
    Statistics filtered;
    EXPECT_EQ(align(options, pairs, &filtered)[0].status, Status::filtered);
    EXPECT_LT(filtered.cells, unfiltered.cells / 4);
  }
}

TEST_P(Banded, IsTheSameUnderAMemoryCap) {
  const Pairs pairs = {
      Generator(56).make_with_indel(select_by_backend(3000, 70000, 200000), 0.1, 1000, 60)};
  Options options = make_band_options({}, {0, select_by_backend(64, 256, 256)});
  Statistics statistics;
  const Results expected = align(options, pairs, &statistics);
  EXPECT_EQ(statistics.paths.wavefront, 1);
  expect_valid(options, pairs, expected);
  expect_same_as_cpu(options, pairs, expected);
  options.memory = statistics.peak_workspace_bytes / 2;
  expect_same(options, pairs, align(options, pairs, &statistics), expected);
  EXPECT_LE(statistics.peak_workspace_bytes, options.memory);
}

}  // namespace
}  // namespace wavetile::test
