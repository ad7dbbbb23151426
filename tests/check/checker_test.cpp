#include "check/checker.hpp"

#include <gtest/gtest.h>

#include <limits>
#include <sstream>
#include <tuple>

#include "support/extension_oracle.hpp"
#include "support/generator.hpp"
#include "support/oracle.hpp"

namespace wavetile::test {
namespace {

using check::Verdict;
using check::verify;

// Verifies a CIGAR in SAM's letters, with the spans that it implies.
Verdict verify_cigar(Options options, const Pair& pair, std::int64_t score,
                     const std::string& cigar, int query_begin = 0, int target_begin = 0) {
  Alignment alignment = {score,          0, 0, query_begin, query_begin, target_begin, target_begin,
                         Status::aligned};
  std::vector<std::uint32_t> ops;
  std::istringstream text(cigar);
  char letter = 0;
  for (int length = 0; text >> length >> letter;) {
    const auto code = static_cast<int>(std::string_view("MIDNSHP=X").find(letter));
    ops.push_back(static_cast<std::uint32_t>((length * 16) + code));
    alignment.query_end += letter == 'D' ? 0 : length;
    alignment.target_end += letter == 'I' ? 0 : length;
  }
  options.cigar = true;
  return verify(options, pair, alignment, ops);
}

Verdict verify_score(const Options& options, const Pair& pair, std::int64_t score) {
  return verify(options, pair, {score, 0, 0, -1, -1, -1, -1, Status::aligned}, {});
}

Verdict verify_filtered(const Options& options, const Pair& pair) {
  return verify(options, pair, {0, 0, 0, -1, -1, -1, -1, Status::filtered}, {});
}

void expect_only_the_optimum_passes(const Scoring& scoring, const FreeEnds& free_ends,
                                    const std::vector<Sequences>& pairs) {
  Options options;
  options.scoring = scoring;
  options.free_ends = free_ends;
  Options with_cigar = options;
  with_cigar.cigar = true;
  Options banded = options;
  banded.band = Band{};
  for (const Pair& pair : make_views(pairs)) {
    const auto [alignment, ops] = run_oracle(pair, scoring, free_ends);
    SCOPED_TRACE(testing::Message() << '>' << pair.query << "\n<" << pair.target);
    ASSERT_EQ(verify(with_cigar, pair, alignment, ops), Verdict::correct);
    ASSERT_EQ(verify_score(options, pair, alignment.score), Verdict::correct);
    ASSERT_EQ(verify_score(options, pair, alignment.score - 1), Verdict::incorrect);
    ASSERT_EQ(verify_score(banded, pair, alignment.score + 1), Verdict::incorrect);
    ASSERT_EQ(verify_score(banded, pair, alignment.score - 30), Verdict::suboptimal);
  }
}

TEST(Checker, AgreesWithTheOracleOnAllTinyPairs) {
  Generator generator(1);
  for (int i = 0; i < 40; ++i) {
    expect_only_the_optimum_passes(generator.make_scoring(), generator.make_free_ends(3),
                                   make_all_pairs("AC", 3));
  }
}

TEST(Checker, AgreesWithTheOracleOnEveryModel) {
  Generator generator(2, "ACGTACGTacguNR");
  for (int i = 0; i < 150; ++i) {
    expect_only_the_optimum_passes(generator.make_scoring(),
                                   i % 3 == 0 ? FreeEnds{} : generator.make_free_ends(30),
                                   generator.make_mixture(6, 100));
  }
  for (const Scoring& scoring : {Scoring{50, 100, 1},
                                 {12, 18, 6, 0, 0, 4},
                                 {kMaxPenalty, kMaxPenalty, 999, 1, kMaxPenalty, 997}}) {
    expect_only_the_optimum_passes(scoring, {}, generator.make_mixture(6, 12));
  }
}

TEST(Checker, AgreesWithTheOracleUnderAnAmbiguousScore) {
  Generator generator(4, "ACGTACGTacguNR");
  for (int i = 0; i < 150; ++i) {
    Scoring scoring = generator.make_scoring();
    scoring.ambiguous_score = generator.draw_integer(-scoring.mismatch, scoring.match);
    expect_only_the_optimum_passes(
        scoring, i % 3 == 0 ? FreeEnds{} : generator.make_free_ends(30),
        i % 5 == 0 ? make_all_pairs("AN", 3) : generator.make_mixture(6, 100));
  }
  Options options;
  options.scoring.ambiguous_score = -1;
  EXPECT_EQ(verify_cigar(options, {"ANNA", "ANCA"}, -2, "2=1X1="), Verdict::correct);
  EXPECT_EQ(verify_cigar(options, {"ANNA", "ANCA"}, -2, "1=2X1="), Verdict::incorrect);
}

TEST(Checker, AgreesWithTheOracleOnExtensions) {
  Generator generator(5, "ACGTACGTACGTN");
  for (int i = 0; i < 100; ++i) {
    Options options;
    options.cigar = true;
    options.scoring = generator.make_scoring();
    options.scoring.match = generator.draw_integer(1, 3);
    options.extension = {.z_drop = generator.draw_integer(0, 40),
                         .end_bonus = generator.draw_integer(0, 10)};
    const std::vector<Sequences> pairs = generator.make_mixture(6, 200);
    for (const Pair& pair : make_views(pairs)) {
      SCOPED_TRACE(testing::Message() << '>' << pair.query << "\n<" << pair.target);
      const auto [alignment, ops] = run_extension_oracle(pair, options.scoring, *options.extension);
      ASSERT_EQ(verify(options, pair, alignment, ops), Verdict::correct);
      Options filtered = options;
      filtered.min_score = alignment.score;
      ASSERT_EQ(verify_filtered(filtered, pair), Verdict::incorrect);
      filtered.min_score = alignment.score + 1;
      ASSERT_EQ(verify_filtered(filtered, pair), Verdict::correct);
    }
  }
}

TEST(Checker, RejectsAnExtensionThatEndsAtAnotherCell) {
  Options options;
  options.scoring.match = 1;
  options.extension = Extension{};
  const Pair pair = {"GATTACAC", "GATTACATTT"};
  EXPECT_EQ(verify_cigar(options, pair, 7, "7="), Verdict::correct);
  EXPECT_EQ(verify_cigar(options, pair, 6, "6="), Verdict::incorrect);
  EXPECT_EQ(verify_cigar(options, pair, 5, "7=1X"), Verdict::incorrect);
}

TEST(Checker, RescoresTheCigarOfAPairThatIsTooExpensiveToProve) {
  constexpr int kLength = 1'000'000;
  const std::string query(kLength, 'A');
  const std::string target(kLength, 'C');
  const std::vector<std::uint32_t> ops = {(kLength * 16) + static_cast<int>(Op::mismatch)};
  Options options;
  options.cigar = true;
  const auto verify_limited = [&](std::int64_t score, Status status) {
    return verify(options, {query, target}, {score, 0, 0, 0, kLength, 0, kLength, status}, ops,
                  check::kDefaultMaxCells);
  };
  EXPECT_EQ(verify_limited(-2 * kLength, Status::aligned), Verdict::unproven);
  EXPECT_EQ(verify_limited(1 - (2 * kLength), Status::aligned), Verdict::incorrect);
  options.max_score = kLength;
  EXPECT_EQ(verify_limited(0, Status::filtered), Verdict::unproven);
  options.max_score = 100;
  EXPECT_EQ(verify_limited(0, Status::filtered), Verdict::correct);
}

TEST(Checker, RoundsTheRelativeFilterUp) {
  const Pair pair = {"GATTACAGGT", "GATCACAGGT"};
  Options options;
  for (const auto& [match, ratio, score, is_kept] : {std::tuple{0, -0.2, -2, true},
                                                     {0, -0.199999, -2, false},
                                                     {1, 0.7, 7, true},
                                                     {1, 0.700001, 7, false}}) {
    options.scoring.match = match;
    options.min_score_per_base = ratio;
    EXPECT_EQ(verify_score(options, pair, score) == Verdict::correct, is_kept) << ratio;
    EXPECT_EQ(verify_filtered(options, pair) == Verdict::incorrect, is_kept) << ratio;
  }
}

TEST(Checker, TakesLongAndUnbalancedPairs) {
  Generator generator(3);
  const std::string letters = generator.make_letters(300000);
  const Pair pair = {std::string_view(letters).substr(200000, 100), letters};
  Options options;
  options.free_ends = {.target_end = FreeEnds::kAll};
  options.free_ends.target_begin = FreeEnds::kAll;
  options.scoring.match = 2;
  EXPECT_EQ(verify_cigar(options, pair, 200, "100=", 0, 200000), Verdict::correct);
  EXPECT_EQ(verify_score(options, pair, 199), Verdict::incorrect);
  EXPECT_EQ(
      verify_cigar({}, {std::string_view(letters).substr(0, 10), letters}, -299993, "10=299990D"),
      Verdict::correct);
}

TEST(Checker, RejectsWrongCigars) {
  const Pair pair = {"GATTACAGG", "GATCACA"};
  Options banded;
  banded.band = Band{};
  EXPECT_EQ(verify_cigar(banded, pair, -7, "3=1X3=2I"), Verdict::correct);
  EXPECT_EQ(verify_cigar(banded, pair, -13, "3=1I1D3=2I"), Verdict::suboptimal);
  EXPECT_EQ(verify_cigar({}, pair, -13, "3=1I1D3=2I"), Verdict::incorrect);
  EXPECT_EQ(verify_cigar(banded, pair, -8, "3=1X3=2I"), Verdict::incorrect);
  for (const char* cigar :
       {"2=1X4=2I", "3=1X3=2D", "3=1X3=", "3=1X3=3I", "3=1X3=1I1I", "3=1I1D3=2I", "3=1X1=2=2I",
        "3=1X0D3=2I", "3M1X3M2I", "3=1X3=2S", "99999999=", ""}) {
    EXPECT_EQ(verify_cigar(banded, pair, -7, cigar), Verdict::incorrect) << cigar;
  }
  EXPECT_EQ(verify_cigar(banded, pair, -9, "2=2X3=2I"), Verdict::incorrect);
}

TEST(Checker, RejectsSkipsThatTheFreeEndsForbid) {
  Options options;
  options.band = Band{};
  options.free_ends = {.query_begin = 5, .query_end = 5, .target_begin = 2, .target_end = 2};
  EXPECT_EQ(verify_cigar(options, {"ACGT", "TTACGTCC"}, 0, "4=", 0, 2), Verdict::correct);
  EXPECT_EQ(verify_cigar(options, {"AAAA", "AAAAAAA"}, 0, "4=", 0, 3), Verdict::incorrect);
  EXPECT_EQ(verify_cigar(options, {"AAAA", "AAAAAAA"}, 0, "4="), Verdict::incorrect);
  EXPECT_EQ(verify_cigar(options, {"ACGT", "ACGT"}, 0, "3=", 1, 1), Verdict::incorrect);
  EXPECT_EQ(verify_cigar(options, {"ACGT", "ACGT"}, 0, "3="), Verdict::incorrect);
  EXPECT_EQ(verify_cigar(options, {"ACGT", "ACGT"}, 0, "5=", -1, -1), Verdict::incorrect);
}

TEST(Checker, VerifiesFiltersAtTheirThreshold) {
  const Pair pair = {"GATTACAGG", "GATCACA"};
  EXPECT_EQ(verify_filtered({}, pair), Verdict::incorrect);
  for (const int max_penalty : {6, 7}) {
    Options by_penalty;
    by_penalty.max_score = max_penalty;
    Options by_score;
    by_score.min_score = -max_penalty;
    for (Options options : {by_penalty, by_score}) {
      EXPECT_EQ(verify_filtered(options, pair),
                max_penalty < 7 ? Verdict::correct : Verdict::incorrect);
      EXPECT_EQ(verify_score(options, pair, -7),
                max_penalty < 7 ? Verdict::incorrect : Verdict::correct);
      options.band = Band{};
      EXPECT_EQ(verify_filtered(options, pair),
                max_penalty < 7 ? Verdict::correct : Verdict::suboptimal);
    }
  }
}

TEST(Checker, RejectsExtremeScores) {
  using Limits = std::numeric_limits<std::int64_t>;
  Options ambiguous;
  ambiguous.scoring.ambiguous_score = -1;
  for (const std::int64_t score : {Limits::min(), -Limits::max(), Limits::max()}) {
    EXPECT_EQ(verify_score({}, {"GATTACA", "GATCACA"}, score), Verdict::incorrect);
    EXPECT_EQ(verify_score(ambiguous, {"GATNACA", "GATCACA"}, score), Verdict::incorrect);
  }
}

}  // namespace
}  // namespace wavetile::test
