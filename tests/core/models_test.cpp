// Free ends, two-piece gaps and the match bonus, alone and together, and the score filters.

#include <algorithm>

#include "core/fixture.hpp"
#include "support/cigar_check.hpp"

namespace wavetile::test {
namespace {

WAVETILE_BACKEND_SUITE(Models);

constexpr std::int64_t kAll = FreeEnds::kAll;

TEST_P(Models, KnownAnswers) {
  const struct {
    Sequences pair;
    Model model;
    std::int64_t score;
    const char* cigar;
  } cases[] = {{{"GATTACA", "CCCGATTACACC"}, {{}, {0, 0, kAll, kAll}}, 0, "7="},
               {{"GATTACA", "CCCGATTACACC"}, {{}, {0, 0, 2, kAll}}, -4, "1D7="},
               {{"GATTACA", "CCCGATTACACC"}, {{}, {0, 0, 0, kAll}}, -6, "3D7="},
               {{"GATTACA", "GATCCCCCCTACA"}, {{4, 2, 3, 9, 1}, {}}, -15, "3=6D4="},
               {{"GATTACA", "GATCACA"}, {{4, 6, 1, 0, 0, 1}, {}}, 2, "3=1X3="},
               {{"TTTTGACA", "GACACCCC"}, {{4, 6, 1, 0, 0, 2}, {kAll, kAll, kAll, kAll}}, 8, "4="}};
  for (const auto& [pair, model, score, cigar] : cases) {
    const Results results = expect_exact(make_options(model), {pair});
    EXPECT_EQ(results[0].score, score);
    EXPECT_EQ(format_cigar(results.ops(0)), cigar);
  }
}

TEST_P(Models, ASubstitutionAtAFreeEndIsNotAGap) {
  const struct {
    const char* query;
    const char* cigar;
  } cases[] = {{"TCGATCGGATACGTTAGCAA", "1X19="},  // Its first base equals the flank's last.
               {"GCGATCGGATACGTTAGCAT", "19=1X"},  // Its last base equals the flank's first.
               {"GCGATCGGATACGTTAGCAC", "19=1X"},
               {"TCGATCGGATACGTTAGCAT", "1X18=1X"}};
  for (const Scoring& scoring : {preset("edit"), preset("map-ont"), Scoring{}}) {
    const Options options = make_options({scoring, mode("infix")});
    for (const auto& [query, cigar] : cases) {
      const Results results = expect_exact(options, {{query, "CCCCTGCGATCGGATACGTTAGCAATGGGG"}});
      EXPECT_EQ(format_cigar(results.ops(0)), cigar);
      EXPECT_EQ(results[0].target_begin, 5);
    }
    // The gap of equal score would be left-aligned to the start of the homopolymer.
    const Results results = expect_exact(options, {{"GCGATCGAAAA", "TTTGCGATCGAAACTT"}});
    EXPECT_EQ(format_cigar(results.ops(0)), "10=1X");
  }
}

TEST_P(Models, TheStartSkipsTheFewestBasesTargetFirst) {
  const Options infix = make_options({{}, mode("infix")});
  EXPECT_EQ(expect_exact(infix, {{"ACG", "TTACGTTACG"}})[0].target_begin, 2);
  const Options overlap = make_options({{4, 6, 1, 0, 0, 1}, {kAll, kAll, kAll, kAll}});
  // Each has overlaps of three bases on both sides of the main diagonal.
  EXPECT_EQ(expect_exact(overlap, {{"AAACCC", "CCCAAA"}})[0].target_begin, 3);
  EXPECT_EQ(expect_exact(overlap, {{"AAACCC", "CCCGAAA"}})[0].query_begin, 3);
}

TEST_P(Models, AllTinyPairs) {
  Generator generator(20);
  const Pairs pairs = make_all_pairs("AC", select_by_backend(3, 5, 6));
  for (int i = 0; i < get_case_count(10, 30, 12); ++i) {
    expect_exact(make_options({generator.make_scoring(), generator.make_free_ends(3)}), pairs);
  }
}

TEST_P(Models, TypicalModels) {
  Generator generator(21);
  for (const Model& model : get_typical_models()) {
    Pairs pairs =
        generator.make_mixture(get_case_count(20, 150, 1500), select_by_backend(150, 400, 600));
    pairs.push_back(generator.make_flanked(select_by_backend(200, 2000, 4000), 0.1, 100));
    expect_exact(make_options(model), pairs);
  }
}

TEST_P(Models, EveryChoiceOfFreeEnds) {
  Generator generator(22);
  for (unsigned free = 1; free < 16; ++free) {
    const auto end = [&](unsigned bit) -> std::int64_t {
      return (free & bit) == 0                   ? 0
             : generator.draw_integer(0, 2) == 0 ? kAll
                                                 : generator.draw_integer(1, 40);
    };
    Pairs pairs = generator.make_mixture(get_case_count(5, 40, 400), 150);
    for (int i = 0; i < get_case_count(10, 60, 600); ++i) {
      pairs.push_back(generator.make_flanked(generator.draw_integer(0, 200), 0.08, 50));
    }
    expect_exact(make_options({{}, {end(1), end(2), end(4), end(8)}}), pairs);
  }
}

TEST_P(Models, RandomModels) {
  Generator generator(23);
  Generator ambiguous_letters(24, "ACGTN");
  for (int i = 0; i < get_case_count(50, 120, 45); ++i) {
    const Model model = {generator.make_scoring(),
                         i % 3 == 0 ? FreeEnds{} : generator.make_free_ends(60)};
    Generator& source = i % 4 == 0 ? ambiguous_letters : generator;
    expect_exact(make_options(model), source.make_mixture(select_by_backend(3, 30, 400),
                                                          select_by_backend(100, 250, 400)));
  }
}

TEST_P(Models, AmbiguousColumnsHaveTheirOwnScore) {
  const std::string flank = Generator(33).make_letters(100);
  std::string masked = flank;
  masked.replace(20, 60, 60, 'N');
  const Pairs pairs = {{masked, flank}, {masked, masked}, {"ACRT", "ACGT"}};
  Statistics statistics;
  const Results results = expect_exact(make_options({preset("map-ont"), {}}), pairs, &statistics);
  EXPECT_EQ(results[0].score, (2 * 40) - 60);
  EXPECT_EQ(format_cigar(results.ops(0)), "20=60X20=");
  EXPECT_EQ(results[1].score, (2 * 40) - 60);
  EXPECT_EQ(format_cigar(results.ops(1)), "100=");
  EXPECT_EQ(results[2].score, (2 * 3) - 1);
  EXPECT_EQ(statistics.paths.dp, 3);
}

TEST_P(Models, AmbiguousScoresUnderRandomModels) {
  Generator generator(34);
  for (int i = 0; i < get_case_count(12, 90, 45); ++i) {
    Model model = {generator.make_scoring(),
                   i % 3 == 0 ? FreeEnds{} : generator.make_free_ends(20)};
    model.scoring.ambiguous_score =
        generator.draw_integer(-model.scoring.mismatch, model.scoring.match);
    Pairs pairs = Generator(i, i % 2 == 0 ? "ACN" : "ACGTACGTacgunRE")
                      .make_mixture(select_by_backend(4, 30, 400), select_by_backend(60, 150, 400));
    std::ranges::copy(make_all_pairs("ACN", select_by_backend(1, 3, 4)), std::back_inserter(pairs));
    expect_exact(make_options(model), pairs);
  }
}

// Each gap spans many checkpoints, or has about the length at which the two pieces tie.
TEST_P(Models, GapsOfEitherPiece) {
  Generator generator(25);
  Pairs pairs;
  for (const int gap : {17, 18, 19, 20, 21, select_by_backend(130, 1300, 2600)}) {
    for (int i = 0; i < get_case_count(3, 6, 30); ++i) {
      pairs.push_back(generator.make_with_indel(150, 0.02, generator.draw_integer(0, 150), gap));
    }
  }
  for (const Scoring& scoring :
       {Scoring{4, 6, 2, 24, 1}, {4, 24, 1, 6, 2}, {4, 4, 2, 24, 1, 2}, {3, 0, 2, 20, 1}}) {
    expect_exact(make_options({scoring, {}}), pairs);
  }
}

// Here the pieces tie within the penalties that a static band finishes, at gaps of 4 to 6.
TEST_P(Models, ShortGapsOfEitherPiece) {
  Generator generator(32);
  Pairs pairs;
  for (int gap = 1; gap <= 9; ++gap) {
    for (int i = 0; i < get_case_count(2, 10, 100); ++i) {
      pairs.push_back(generator.make_with_indel(60, 0.01, generator.draw_integer(0, 60), gap));
    }
  }
  for (const Scoring& scoring : {Scoring{3, 1, 2, 5, 1}, {3, 0, 3, 9, 1, 1}, {4, 2, 2, 8, 1, 2}}) {
    Statistics statistics;
    expect_exact(make_options({scoring, {}}), pairs, &statistics);
    if (get_backend() != Backend::cpu && get_algorithm() != Algorithm::wavefront) {
      EXPECT_GT(statistics.paths.short_pair_pass, 0);
    } else if (get_algorithm() != Algorithm::dp) {
      EXPECT_GT(statistics.paths.probe, 0);
    }
    expect_exact(make_options({scoring, {0, 2, 3, 0}}), pairs);
  }
}

TEST_P(Models, LargeValues) {
  constexpr int kMax = kMaxPenalty;
  Generator generator(26);
  for (const Scoring& scoring : {Scoring{19, 39, 3, 81, 1, 1},
                                 {1, 1, 1, 0, 0, 40},
                                 {kMax, kMax, kMax, kMax, kMax, kMax},
                                 {kMax, 1, kMax, kMax, 1, kMax - 1}}) {
    const int length = select_by_backend(200, 2000, 4000) / (scoring.mismatch == kMax ? 100 : 10);
    expect_exact(make_options({scoring, generator.make_free_ends(length / 4 + 1)}),
                 generator.make_mixture(get_case_count(2, 20, 100), length));
  }
}

// The free diagonals span many tiles, and the offsets pass 16 bits.
TEST_P(Models, ReadInALongWindow) {
  Generator generator(27);
  const int flank = select_by_backend(500, 17000, 40000);
  Sequences pair = generator.make_similar(150, 0.05);
  pair.target = generator.make_letters(flank) + pair.target + generator.make_letters(flank);
  for (const Scoring& scoring : {Scoring{}, {4, 6, 1, 0, 0, 1}}) {
    expect_exact(make_options({scoring, {0, 0, kAll, kAll}}), {pair});
    expect_exact(make_options({scoring, {kAll, kAll, 0, 0}}), {{pair.target, pair.query}});
  }
}

TEST_P(Models, LongPairs) {
  Generator generator(28);
  const Pairs pairs = {generator.make_flanked(33000, 0.0003, 20)};
  expect_exact(make_options({{4, 6, 2, 24, 1}, {10, 10, 30, 30}}), pairs);
  expect_exact(make_options({{4, 6, 1, 0, 0, 2}, {}}), pairs);
}

TEST_P(Models, ScoresAreTheSameWithoutCigars) {
  Generator generator(30);
  for (const Model& model : get_typical_models()) {
    Pairs pairs =
        generator.make_mixture(get_case_count(15, 300, 3000), select_by_backend(150, 600, 1500));
    pairs.push_back(generator.make_similar(select_by_backend(200, 34000, 34000), 0.01));
    Options options = make_options(model);
    Results expected = align(options, pairs);
    const std::vector<Alignment> full(expected.begin(), expected.end());
    std::ranges::transform(full, expected.reset_alignments(full.size()).begin(), [&](Alignment a) {
      a.op_count = 0;
      if (model.free_ends != FreeEnds{}) {
        a.query_begin = a.query_end = a.target_begin = a.target_end = -1;
      }
      return a;
    });
    options.cigar = false;
    expect_same(options, pairs, align(options, pairs), expected);
  }
}

TEST_P(Models, FiltersActAtTheExactThreshold) {
  Generator generator(31);
  for (const Model& model : {Model{}, {{4, 6, 2}, {}}, get_typical_models().back()}) {
    Pairs pairs = {generator.make_similar(60, 0.05),
                   generator.make_with_indel(select_by_backend(150, 1500, 3000), 0.08, 100, 40)};
    std::ranges::copy(
        generator.make_mixture(get_case_count(5, 200, 2000), select_by_backend(100, 500, 900)),
        std::back_inserter(pairs));
    const Results all = align(make_options(model), pairs);
    for (const std::int64_t min_score :
         {all[0].score, all[0].score + 1, all[1].score, all[1].score + 1}) {
      Options options = make_options(model);
      options.cigar = generator.draw_integer(0, 3) != 0;
      if (model.scoring.match == 0 && min_score <= 0 && generator.draw_integer(0, 1) == 0) {
        options.max_score = -min_score;
      } else {
        options.min_score = min_score;
      }
      const Results kept = align(options, pairs);
      expect_no_failure(options, pairs, kept, [&](std::size_t i) -> std::string {
        const bool is_correct =
            all[i].score < min_score
                ? kept[i].status == Status::filtered
                : kept[i].status == Status::aligned && kept[i].score == all[i].score &&
                      (!options.cigar || std::ranges::equal(kept.ops(i), all.ops(i)));
        return is_correct ? ""
                          : "it scores " + std::to_string(all[i].score) + " and the threshold is " +
                                std::to_string(min_score);
      });
    }
  }
}

TEST_P(Models, TheRelativeFilterScalesWithTheQuery) {
  // Under map-ont these score 14 of 10 bases, 14 of 13, and 34 of 20.
  const Pairs pairs = {{"ACGTACGTAC", "ACGTTCGTAC"},
                       {"ACGTACGTACGGT", "ACGTTCGTTCGGT"},
                       {"ACGTACGTACGGTCATTGCA", "ACGTTCGTACGGTCATTGCA"}};
  for (const auto& [ratio, expected] :
       {std::pair{1.07, "yyy"}, {1.4, "yny"}, {1.400001, "nny"}, {1.71, "nnn"}}) {
    Options options = make_options({preset("map-ont"), {}});
    options.min_score_per_base = ratio;
    std::string kept;
    for (const Alignment& alignment : align(options, pairs)) {
      kept += alignment.status == Status::aligned ? 'y' : 'n';
    }
    EXPECT_EQ(kept, expected) << ratio;
  }
}

TEST_P(Models, TheStricterFilterWins) {
  const Pairs pairs = {{"ACGTACGT", "ACGTACGT"}, {"ACGTACGT", "ACGAACGT"}, {"", "AC"}};
  for (const auto& [max_score, min_score] : {std::pair{0, -9}, {9, 0}}) {
    Options options = make_options();
    options.max_score = max_score;
    options.min_score = min_score;
    const Results results = align(options, pairs);
    EXPECT_EQ(results[0].status, Status::aligned);
    EXPECT_EQ(results[1].status, Status::filtered);
    EXPECT_EQ(results[2].status, Status::filtered);
  }
}

}  // namespace
}  // namespace wavetile::test
