// Large calls: packing into pinned memory, and collecting results while later parts are aligned.

#include <gtest/gtest.h>

#include <algorithm>
#include <utility>
#include <vector>

#include "engine/harness.hpp"
#include "wavetile/errors.hpp"

namespace wavetile::test {
namespace {

/// With at most `edits` mismatches.
std::vector<Sequences> make_long_reads(int count, int length, int edits) {
  Generator generator(1);
  std::vector<Sequences> sequences(count);
  for (Sequences& pair : sequences) {
    pair.query = pair.target = generator.make_letters(length);
    for (int i = 0; i < edits; ++i) pair.query[generator.draw_integer(0, length - 1)] = 'A';
  }
  return sequences;
}

TEST(Collection, ReusedResultsOfAnyCapacityEqualFreshOnes) {
  const auto sequences = make_reads(2, 600);
  const auto pairs = make_views(sequences);
  Options options = make_gpu_options();
  options.device = Device::cpu;
  options.max_score = 130;
  Aligner aligner(options);
  const Results fresh = aligner.align(pairs);
  for (const std::size_t capacity : {std::size_t{1}, fresh.ops().size() / 2, fresh.ops().size() - 1,
                                     fresh.ops().size(), 2 * fresh.ops().size()}) {
    Results reused;
    std::ranges::fill(reused.reset_ops(capacity), 0);
    aligner.align(pairs, reused);
    EXPECT_EQ(format_results(reused), format_results(fresh)) << capacity;
    EXPECT_TRUE(std::ranges::equal(reused.ops(), fresh.ops())) << capacity;
  }
}

TEST(Collection, AnErrorLeavesTheResultsEmptyAndReusable) {
  auto sequences = make_reads(3, 200);
  Options options = make_gpu_options();
  options.device = Device::cpu;
  Aligner aligner(options);
  Results results = aligner.align(make_views(sequences));
  const Lines expected = format_results(results);
  const char letter = std::exchange(sequences.back().query[5], '-');
  EXPECT_THROW(aligner.align(make_views(sequences), results), InputError);
  EXPECT_EQ(results.size() + results.ops().size(), 0U);
  sequences.back().query[5] = letter;
  aligner.align(make_views(sequences), results);
  EXPECT_EQ(format_results(results), expected);
}

TEST(Collection, PinnedAndStagedSlicesShareABatch) {
  auto sequences = make_long_reads(3, 750'000, 3);
  sequences[1].query[7] = 'N';
  // Too large for its pinned block, and too small to get one.
  sequences.push_back(make_long_reads(1, 2'200'000, 2).front());
  sequences.push_back(make_reads(4, 1).front());
  const auto pairs = make_views(sequences);
  Aligner aligner(make_gpu_options());
  ASSERT_TRUE(aligner.warm_up());
  EXPECT_EQ(format_results(aligner.align(pairs)), align_on_cpu(pairs));
}

}  // namespace
}  // namespace wavetile::test
