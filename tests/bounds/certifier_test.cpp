#include "bounds/certifier.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <string>
#include <vector>

#include "fixture.hpp"
#include "support/oracle.hpp"

namespace wavetile::test {
namespace {

using bounds::Point;

std::vector<bounds::Cut> certify_whole(const CutCase& input, const bounds::Guide& guide,
                                       const bounds::WordSettings& settings) {
  return bounds::certify_cuts(input.context, guide, {input.whole, 0, guide.cost}, settings);
}

/// Whether every optimal alignment has a match immediately before and after `point`.
bool is_on_every_optimum(const CutCase& input, Point point) {
  const std::int64_t optimum = input.get_min_cost(input.whole);
  return input.is_match(point - 1) && input.is_match(point) &&
         input.get_min_cost(input.whole, point - 1) > optimum &&
         input.get_min_cost(input.whole, point) > optimum;
}

/// For sequences of equal length.
bounds::Guide make_gapless_guide(const CutCase& input) {
  bounds::Guide guide;
  for (Point point{}; point != input.whole.end; point = point + 1) {
    if (!input.is_match(point)) {
      guide.cost += input.context.penalties.mismatch;
    } else if (point.query > 0 && input.is_match(point - 1)) {
      ++guide.runs.back().length;
    } else {
      guide.runs.push_back({point, 1, guide.cost});
    }
  }
  return guide;
}

/// Certifies `case_count` pairs from `make_case` under many settings, and checks the cuts.
template <class MakeCase>
void expect_sound_cuts(int case_count, const MakeCase& make_case, bool uses_gapless_guide = false) {
  Generator generator(5);
  int cut_count = 0;
  for (int index = 0; index < scale_case_count(case_count); ++index) {
    CutCase input = make_case(generator);
    const bounds::Guide guide = uses_gapless_guide ? make_gapless_guide(input)
                                                   : bounds::find_guide(input.context, input.whole);
    std::vector<Point> points;
    for (int setting = 0; setting < 16; ++setting) {
      input.context.block_length = generator.draw_integer(2, 40);
      input.context.max_table_bytes = setting == index % 16 ? generator.draw_integer(0, 64) : 4096;
      for (const bounds::Cut& cut : certify_whole(input, guide,
                                                  {.uses_target_words = setting % 2 == 1,
                                                   .word_length = 2 + (setting / 2 % 4),
                                                   .pattern_bits = setting / 8 * (1 + (index % 3)),
                                                   .cut_spacing = index % 4 == 0 ? 8 : 0})) {
        points.push_back(cut.point);
      }
    }
    std::ranges::sort(points, {}, &Point::query);
    points.erase(std::ranges::unique(points).begin(), points.end());
    // Of cuts that lie close together on one diagonal, the outermost have the least margin.
    const auto is_close = [](Point step) { return step.get_diagonal() == 0 && step.query <= 4; };
    for (std::size_t rank = 0; rank < points.size(); ++rank) {
      if (rank == 0 || rank + 1 == points.size() || !is_close(points[rank] - points[rank - 1]) ||
          !is_close(points[rank + 1] - points[rank])) {
        ++cut_count;
        ASSERT_TRUE(is_on_every_optimum(input, points[rank]))
            << "case " << index << ", cut " << points[rank].query << ',' << points[rank].target
            << ", " << input.describe();
      }
    }
  }
  EXPECT_GT(cut_count, scale_case_count(case_count) / 10);
}

/// The least cost a broken word, rounded down, over every single edit of up to 3,000 bases.
std::int64_t enumerate_word_cost(const bounds::FoldedPenalties& penalties, int diagonal_cost,
                                 int word_length) {
  std::int64_t cost = penalties.mismatch;
  for (int length = 1; length <= 3000; ++length) {
    const std::int64_t gap_cost = penalties.get_gap_cost(length);
    cost = std::min(cost, gap_cost - (diagonal_cost * length));
    for (int offset = 0; offset < word_length; ++offset) {
      const int broken_word_count = ((offset + length - 1) / word_length) + 1;
      cost = std::min(cost, (gap_cost + (diagonal_cost * length)) / broken_word_count);
    }
  }
  return cost;
}

TEST(WordCost, EqualsTheCheapestEditPerBrokenWord) {
  Generator generator(1);
  for (int index = 0; index < scale_case_count(300); ++index) {
    Scoring scoring = generator.make_scoring();
    scoring.mismatch *=
        generator.draw_integer(1, 8);  // So that each term is the least in some case.
    const bounds::FoldedPenalties penalties = bounds::fold_penalties(scoring);
    const int diagonal_cost = generator.draw_integer(0, penalties.get_min_extend());
    const int word_length = generator.draw_integer(2, 6);
    ASSERT_EQ(penalties.get_word_cost(diagonal_cost, word_length),
              enumerate_word_cost(penalties, diagonal_cost, word_length))
        << "case " << index;
  }
}

TEST(Reference, AgreesWithTheOracle) {
  Generator generator(2);
  for (int index = 0; index < scale_case_count(200); ++index) {
    const Sequences sequences = make_misleading_pair(generator, 4, 12);
    const Scoring scoring = generator.make_scoring();
    const FreeEnds free_ends = generator.make_free_ends(10);
    const CutCase input(sequences, scoring, free_ends);
    ASSERT_EQ(input.get_min_cost(input.whole),
              (scoring.match * std::ssize(sequences.query + sequences.target)) -
                  (2 * run_oracle(sequences.view(), scoring, free_ends).alignment.score))
        << input.describe();
  }
}

TEST(Guide, BoundsTheCostBetweenItsRuns) {
  Generator generator(3);
  for (int index = 0; index < scale_case_count(300); ++index) {
    CutCase input = make_random_case(generator, 6, 80);
    input.context.block_length = generator.draw_integer(16, 400);
    const bounds::Guide guide = bounds::find_guide(input.context, input.whole);
    bounds::Region between{{}, {}, input.whole.begin_skips};
    std::int64_t cost = 0;
    for (const bounds::MatchRun& run : guide.runs) {
      between.end = run.begin;
      ASSERT_GE(between.get_size().get_min(), 0) << input.describe();
      ASSERT_LE(input.get_min_cost(between), run.cost - cost) << input.describe();
      for (int offset = 0; offset < run.length; ++offset) {
        ASSERT_TRUE(input.is_match(run.begin + offset)) << input.describe();
      }
      between = {run.begin + run.length, {}};
      cost = run.cost;
    }
    between.end = input.whole.end;
    between.end_skips = input.whole.end_skips;
    ASSERT_LE(input.get_min_cost(between), guide.cost - cost) << input.describe();
  }
}

TEST(Guide, IsNearlyOptimalAcrossLongGaps) {
  Generator generator(4);
  Sequences sequences = generator.make_with_indel(6000, 0.02, 1500, 200);
  sequences.query.insert(4500, generator.make_letters(100));
  const std::int64_t optimum = -2 * run_oracle(sequences.view(), {}).alignment.score;
  const CutCase input(sequences, {});
  EXPECT_LE(bounds::find_guide(input.context, input.whole).cost, optimum + (optimum / 10));
}

// Tiny pairs with tiny words put the bound within a few units of the truth, so that an error in any
// of its terms certifies an anchor that some optimal alignment avoids.
TEST(Certifier, IsSoundOnMisleadingPairs) {
  expect_sound_cuts(5000, [](Generator& generator) {
    const int block_count = generator.draw_integer(2, 6);
    return make_random_case(generator, block_count, generator.draw_integer(4, 14));
  });
}

// The target has two copies of the query: one with edits, and one with N, which may cost less.
TEST(Certifier, IsSoundWhereAmbiguousLettersHideACopy) {
  expect_sound_cuts(3000, [](Generator& generator) {
    std::string query = generator.make_letters(generator.draw_integer(6, 24));
    const auto mask_runs = [&](std::string text, int max_run_count) {
      for (int count = generator.draw_integer(0, max_run_count); count > 0; --count) {
        const int size = static_cast<int>(text.size());
        const int begin = generator.draw_integer(0, size - 1);
        const int length = std::min(size - begin, 1 << generator.draw_integer(0, 3));
        text.replace(begin, length, length, 'N');
      }
      return text;
    };
    const std::string edited = generator.mutate(query, 0.1);
    const std::string masked = mask_runs(query, 4);
    query = mask_runs(query, 1);
    Scoring scoring = generator.make_scoring();
    scoring.mismatch *= generator.draw_integer(1, 3);
    scoring.ambiguous_score =
        std::max(-scoring.mismatch, scoring.match - generator.draw_integer(0, 2));
    const FreeEnds free_ends =
        generator.draw_integer(0, 1) == 0 ? mode("infix") : generator.make_free_ends(8);
    return CutCase({query, generator.draw_integer(0, 1) == 0 ? edited + masked : masked + edited},
                   scoring, free_ends);
  });
}

// Identical flanks make the band narrow, so the words are counted in several windows.
TEST(Certifier, IsSoundAcrossBlocks) {
  expect_sound_cuts(1500, [](Generator& generator) {
    const Sequences core = generator.draw_integer(0, 1) == 0 ? make_misleading_pair(generator, 3, 6)
                                                             : generator.make_repetitive(12, 0.15);
    const std::string left = generator.make_letters(generator.draw_integer(0, 40));
    const std::string right = generator.make_letters(generator.draw_integer(0, 40));
    return CutCase({left + core.query + right, left + core.target + right},
                   generator.make_scoring());
  });
}

// The optimum follows a shifted copy of a tandem repeat, near the edge of the band.
TEST(Certifier, IsSoundWithASuboptimalGuide) {
  const auto make_case = [](Generator& generator) {
    const int period = generator.draw_integer(3, 10);
    std::string repeat = generator.make_letters(period);
    for (int index = generator.draw_integer(2, 5) * period; index > 0; --index) {
      repeat +=
          generator.draw_integer(0, 5) == 0 ? generator.make_letters(1)[0] : repeat.end()[-period];
    }
    const std::string left = generator.make_letters(generator.draw_integer(0, 30));
    const std::string right = generator.make_letters(generator.draw_integer(0, 30));
    return CutCase(
        {left + repeat.substr(period) + right,
         left + repeat.substr(0, repeat.size() - period) + right},
        {.mismatch = generator.draw_integer(2, 6), .gap_open = generator.draw_integer(0, 2)});
  };
  expect_sound_cuts(1000, make_case, true);
}

TEST(Certifier, CertifiesMostAnchorsOfASimilarPair) {
  Generator generator(6);
  for (const Scoring& scoring : {Scoring{}, preset("edit"), preset("map-ont"), preset("asm5")}) {
    CutCase input(generator.make_similar(50'000, 0.01), scoring);
    input.context.block_length = 5000;
    const bounds::Guide guide = bounds::find_guide(input.context, input.whole);
    EXPECT_GT(certify_whole(input, guide, {false, 10, 2, 100}).size(), 300);
  }
}

}  // namespace
}  // namespace wavetile::test
