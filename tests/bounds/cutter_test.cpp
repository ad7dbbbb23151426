#include "bounds/cutter.hpp"

#include <gtest/gtest.h>

#include "bounds/edit_rate.hpp"
#include "fixture.hpp"

namespace wavetile::test {
namespace {

using bounds::Point;
using bounds::Segment;

constexpr bounds::CutSettings kCutEverywhere{.wavefront_cell_nanoseconds = 1e6,
                                             .dp_cell_nanoseconds = 1e6,
                                             .max_merged_width = 8,
                                             .max_merged_length = 1000};

int get_max_segment_length(const CutCase& input) {
  int length = 0;
  for (const Segment& segment : bounds::cut_region(input.context, kCutEverywhere, input.whole)) {
    length = std::max(length, segment.region.get_size().get_max());
  }
  return length;
}

TEST(Cutter, SegmentsAddUpToTheOptimum) {
  Generator generator(1);
  const int case_count = scale_case_count(300);
  int cut_case_count = 0;
  for (int index = 0; index < case_count; ++index) {
    CutCase input = make_random_case(generator, 12, 60);
    input.context.block_length = generator.draw_integer(16, 400);
    const std::vector<Segment> segments =
        bounds::cut_region(input.context, kCutEverywhere, input.whole);
    cut_case_count += segments.size() > 1 ? 1 : 0;

    Point point = segments.front().region.begin;
    const Point trimmed = point + (input.whole.end - segments.back().region.end);
    std::int64_t cost =
        std::int64_t{input.context.penalties.skip} * (trimmed.query + trimmed.target);
    for (const Segment& segment : segments) {
      ASSERT_EQ(segment.region.begin, point) << input.describe();
      const std::int64_t segment_cost = input.get_min_cost(segment.region);
      ASSERT_LE(segment_cost, segment.get_cost()) << input.describe();
      cost += segment_cost;
      point = segment.region.end;
    }
    ASSERT_EQ(cost, input.get_min_cost(input.whole)) << input.describe();
  }
  EXPECT_GT(cut_case_count, case_count / 4);
}

TEST(Cutter, CutsOnBothSidesOfLongGaps) {
  Generator generator(2);
  Sequences sequences = generator.make_similar(200'000, 0.01);
  sequences.query.insert(150'000, generator.make_letters(1000));
  sequences.target.insert(50'000, generator.make_letters(2000));
  EXPECT_LT(get_max_segment_length(CutCase(sequences, {})), 3000);
}

TEST(Cutter, CutsAroundRunsOfN) {
  Generator generator(3);
  const Sequences left = generator.make_similar(30'000, 0.001);
  const Sequences right = generator.make_similar(30'000, 0.001);
  const std::string run(20'000, 'N');
  const Sequences sequences{left.query + run + right.query, left.target + run + right.target};
  Scoring scoring = preset("asm5");
  for (const std::optional<int> ambiguous_score : {std::optional<int>(), std::optional(-1)}) {
    scoring.ambiguous_score = ambiguous_score;
    EXPECT_LT(get_max_segment_length(CutCase(sequences, scoring)), 21'000);
  }
}

TEST(Cutter, TrimsTheTargetAroundAnInfix) {
  Generator generator(4);
  for (const int length : {200, 5000}) {
    Sequences sequences = generator.make_similar(length, 0.02);
    sequences.target =
        generator.make_letters(100'000) + sequences.target + generator.make_letters(100'000);
    for (const Scoring& scoring : {Scoring{}, preset("map-ont")}) {
      EXPECT_LT(get_max_segment_length(CutCase(sequences, scoring, mode("infix"))), 1000);
    }
  }
}

TEST(Cutter, LeavesUnrelatedAndPeriodicPairsWhole) {
  Generator generator(5);
  EXPECT_EQ(get_max_segment_length(CutCase(generator.make_unrelated(20'000, 20'000), {})), 20'000);
  const Sequences periodic{std::string(19'000, 'A'), std::string(20'000, 'A')};
  EXPECT_EQ(get_max_segment_length(CutCase(periodic, {})), 20'000);
}

TEST(EditRate, IsUsuallyWithinAFactorOfTwo) {
  Generator generator(6);
  for (const double rate : {0.005, 0.02, 0.05, 0.14}) {
    int close_count = 0;
    for (int index = 0; index < 40; ++index) {
      const Sequences sequences = generator.make_similar(10'000, rate);
      const double estimate = bounds::estimate_edit_rate(sequences.query, sequences.target, 0.06);
      close_count += estimate > rate / 2 && estimate < rate * 2 ? 1 : 0;
    }
    EXPECT_GE(close_count, 32) << "rate " << rate;
  }
  EXPECT_GT(bounds::estimate_edit_rate("", "ACGT", 0.06), 0.1);
}

}  // namespace
}  // namespace wavetile::test
