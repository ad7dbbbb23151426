// The bounds that decide which cells are pruned: the probe's upper bound and the seed heuristic's
// lower bound.

#include <gtest/gtest.h>

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "core/fixture.hpp"

namespace wavetile::test {
namespace {

WAVETILE_BACKEND_SUITE(Pruning);
// These expect the wavefront's cell counts and ceilings.
WAVETILE_BACKEND_SUITE(WavefrontPruning, {Algorithm::wavefront});

// The probe stalls at the indel, so the ceiling starts loose and is probed again.
TEST_P(Pruning, HardPairsWithLongIndels) {
  Generator generator(13);
  Pairs pairs;
  for (int i = 0; i < get_case_count(2, 3, 60); ++i) {
    const int length = generator.draw_integer(2500, select_by_backend(2500, 4000, 7000));
    pairs.push_back(
        generator.make_with_indel(length, 0.12, generator.draw_integer(0, length),
                                  generator.draw_integer(100, select_by_backend(300, 1500, 2500))));
  }
  expect_exact(make_options(), pairs);
  pairs.push_back(generator.make_unrelated(2500, 3000));
  expect_exact(make_options({{3, 4, 2}, {}}), pairs);
}

TEST_P(WavefrontPruning, TheCeilingStaysTightAcrossAnIndelWiderThanTheProbe) {
  Generator generator(15);
  for (const int position : {100, 2000, 3900}) {
    Statistics statistics;
    align(make_options(), {generator.make_with_indel(4000, 0.1, position, 1000)}, &statistics);
    EXPECT_LT(statistics.cells, statistics.ideal_cells * 12 / 10) << "indel at " << position;
  }
}

TEST_P(WavefrontPruning, TheProbeRecoversAfterIndelsThatCancel) {
  Generator generator(17);
  for (const bool query_first : {false, true}) {
    const Sequences a = generator.make_similar(1500, 0.04);
    const Sequences b = generator.make_similar(6000, 0.04);
    const Sequences c = generator.make_similar(4000, 0.04);
    Sequences pair{c.query + generator.make_letters(700) + b.query + a.query,
                   c.target + b.target + generator.make_letters(700) + a.target};
    if (query_first) std::swap(pair.query, pair.target);
    Aligner aligner(make_options());
    const std::vector<Pair> views{pair.view()};
    // Stalled between the two, it would pay about 7,500 for a penalty of 2,800.
    EXPECT_LT(aligner.plan(views).launches.at(0).ceiling, -aligner.align(views)[0].score * 12 / 10);
  }
}

TEST_P(WavefrontPruning, ARepeatFarAheadDoesNotRaiseTheCeiling) {
  Generator generator(20);
  const std::string head = generator.make_letters(2000);
  const std::string repeat = generator.make_letters(600);
  const std::string tail = generator.make_letters(3000) + repeat + generator.make_letters(30'000);
  // The kernels start from the ends. There the query's copy faces unrelated bases.
  const Sequences pair{tail + repeat + head, tail + generator.make_letters(600) + head};
  Options options = make_options();
  options.hints.threads_per_block = 64;  // No quick pass.
  const std::vector<Pair> views{pair.view()};
  EXPECT_LT(Aligner(options).plan(views).launches.at(0).ceiling, 1000);
}

TEST_P(WavefrontPruning, SeedsAreDroppedUnderAMemoryCap) {
  Generator generator(21);
  const Pairs pairs{generator.make_similar(select_by_backend(17'000, 70'000, 70'000), 0.025)};
  Options options = make_options();
  options.cigar = false;
  Statistics uncapped;
  Statistics capped;
  const Results expected = align(options, pairs, &uncapped);
  options.memory = select_by_backend(80'000, 400'000, 400'000);
  expect_same(options, pairs, align(options, pairs, &capped), expected);
  EXPECT_LT(uncapped.cells, capped.cells);
}

TEST_P(WavefrontPruning, SeedsPruneOverAQuarterOfTheCells) {
  Generator generator(18);
  for (const Scoring scoring : {Scoring{}, Scoring{5, 3, 2}}) {
    Statistics statistics;
    align(make_options({scoring, {}}), {generator.make_similar(5000, 0.12)}, &statistics);
    EXPECT_LT(statistics.cells, statistics.ideal_cells * 3 / 4);
  }
}

TEST_P(WavefrontPruning, SparseSeedsPruneOverAQuarterOfTheCells) {
  Generator generator(22);
  Options options = make_options();
  options.hints.threads_per_block = 64;  // No quick pass.
  Statistics statistics;
  align(options, {generator.make_similar(20'000, 0.012)}, &statistics);
  EXPECT_LT(statistics.cells, statistics.ideal_cells * 3 / 4);
}

/// Every `step` bases, `removed` bases are replaced by `added` others. With one kind of edit, each
/// in a seed of its own, the unmatched seeds count nearly the whole penalty, and a bound too high
/// shows.
Sequences make_evenly_edited(Generator& generator, int edits, int step, int removed, int added) {
  Sequences pair;
  for (int i = 0; i < edits; ++i) {
    const std::string kept = generator.make_letters(step);
    const std::string removed_bases = generator.make_letters(removed);
    pair.query += kept + (removed == added ? std::string(1, removed_bases[0] == 'A' ? 'C' : 'A')
                                           : generator.make_letters(added));
    pair.target += kept + removed_bases;
  }
  return pair;
}

TEST_P(Pruning, SeedsNeverPruneTheOptimum) {
  Generator generator(19);
  std::vector<Scoring> scorings = {{},          {1, 0, 1}, {9, 2, 1},         {4, 4, 2, 24, 1, 2},
                                   {30, 40, 1}, {3, 0, 2}, {6, 1, 1, 0, 0, 3}};
  scorings.resize(select_by_backend(2, 7, 7));
  for (int i = 0; i < get_case_count(0, 2, 20); ++i) scorings.push_back(generator.make_scoring());
  for (const Scoring& scoring : scorings) {
    Pairs pairs;
    for (int i = 0; i < get_case_count(2, 2, 6); ++i) {
      // Edits that lie far apart get sparse seeds.
      const bool sparse = i % 2 == 1;
      const int step = sparse ? generator.draw_integer(50, 70) : generator.draw_integer(5, 9);
      const int edits = sparse ? 40 : 150;
      const int gap = generator.draw_integer(1, 3);
      // The gaps go one way and then back, so that the path runs along the wavefront's edge.
      const Sequences out = make_evenly_edited(generator, edits, step, gap, 0);
      const Sequences back = make_evenly_edited(generator, edits, step, 0, gap);
      const Sequences level = make_evenly_edited(generator, 2 * edits, step, 1, 1);
      const std::string indel = generator.make_letters(sparse ? 80 : 250);
      pairs.push_back({out.query + back.query, out.target + back.target});
      pairs.push_back({level.query + indel, indel.substr(i) + level.target});
      pairs.push_back({pairs.back().target, pairs.back().query});
    }
    Options options = make_options({scoring, {}});
    options.hints.threads_per_block = 64;  // No quick pass.
    options.cut_at_anchors = false;
    Statistics statistics;
    const Results results = expect_exact(options, pairs, &statistics);
    EXPECT_GE(count_planned_pairs(statistics), std::ssize(pairs));
    // A filter at the very score leaves the bound no margin.
    for (std::size_t i = 0; i < pairs.size(); ++i) {
      options.min_score = results[i].score;
      const Results filtered = align(options, {pairs[i]});
      EXPECT_EQ(filtered[0].status, Status::aligned);
      EXPECT_TRUE(std::ranges::equal(filtered.ops(), results.ops(i)));
    }
  }
}

}  // namespace
}  // namespace wavetile::test
