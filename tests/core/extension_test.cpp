// Extension alignment: the choice of the end, the Z-drop and the end bonus.

#include <algorithm>
#include <iterator>

#include "core/fixture.hpp"
#include "support/cigar_check.hpp"

namespace wavetile::test {
namespace {

class Extensions : public BackendTest {
 protected:
  static Options make_extension_options(const Scoring& scoring, const Extension& extension = {}) {
    Options options = make_options({scoring, {}});
    options.extension = extension;
    return options;
  }

  static Scoring make_scoring_with_bonus(Generator& generator) {
    Scoring scoring = generator.make_scoring();
    scoring.match = std::max(scoring.match, 1);
    return scoring;
  }

  /// Similar parts between unrelated ones, of about `length` bases in all.
  static Sequences make_interrupted_pair(Generator& generator, int length) {
    Sequences pair;
    for (int part = generator.draw_integer(1, 3); part > 0; --part) {
      const Sequences similar = generator.make_similar(generator.draw_integer(0, length / 3),
                                                       0.02 * generator.draw_integer(0, 8));
      pair.query += similar.query + generator.make_letters(std::max(
                                        0, generator.draw_integer(-length / 8, length / 4)));
      pair.target += similar.target + generator.make_letters(std::max(
                                          0, generator.draw_integer(-length / 8, length / 4)));
    }
    return pair;
  }
};
// The end does not depend on the algorithm, which only aligns the prefixes.
INSTANTIATE_TEST_SUITE_P(, Extensions,
                         testing::ValuesIn(get_variants({Algorithm::automatic, Algorithm::dp})),
                         get_variant_name);

TEST_P(Extensions, KnownAnswers) {
  const struct {
    Sequences pair;
    int end_bonus;
    std::int64_t score;
    const char* cigar;
  } cases[] = {{{"GATTACACCCC", "GATTACAGGGGGG"}, 0, 14, "7="},
               {{"GATTACACAT", "GATTACAGATTT"}, 0, 14, "7="},  // Ties with 7=1X2=.
               {{"GATTACACAT", "GATTACAGATTT"}, 1, 14, "7=1X2="},
               {{"GATTACAC", "GATTACAGG"}, 4, 14, "7="},
               {{"GATTACAC", "GATTACAGG"}, 5, 10, "7=1X"},
               {{"CCCC", "GGGG"}, 0, 0, ""},
               {{"CC", ""}, 9, -8, "2I"},
               {{"", "ACGT"}, 5, 0, ""}};
  for (const auto& [pair, end_bonus, score, cigar] : cases) {
    const Results results =
        expect_exact(make_extension_options(preset("map-ont"), {.end_bonus = end_bonus}), {pair});
    EXPECT_EQ(results[0].score, score);
    EXPECT_EQ(format_cigar(results.ops(0)), cigar);
  }
}

TEST_P(Extensions, TheZDropDecidesWhetherAGapIsCrossed) {
  Generator generator(70);
  const std::string head = generator.make_letters(100);
  const std::string tail = generator.make_letters(300);
  // Under map-ont the gap costs 24 + 150.
  const Pairs pairs = {{head + tail, head + std::string(150, 'N') + tail}};
  EXPECT_EQ(
      expect_exact(make_extension_options(preset("map-ont"), {.z_drop = 174}), pairs)[0].score,
      800 - 174);
  EXPECT_EQ(
      expect_exact(make_extension_options(preset("map-ont"), {.z_drop = 40}), pairs)[0].query_end,
      100);
}

TEST_P(Extensions, AllTinyPairs) {
  Generator generator(71);
  const Pairs pairs = make_all_pairs("AC", select_by_backend(2, 5, 6));
  for (int i = 0; i < get_case_count(6, 20, 12); ++i) {
    expect_exact(make_extension_options(make_scoring_with_bonus(generator),
                                        {.end_bonus = generator.draw_integer(0, 12)}),
                 pairs);
  }
}

TEST_P(Extensions, RandomModels) {
  for (int i = 0; i < get_case_count(18, 120, 60); ++i) {
    Generator generator(100 + i, i % 4 == 0 ? "ACGTACGTNE" : i % 4 == 1 ? "AC" : "ACGT");
    const Extension extension{generator.draw_integer(0, 1 << generator.draw_integer(2, 9)),
                              std::max(0, generator.draw_integer(-20, 30))};
    const int length = select_by_backend(200, 400, 400);
    Pairs pairs = generator.make_mixture(select_by_backend(2, 8, 60), length / 2);
    std::generate_n(std::back_inserter(pairs), select_by_backend(2, 8, 60),
                    [&] { return make_interrupted_pair(generator, length); });
    expect_exact(make_extension_options(make_scoring_with_bonus(generator), extension), pairs);
  }
}

// Their costs, Z-drop or end bonus need 32-bit cells, or just fit 16 bits.
TEST_P(Extensions, LargeValues) {
  Generator generator(72);
  const std::pair<Scoring, Extension> cases[] = {
      {{900, 1000, 300, 0, 0, 401}, {}},
      {{4, 6, 1, 0, 0, 1}, {Extension::kMaxZDrop, kMaxPenalty}},
      {{4, 6, 1, 0, 0, 1}, {11'500, kMaxPenalty}},
      {{8, 12, 2, 24, 1, 2}, {30'000, 7}}};
  for (const auto& [scoring, extension] : cases) {
    Pairs pairs(static_cast<std::size_t>(get_case_count(2, 6, 60)));
    std::ranges::generate(
        pairs, [&] { return make_interrupted_pair(generator, select_by_backend(150, 400, 400)); });
    expect_exact(make_extension_options(scoring, extension), pairs);
  }
}

TEST_P(Extensions, SpansSeveralTiles) {
  Generator generator(73);
  const int gap = select_by_backend(400, 1300, 1300);
  const Sequences pair = generator.make_with_indel(gap + 500, 0.05, 200, gap);
  const Results results =
      expect_exact(make_extension_options(preset("map-ont"), {.z_drop = gap + 200}),
                   {pair, {pair.target, pair.query}});
  EXPECT_GT(std::min(results[0].query_end, results[0].target_end), gap + 400);
}

// Under so high a bonus unrelated sequences never drop, and the live diagonals keep spreading.
TEST_P(Extensions, RepeatsASearchThatNeedsMoreDiagonals) {
  const Pairs pairs = {Generator(74).make_unrelated(1500, 1500), {"ACGT", "ACGA"}};
  Options options =
      make_extension_options({.mismatch = 1, .gap_open = 0, .match = 8}, {.z_drop = 150});
  expect_exact(options, pairs);

  const auto get_cause = [&]() -> std::string {
    try {
      align(options, pairs);
    } catch (const LimitError& error) {
      return error.cause();
    }
    return "";
  };
  options.memory = 1;
  const std::string first_cause = get_cause();
  options.memory = 1024 * std::stoll(first_cause.substr(std::size("workspace of")));
  EXPECT_NE(get_cause().find("for an extension over"), std::string::npos) << first_cause;
}

TEST_P(Extensions, ScoresAndEndsAreTheSameWithoutCigars) {
  Generator generator(75);
  Pairs pairs(static_cast<std::size_t>(get_case_count(6, 90, 900)));
  std::ranges::generate(pairs, [&] { return make_interrupted_pair(generator, 200); });
  Options options = make_extension_options(preset("bwa"), {.z_drop = 30, .end_bonus = 5});
  const Results expected = align(options, pairs);
  options.cigar = false;
  const Results actual = align(options, pairs);
  expect_no_failure(options, pairs, actual, [&](std::size_t i) {
    return actual[i].score == expected[i].score && actual[i].query_end == expected[i].query_end &&
                   actual[i].target_end == expected[i].target_end
               ? ""
               : "it differs from the result with a CIGAR";
  });
}

TEST_P(Extensions, TheRelativeFilterCountsTheWholeQuery) {
  const Pairs pairs = {{"GATTACACCCCCCC", "GATTACAGGGGGG"}, {"GATTACAC", "GATTACAG"}};
  Options options = make_extension_options(preset("map-ont"));
  options.min_score_per_base = 1.1;
  const Results results = align(options, pairs);
  EXPECT_EQ(results[0].status, Status::filtered);
  EXPECT_EQ(results[1].score, 14);
  EXPECT_EQ(format_cigar(results.ops()), "7=");
}

TEST_P(Extensions, ALongSimilarPairIsNotCutPastItsEnd) {
  Generator generator(76);
  const std::string head = generator.make_letters(2500);
  const std::string tail = generator.make_letters(2500);
  const Pairs pairs = {{head + std::string(300, 'A') + tail, head + std::string(300, 'C') + tail}};
  const Results results = align(make_extension_options(preset("map-ont"), {.z_drop = 50}), pairs);
  EXPECT_EQ(format_cigar(results.ops(0)), "2500=");
}

TEST_P(Extensions, RefusesInvalidOptionsAndTooLittleMemory) {
  Options options = make_options();
  set_mode(options, "extension");
  EXPECT_THROW(validate(options), OptionError);  // It has no match bonus.
  options.scoring = preset("bwa");
  options.memory = 1;
  EXPECT_THROW(align(options, {{"ACGT", "ACGT"}}), LimitError);
  options.free_ends = mode("prefix");
  EXPECT_THROW(validate(options), OptionError);
  set_mode(options, "infix");
  EXPECT_FALSE(options.extension);
  EXPECT_THROW(set_mode(options, "local"), OptionError);
}

}  // namespace
}  // namespace wavetile::test
