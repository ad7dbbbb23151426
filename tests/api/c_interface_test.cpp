#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <climits>
#include <string>
#include <thread>

#include "api/device.hpp"
#include "include/wfa_gpu.h"
#include "support/generator.hpp"
#include "support/oracle.hpp"
#include "wavetile/cigar.hpp"

namespace wavetile::test {
namespace {

using testing::HasSubstr;

class CInterface : public testing::Test {
 protected:
  void SetUp() override {
    ASSERT_TRUE(wfagpu_initialize_aligner(&aligner));
    ASSERT_TRUE(wfagpu_initialize_parameters(&aligner, {2, 3, 1}));
  }
  void TearDown() override { wfagpu_destroy_aligner(&aligner); }

  void add(const char* query, const char* target) {
    ASSERT_TRUE(wfagpu_add_sequences(&aligner, query, target));
  }
  bool align() {
    options.device = is_gpu_required() ? WFAGPU_DEVICE_GPU : WFAGPU_DEVICE_CPU;
    return wfagpu_align(&aligner);
  }
  std::string format_result(std::size_t i) const {
    return std::to_string(aligner.results[i].error) + ' ' + aligner.results[i].cigar.buffer;
  }
  std::string align_first_pair() { return align() ? format_result(0) : wfagpu_last_error(); }

  wfagpu_aligner_t aligner{};
  wfa_alignment_options_t& options = aligner.alignment_options;
};

TEST_F(CInterface, GivesTheOraclesResultsUnderAnyHints) {
  const auto sequences = Generator(1).make_mixture(100, 300);
  for (const Sequences& pair : sequences) add(pair.query.c_str(), pair.target.c_str());
  ASSERT_TRUE(wfagpu_initialize_parameters(&aligner, {4, 6, 2}));
  const auto optima =
      run_oracle(make_views(sequences), {.mismatch = 4, .gap_open = 6, .gap_extend = 2});
  EXPECT_EQ(aligner.num_sequence_pairs, sequences.size());
  EXPECT_EQ(options.num_alignments, sequences.size());

  options.compute_cigar = true;
  for (const int hint : {0, -1, 1, 128, INT_MAX}) {
    ASSERT_TRUE(wfagpu_set_batch_size(&aligner, hint));
    options.max_error = options.threads_per_block = hint;
    options.num_workers = hint == 128 ? get_num_workers(hint) : hint;
    options.band = hint == 0 ? 0 : BAND_NONE;
    ASSERT_TRUE(align()) << wfagpu_last_error();
    for (std::size_t i = 0; i < sequences.size(); ++i) {
      const auto& [alignment, ops] = optima[i];
      ASSERT_EQ(format_result(i), std::to_string(-alignment.score) + ' ' +
                                      text_cigar(alignment, ops, std::ssize(sequences[i].query),
                                                 std::ssize(sequences[i].target)));
    }
  }
}

TEST_F(CInterface, EachAlignSeesThePairsAndOptionsAsTheyStand) {
  ASSERT_TRUE(align());
  std::string query = "GATTACA";
  add(query.c_str(), "GATCACA");
  query = "CCCCCCC";
  EXPECT_EQ(align_first_pair(), "2 ");
  options.compute_cigar = true;
  EXPECT_EQ(align_first_pair(), "2 3M1X3M");
  options.penalties.x = 5;
  add("ACG", "");
  EXPECT_EQ(align_first_pair(), "5 3M1X3M");
  EXPECT_EQ(format_result(1), "6 3D");
  EXPECT_EQ(options.num_alignments, 2U);

  ASSERT_TRUE(wfagpu_clear_sequences(&aligner));
  add("", "AC");
  EXPECT_EQ(align_first_pair(), "5 2I");
  EXPECT_EQ(aligner.num_sequence_pairs, 1U);
}

TEST_F(CInterface, TakesAMillionAdds) {
  constexpr std::size_t kCount = 1'000'000;
  for (std::size_t i = 0; i < kCount; ++i) add("ACGT", i % 7 ? "ACGT" : "ACCT");
  options.compute_cigar = true;
  ASSERT_TRUE(align());
  ASSERT_EQ(options.num_alignments, kCount);
  for (std::size_t i = 0; i < kCount; ++i) ASSERT_EQ(format_result(i), i % 7 ? "0 4M" : "2 2M1X1M");
}

TEST_F(CInterface, ReachesEveryModel) {
  add("GATTACA", "CCCCCCGATTACACC");
  options.compute_cigar = true;
  EXPECT_EQ(align_first_pair(), "14 6I7M2I");
  options.band = 10;
  EXPECT_EQ(align_first_pair(), "14 6I7M2I");
  options.band = BAND_NONE;

  options.penalties = {.x = 9, .o = 1, .e = 3};
  options.gap_open2 = 8;
  options.gap_extend2 = 1;
  EXPECT_EQ(align_first_pair(), "21 6I7M2I");

  ASSERT_TRUE(wfagpu_set_mode(&aligner, "infix"));
  options.match = 2;
  EXPECT_EQ(align_first_pair(), "0 6I7M2I");
  EXPECT_EQ(aligner.results[0].score, 14);
  EXPECT_EQ(aligner.results[0].target_begin, 6);
  EXPECT_EQ(aligner.results[0].target_end, 13);

  ASSERT_TRUE(wfagpu_set_preset(&aligner, "edit"));
  options.free_ends = {.query_begin = 0, .query_end = 0, .target_begin = 6, .target_end = 0};
  EXPECT_EQ(align_first_pair(), "2 6I7M2I");
}

TEST_F(CInterface, MarksFilteredPairs) {
  add("GATTACA", "GATCACA");
  add("GATTACA", "CCCCCCC");
  options.compute_cigar = true;
  for (const bool by_penalty : {true, false}) {
    options.max_score = by_penalty ? 2 : WFAGPU_UNLIMITED;
    options.min_score = by_penalty ? -WFAGPU_UNLIMITED : -2;
    EXPECT_EQ(align_first_pair(), "2 3M1X3M");
    EXPECT_FALSE(aligner.results[0].filtered);
    EXPECT_TRUE(aligner.results[1].filtered);
    EXPECT_EQ(format_result(1), std::to_string(UINT_MAX) + ' ');
  }
}

TEST_F(CInterface, RefusesNullAndUninitialisedArguments) {
  wfagpu_aligner_t zeroed{};
  for (wfagpu_aligner_t* bad : {&zeroed, static_cast<wfagpu_aligner_t*>(nullptr)}) {
    EXPECT_FALSE(wfagpu_add_sequences(bad, "A", "A"));
    EXPECT_FALSE(wfagpu_initialize_parameters(bad, {2, 3, 1}));
    EXPECT_FALSE(wfagpu_set_batch_size(bad, 1));
    EXPECT_FALSE(wfagpu_clear_sequences(bad));
    EXPECT_FALSE(wfagpu_align(bad));
    EXPECT_THAT(wfagpu_last_error(), HasSubstr(bad ? "wfagpu_initialize_aligner" : "NULL"));
    wfagpu_destroy_aligner(bad);
  }
  EXPECT_FALSE(wfagpu_initialize_aligner(nullptr));
  EXPECT_FALSE(wfagpu_set_preset(&aligner, nullptr));
  EXPECT_FALSE(wfagpu_set_mode(&aligner, nullptr));
  EXPECT_FALSE(wfagpu_add_sequences(&aligner, nullptr, "A"));
  EXPECT_FALSE(wfagpu_add_sequences(&aligner, "A", nullptr));
  EXPECT_EQ(aligner.num_sequence_pairs, 0U);
  std::thread([] { EXPECT_STREQ(wfagpu_last_error(), ""); }).join();
}

TEST_F(CInterface, RefusesBadOptionsAndStaysUsable) {
  for (const auto bad : {affine_penalties_t{0, 0, 0}, {-2, 3, 1}, {2, -3, 1}, {2, 3, -1}}) {
    EXPECT_FALSE(wfagpu_initialize_parameters(&aligner, bad));
  }
  EXPECT_FALSE(wfagpu_set_preset(&aligner, "nonesuch"));
  EXPECT_THAT(wfagpu_last_error(), HasSubstr("map-ont"));

  add("GATTACA", "GATCACA");
  EXPECT_EQ(align_first_pair(), "2 ");
  options.penalties.e = -7;
  EXPECT_THAT(align_first_pair(), HasSubstr("-7"));
  options.penalties.e = 1;
  EXPECT_EQ(align_first_pair(), "2 ");
}

TEST_F(CInterface, NamesABadPairAndLeavesNoStaleResults) {
  add("ACGT", "ACGT");
  ASSERT_TRUE(align());
  add("AC-GT", "ACGT");
  EXPECT_THAT(align_first_pair(), HasSubstr("index 1"));
  EXPECT_EQ(aligner.results, nullptr);
}

}  // namespace
}  // namespace wavetile::test
