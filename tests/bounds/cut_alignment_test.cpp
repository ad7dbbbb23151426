#include <gtest/gtest.h>

#include <string>
#include <vector>

#include "engine/harness.hpp"
#include "fixture.hpp"

// Cutting through the public interface, on the CPU and the emulated GPU.

namespace wavetile::test {
namespace {

Options make_cpu_options(const Scoring& scoring = {}) {
  Options options = make_gpu_options();
  options.device = Device::cpu;
  options.scoring = scoring;
  options.cut_at_anchors = true;
  return options;
}

/// Every field of every result.
Lines describe_results(const Results& results) {
  Lines text = format_results(results);
  for (std::size_t index = 0; index < results.size(); ++index) {
    text[index] += ' ' + std::to_string(results[index].query_end) + ' ' +
                   std::to_string(results[index].target_end) +
                   (results[index].status == Status::filtered ? " filtered" : "");
  }
  return text;
}

Lines align_uncut(std::span<const Pair> pairs, Options options) {
  options.cut_at_anchors = false;
  options.device = Device::cpu;
  options.memory = 0;
  Aligner aligner(options);
  Lines text = describe_results(aligner.align(pairs));
  EXPECT_EQ(aligner.statistics().cuts.pairs, 0);
  return text;
}

/// Returns the statistics of aligning with cuts.
Statistics expect_same_as_uncut(std::span<const Sequences> sequences, const Options& options,
                                bool uses_submit = false) {
  const std::vector<Pair> pairs = make_views(sequences);
  Aligner aligner(options);
  const Results results = uses_submit ? aligner.submit(pairs).get() : aligner.align(pairs);
  EXPECT_EQ(describe_results(results), align_uncut(pairs, options));
  const Statistics statistics = aligner.statistics();
  EXPECT_EQ(statistics.cpu_pairs + statistics.gpu_pairs, std::ssize(pairs));
  return statistics;
}

TEST(CutAlignment, EqualsUncutOnMisleadingPairsUnderRandomModels) {
  Generator generator(1);
  const int round_count = scale_case_count(40);
  std::int64_t cut_pair_count = 0;
  for (int round = 0; round < round_count; ++round) {
    SCOPED_TRACE("round " + std::to_string(round));
    Options options = make_cpu_options(generator.make_scoring());
    if (round % 3 == 0) {
      options.scoring.ambiguous_score =
          generator.draw_integer(-options.scoring.mismatch, options.scoring.match);
    }
    options.free_ends = round % 4 == 1   ? generator.make_free_ends(200)
                        : round % 4 == 3 ? mode("infix")
                                         : FreeEnds{};
    options.cigar = round % 5 != 4;
    std::vector<Sequences> sequences;
    for (int index = 0; index < 4; ++index) {
      Sequences pair = make_misleading_pair(generator, 40, 150);
      if (round % 4 == 3) {
        pair.target = generator.make_letters(generator.draw_integer(0, 1500)) + pair.target +
                      generator.make_letters(generator.draw_integer(0, 1500));
      }
      sequences.push_back(std::move(pair));
      sequences.push_back(generator.make_similar(100, 0.05));
    }
    cut_pair_count += expect_same_as_uncut(sequences, options, round % 2 == 0).cuts.pairs;
  }
  EXPECT_GT(cut_pair_count, round_count);
}

TEST(CutAlignment, EqualsUncutOnTheGpu) {
  Generator generator(2);
  std::vector<Sequences> sequences = {generator.make_similar(100, 0.05),
                                      generator.make_similar(12'000, 0.02),
                                      generator.make_similar(100, 0.05)};
  sequences[1].query.insert(6000, generator.make_letters(100));
  for (const FreeEnds& free_ends : {FreeEnds{}, mode("infix")}) {
    Options options = make_cpu_options(preset("map-ont"));
    options.device = Device::gpu;
    options.free_ends = free_ends;
    options.threads = 32;  // They make cutting cheap compared with the GPU's time.
    const Statistics statistics = expect_same_as_uncut(sequences, options);
    EXPECT_EQ(statistics.cuts.pairs, 1);
    EXPECT_EQ(statistics.gpu_pairs, 3);
  }
}

TEST(CutAlignment, CutsAnExactReadOutOfALongTarget) {
  Generator generator(8);
  const std::string target = generator.make_letters(30'000);
  Options options = make_cpu_options();
  options.free_ends = mode("infix");
  const std::vector<Sequences> sequences = {{target.substr(20'000, 150), target}};
  EXPECT_EQ(expect_same_as_uncut(sequences, options).cuts.pairs, 1);
}

TEST(CutAlignment, AppliesFiltersToTheWholePair) {
  Generator generator(3);
  const std::vector<Sequences> sequences = {generator.make_similar(10'000, 0.02)};
  for (const Scoring& scoring : {Scoring{}, preset("map-ont")}) {
    Options options = make_cpu_options(scoring);
    const std::int64_t score = Aligner(options).align(make_views(sequences))[0].score;
    for (const std::int64_t min_score : {score, score + 1}) {
      options.min_score = min_score;
      EXPECT_EQ(expect_same_as_uncut(sequences, options).cuts.pairs, 1);
    }
  }
}

TEST(CutAlignment, LeavesBandedNoisyAndShortPairsWhole) {
  Generator generator(4);
  const std::vector<Sequences> sequences = {generator.make_similar(8000, 0.15),
                                            generator.make_similar(1000, 0.05)};
  EXPECT_EQ(expect_same_as_uncut(sequences, make_cpu_options()).cuts.pairs, 0);
  Options options = make_cpu_options();
  options.band = Band{};
  EXPECT_EQ(
      expect_same_as_uncut(std::vector{generator.make_similar(10'000, 0.02)}, options).cuts.pairs,
      0);
}

TEST(CutAlignment, AlignsMegabasesInLittleMemoryWithoutAGpu) {
  Generator generator(5);
  const Sequences sequences = generator.make_similar(1'200'000, 0.002);
  const Pair pair = sequences.view();
  Options options = make_cpu_options();
  options.device = Device::automatic;
  options.threads = 4;
  options.memory = 1 << 20;
  Aligner aligner(options);
  const Results results = aligner.align({&pair, 1});
  EXPECT_EQ(validate_cigar(pair, options.scoring, {}, results[0], results.ops(0)), "");
  const CutCounts cuts = aligner.statistics().cuts;
  EXPECT_GT(cuts.segments, 100);
  EXPECT_EQ(cuts.bases, std::ssize(pair.query));
  EXPECT_EQ(cuts.long_segment_bases, 0);
}

TEST(CutAlignment, PlansTheSegments) {
  Generator generator(6);
  const std::vector<Sequences> sequences = {generator.make_similar(300'000, 0.02)};
  for (const FreeEnds& free_ends : {FreeEnds{}, mode("infix")}) {
    Options options = make_cpu_options();
    options.free_ends = free_ends;
    options.threads = 16;
    const PlanSummary plan = Aligner(options).plan(make_views(sequences));
    EXPECT_EQ(plan.cuts.pairs, 1);
    std::int64_t planned_count = plan.settled_pairs;
    for (const LaunchSummary& launch : plan.launches) {
      planned_count += launch.pairs;
    }
    EXPECT_EQ(planned_count, plan.cuts.segments - (free_ends == FreeEnds{} ? 0 : 2));
  }
}

TEST(CutAlignment, ErrorsNameThePairAndNotTheSegment) {
  Generator generator(7);
  std::vector<Sequences> sequences = {generator.make_similar(100, 0),
                                      generator.make_similar(300'000, 0.001)};
  sequences[1].query.replace(150'000, 3000, generator.make_letters(3000));
  Options options = make_cpu_options();
  options.memory = 16 << 10;
  try {
    (void)Aligner(options).align(make_views(sequences));
    ADD_FAILURE() << "expected LimitError";
  } catch (const LimitError& error) {
    EXPECT_EQ(error.pair(), 1);
  }

  sequences[1].target[200'000] = '-';
  try {
    (void)Aligner(make_cpu_options()).submit(make_views(sequences));
    ADD_FAILURE() << "expected InputError";
  } catch (const InputError& error) {
    EXPECT_EQ(error.pair(), 1);
    EXPECT_EQ(error.position(), 200'000);
  }
}

}  // namespace
}  // namespace wavetile::test
