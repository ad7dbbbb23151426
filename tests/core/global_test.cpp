// Global gap-affine alignment: letters, shapes, penalties and the boundaries between kernels.

#include <algorithm>
#include <initializer_list>

#include "core/fixture.hpp"
#include "support/cigar_check.hpp"

namespace wavetile::test {
namespace {

WAVETILE_BACKEND_SUITE(Global);

// The two scorings with kernels of their own, and one for the kernel that takes any.
constexpr std::initializer_list<Scoring> kKernelScorings = {{2, 3, 1}, {1, 0, 1}, {3, 4, 2}};

Pairs add_swapped_pairs(Pairs pairs) {
  for (std::size_t i = 0, count = pairs.size(); i < count; ++i) {
    pairs.push_back({pairs[i].target, pairs[i].query});
  }
  return pairs;
}

TEST_P(Global, KnownAnswers) {
  const struct {
    Sequences pair;
    Scoring scoring;
    std::int64_t score;
    const char* cigar;
  } cases[] = {{{"GATTACA", "GATCACA"}, {}, -2, "3=1X3="},
               {{"CAAAG", "CAAAAAG"}, {}, -5, "1=2D4="},
               {{"TCGCGCGA", "TCGCGA"}, {}, -5, "1=2I5="},
               {{"A", "C"}, {9, 1, 1}, -4, "1D1I"},
               {{"acgu", "ACGT"}, {}, 0, "4="},
               {{"ANNR", "ANAG"}, {}, -4, "2=2X"},
               {{"", "ACG"}, {}, -6, "3D"},
               {{"", ""}, {}, 0, ""},
               {{"CGC", "CACG"}, {1, 0, 3}, -4, "1=1X1=1D"}};
  for (const auto& [pair, scoring, score, cigar] : cases) {
    const Results results = expect_exact(make_options({scoring, {}}), {pair});
    EXPECT_EQ(results[0].score, score);
    EXPECT_EQ(format_cigar(results.ops(0)), cigar);
  }
}

TEST_P(Global, AllTinyPairs) {
  Pairs pairs = make_all_pairs("AC", select_by_backend(4, 6, 7));
  std::ranges::copy(make_all_pairs("ACGT", select_by_backend(1, 3, 4)), std::back_inserter(pairs));
  for (const Scoring& scoring : {Scoring{2, 3, 1}, {1, 0, 1}, {1, 0, 3}, {5, 1, 1}}) {
    expect_exact(make_options({scoring, {}}), pairs);
  }
}

TEST_P(Global, RandomPairs) {
  Generator generator(1);
  for (const Scoring& scoring : kKernelScorings) {
    expect_exact(make_options({scoring, {}}),
                 generator.make_mixture(get_case_count(100, 2000, 20000), 100));
    expect_exact(make_options({scoring, {}}),
                 generator.make_mixture(get_case_count(20, 100, 2000), 700));
  }
}

TEST_P(Global, ManyPenalties) {
  Generator generator(2);
  for (const Scoring& scoring : {Scoring{4, 6, 2},
                                 {7, 0, 7},
                                 {6, 9, 6},
                                 {3, 0, 1},
                                 {1, 0, 2},
                                 {1, 1, 1},
                                 {1, 9, 1},
                                 {3, 1, 4},
                                 {15, 2, 1},
                                 {2, 15, 1},
                                 {17, 31, 2},
                                 {33, 3, 17}}) {
    expect_exact(
        make_options({scoring, {}}),
        generator.make_mixture(get_case_count(15, 100, 1000), select_by_backend(80, 300, 500)));
  }
}

TEST_P(Global, LargePenalties) {
  constexpr int kMax = kMaxPenalty;
  Generator generator(3);
  expect_exact(
      make_options({{50, 100, 1}, {}}),
      generator.make_mixture(get_case_count(15, 50, 500), select_by_backend(60, 400, 600)));
  for (const Scoring& scoring : {Scoring{kMax, kMax, kMax},
                                 {kMax, 0, 1},
                                 {1, kMax, 1},
                                 {1, 1, kMax},
                                 {kMax - 3, kMax, kMax - 1}}) {
    expect_exact(make_options({scoring, {}}),
                 generator.make_mixture(get_case_count(2, 20, 100), select_by_backend(4, 40, 80)));
  }
}

TEST_P(Global, AnyLetter) {
  for (const char* alphabet : {"ACGTacgtUu", "ACGTACGTACGTACGTN", "ACGTRYSWKMBDHVNn", "AN",
                               "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"}) {
    Pairs pairs = Generator(4, alphabet).make_mixture(get_case_count(20, 150, 1500), 300);
    // Plain pairs share the batch.
    std::ranges::copy(Generator(5).make_mixture(get_case_count(5, 20, 200), 300),
                      std::back_inserter(pairs));
    expect_exact(make_options(), pairs);
    expect_exact(make_options({{5, 3, 2}, {}}), pairs);
  }
}

TEST_P(Global, EachLetterEqualsOnlyItself) {
  Pairs pairs;
  const std::string alphabet = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz";
  const std::string flank = "GATTACAGGCTA";
  for (const char letter : alphabet) {
    for (const char other : alphabet) {
      pairs.push_back({std::string(flank).append(1, letter).append(flank),
                       std::string(flank).append(1, other).append(flank)});
    }
  }
  expect_exact(make_options(), pairs);
}

TEST_P(Global, OneAmbiguousLetterAnywhere) {
  Generator generator(6);
  Pairs pairs;
  const std::string acgt = generator.make_letters(140);
  for (std::size_t position = 0; position < acgt.size(); ++position) {
    pairs.push_back({acgt, acgt});
    pairs.back().query[position] = "NRYKE"[position % 5];
  }
  expect_exact(make_options(), add_swapped_pairs(pairs));
}

TEST_P(Global, EmptyAndUnequalLengths) {
  Generator generator(7);
  Pairs pairs;
  for (const int longer :
       {0, 1, 33, select_by_backend(300, 3000, 3000), select_by_backend(40, 40000, 100000)}) {
    for (const int shorter : {0, 1, 10}) {
      pairs.push_back(generator.make_unrelated(shorter, longer));
    }
  }
  pairs.push_back(generator.make_with_indel(200, 0.05, 90, select_by_backend(400, 9000, 70000)));
  for (const Scoring& scoring : kKernelScorings) {
    expect_exact(make_options({scoring, {}}), add_swapped_pairs(pairs));
  }
  EXPECT_EQ(align(make_options(), {}).size(), 0U);
}

TEST_P(Global, RepeatsAndHomopolymers) {
  Generator generator(8);
  const auto run = select_by_backend<std::size_t>(150, 1500, 3000);
  Pairs pairs = {{std::string(run, 'A'), std::string(run + 70, 'A')},
                 {std::string(run, 'T'), std::string(run - 41, 'T')},
                 {std::string(run / 3, 'A'), std::string(run / 2, 'C')}};
  for (int i = 0; i < get_case_count(15, 60, 600); ++i) {
    pairs.push_back(generator.make_repetitive(select_by_backend(300, 900, 1500), 0.02 * (i % 4)));
  }
  std::ranges::copy(Generator(9, "AC").make_mixture(get_case_count(15, 200, 2000), 300),
                    std::back_inserter(pairs));
  for (const Scoring& scoring : kKernelScorings) {
    expect_exact(make_options({scoring, {}}), pairs);
  }
}

// A comparison must stop at a sequence's end, wherever in a packed word that falls.
TEST_P(Global, EveryLength) {
  Generator generator(10);
  Pairs pairs;
  for (int length = 0; length <= select_by_backend(270, 530, 1100); ++length) {
    const std::string letters = generator.make_letters(length);
    pairs.push_back({letters, letters});
    pairs.push_back(length % 2 == 0 ? Sequences{letters, letters + "AA"}
                                    : Sequences{"A" + letters + "C", letters + "G"});
  }
  expect_exact(make_options(), pairs);
}

// The length of the runs sets how far apart a vector's cells lie, and so how a CPU compares them.
TEST_P(Global, RunsOfEveryLength) {
  constexpr int kEdits = 14;
  for (const char* alphabet : {"ACGT", "ACGTNE"}) {
    Generator generator(41, alphabet);
    Pairs pairs;
    for (int run = 4; run < 400; run += 1 + (run / select_by_backend(1, 12, 12))) {
      pairs.push_back(generator.make_similar(kEdits * run, 1.0 / run));
    }
    for (const Scoring& scoring : kKernelScorings) {
      expect_exact(make_options({scoring, {}}), pairs);
    }
  }
}

// Passes the last penalty that the static band finishes, and the end of each level of tiles.
TEST_P(Global, EveryPenalty) {
  Generator generator(11);
  Pairs pairs;
  for (int length = 0; length < select_by_backend(600, 900, 1800);
       length += select_by_backend(4, 3, 1)) {
    pairs.push_back(generator.make_similar(length, 0.12));
  }
  for (const Scoring& scoring : kKernelScorings) {
    Options options = make_options({scoring, {}});
    expect_exact(options, pairs);
    options.hints.threads_per_block = 64;  // No quick pass.
    Statistics statistics;
    align(options, pairs, &statistics);
    EXPECT_EQ(statistics.paths.probe > 0, get_algorithm() != Algorithm::dp);
    EXPECT_GT(count_planned_pairs(statistics), 0);
  }
}

// The path runs along the edge of the probe's band or of a tile's window, and may come back.
TEST_P(Global, GapsAsWideAsAWindow) {
  Generator generator(12);
  Pairs pairs;
  for (int width = 8; width <= select_by_backend(256, 512, 1024); width *= 2) {
    const int margin = select_by_backend(1, 1, 3);
    for (int gap = width - margin; gap <= width + margin; ++gap) {
      pairs.push_back(generator.make_with_indel(100, 0.03, 50 * (gap % 3), gap));
      const std::string shared = generator.make_letters((2 * gap) + 40);
      pairs.push_back({generator.make_letters(gap) + shared, shared + generator.make_letters(gap)});
    }
  }
  for (const Scoring& scoring : kKernelScorings) {
    expect_exact(make_options({scoring, {}}), add_swapped_pairs(pairs));
  }
}

// The quick pass takes higher penalties in a larger batch, so empty pairs fill this one up.
TEST_P(Global, PenaltiesUpToAndPastTheQuickCeiling) {
  Generator generator(16);
  const int empty_count = select_by_backend(100, 0, 1500);
  Pairs pairs(static_cast<std::size_t>(empty_count));
  pairs.push_back(generator.make_similar(300, 0.03));
  for (int i = 0; i < get_case_count(6, 10, 200); ++i) {
    const int length = generator.draw_integer(300, select_by_backend(800, 2000, 4000));
    const double error_rate = 0.01 * generator.draw_integer(1, 16);
    pairs.push_back(i % 3 == 0 ? generator.make_repetitive(length, error_rate)
                               : generator.make_with_indel(length, error_rate,
                                                           generator.draw_integer(0, length),
                                                           generator.draw_integer(1, 40)));
  }
  // In registers, in a ring, with a bonus, in the deepest ring, with the widest first level, and
  // with linear gaps.
  for (const Scoring& scoring :
       {Scoring{}, {1, 0, 1}, {5, 3, 2}, {4, 6, 1, 0, 0, 1}, {9, 23, 3}, {4, 14, 1}, {3, 0, 2}}) {
    Statistics statistics;
    expect_exact(make_options({scoring, {}}), pairs, &statistics);
    if (get_backend() != Backend::cpu && get_algorithm() != Algorithm::dp) {
      EXPECT_GT(statistics.paths.quick_pass, empty_count);
    }
  }
}

TEST_P(Global, LengthsAroundSixteenBits) {
  Generator generator(14);
  const std::vector<int> all = {32500, 32690, 32730, 32766, 32767, 32768, 32769, 65535, 65537};
  Pairs pairs;
  for (const int length : select_by_backend<std::vector<int>>({32600, 32767, 32768}, all, all)) {
    pairs.push_back(generator.make_with_indel(length - 20, 0.0003, length / 2, 20));
  }
  // One diagonal runs far ahead of adjacent diagonals.
  const std::string shared = generator.make_letters(66000);
  pairs.push_back({generator.make_letters(30) + shared + generator.make_letters(20),
                   generator.make_letters(25) + shared + generator.make_letters(30)});
  expect_exact(make_options(), pairs);
  expect_exact(make_options({{3, 4, 2}, {}}), pairs);
}

// A GPU's tile holds 16-bit offsets from a base of its own, and must notice when a run of matches
// takes a cell past them: on the way, or at once.
TEST_P(Global, RunsOfMatchesAroundTheRangeOfSixteenBitTiles) {
  Generator generator(16);
  const std::vector<int> all = {15'500, 15'750, 15'800, 15'850, 15'872,
                                15'900, 16'384, 31'700, 40'000};
  Pairs pairs;
  for (const int run : select_by_backend<std::vector<int>>({15'800, 16'384}, all, all)) {
    for (const int head : {0, 17'000}) {
      const std::string first = generator.make_letters(head);
      const std::string shared = generator.make_letters(run);
      const Sequences before = generator.make_similar(400, 0.12);

      Sequences& pair = pairs.emplace_back(generator.make_similar(400, 0.12));
      pair.query.append(shared).append(before.query).append(first);
      pair.target.append(shared).append(before.target).append(first);
    }
  }
  for (const Scoring scoring : {Scoring{}, Scoring{5, 3, 2}}) {
    Options options = make_options({scoring, {}});
    options.hints.threads_per_block = 64;  // No quick pass.
    options.cut_at_anchors = false;
    Statistics statistics;
    const Results results = align(options, pairs, &statistics);
    EXPECT_EQ(count_planned_pairs(statistics), std::ssize(pairs));
    expect_valid(options, pairs, results);
    expect_same_as_cpu(options, pairs, results);
  }
}

// A GPU stages the bases that a noisy tile is likely to read. Here some tiles outrun them.
TEST_P(Global, RunsOfMatchesAmidNoise) {
  Generator generator(41);
  Pairs pairs;
  for (int i = 0; i < get_case_count(6, 6, 600); ++i) {
    Sequences& pair = pairs.emplace_back();
    for (int part = 0; part < 3; ++part) {
      const Sequences noise = generator.make_similar(generator.draw_integer(200, 500), 0.2);
      const std::string run = generator.make_letters(generator.draw_integer(0, part * 800));
      pair.query += run + noise.query;
      pair.target += run + noise.target;
    }
  }
  for (const Scoring& scoring : {Scoring{}, {5, 3, 2}, {4, 6, 1, 0, 0, 1}}) {
    Options options = make_options({scoring, {}});
    options.hints.threads_per_block = 64;  // No quick pass.
    options.cut_at_anchors = false;
    Statistics statistics;
    expect_exact(options, pairs, &statistics);
    EXPECT_EQ(count_planned_pairs(statistics), std::ssize(pairs));
  }
}

TEST_P(Global, NamesTheByteThatIsNotALetter) {
  Aligner aligner(make_options());
  const std::string acgt(100, 'C');
  for (const char byte : {'-', ' ', '\0', '@', '[', '`', '{', '\xc1'}) {
    std::string bad = acgt;
    bad[77] = byte;
    try {
      (void)aligner.align(make_views(Pairs{{acgt, acgt}, {acgt, bad}}));
      ADD_FAILURE() << "byte " << int{byte} << " was accepted";
    } catch (const InputError& error) {
      EXPECT_EQ(error.pair(), 1);
      EXPECT_EQ(error.side(), Side::target);
      EXPECT_EQ(error.position(), 77);
    }
  }
  EXPECT_EQ(aligner.align(make_views(Pairs{{"ACGT", "AGGT"}}))[0].score, -2);
}

}  // namespace
}  // namespace wavetile::test
