#include <gtest/gtest.h>
#include <wfa_gpu.h>

namespace {

// Each test changes an option between two calls, which must replace the warm aligner.
class CScoringOptions : public testing::Test {
 protected:
  void SetUp() override {
    ASSERT_TRUE(wfagpu_initialize_aligner(&aligner));
    ASSERT_TRUE(wfagpu_set_preset(&aligner, "map-ont"));
    options.device = WFAGPU_DEVICE_CPU;
  }
  void TearDown() override { wfagpu_destroy_aligner(&aligner); }

  wfa_alignment_result_t align_pair(const char* query, const char* target) {
    const bool is_aligned = wfagpu_clear_sequences(&aligner) &&
                            wfagpu_add_sequences(&aligner, query, target) && wfagpu_align(&aligner);
    EXPECT_TRUE(is_aligned) << wfagpu_last_error();
    return is_aligned ? aligner.results[0] : wfa_alignment_result_t{};
  }

  wfagpu_aligner_t aligner{};
  wfa_alignment_options_t& options = aligner.alignment_options;
};

TEST_F(CScoringOptions, APresetSetsTheAmbiguousScore) {
  EXPECT_EQ(align_pair("GANT", "GANT").score, 5);
  options.ambiguous_score = -3;
  EXPECT_EQ(align_pair("GANT", "GANT").score, 3);
  options.has_ambiguous_score = false;
  EXPECT_EQ(align_pair("GANT", "GANT").score, 8);
}

TEST_F(CScoringOptions, TheRelativeFilterScalesWithTheQuery) {
  options.min_score_per_base = 0.5;
  EXPECT_FALSE(align_pair("GATT", "GACT").filtered);
  options.min_score_per_base = 0.51;
  EXPECT_TRUE(align_pair("GATT", "GACT").filtered);
}

TEST_F(CScoringOptions, ExtensionEndsAtTheBestCell) {
  ASSERT_TRUE(wfagpu_set_mode(&aligner, "extension"));
  EXPECT_EQ(align_pair("GATTACAC", "GATTACATTT").query_end, 7);
  options.end_bonus = 5;
  EXPECT_EQ(align_pair("GATTACAC", "GATTACATTT").query_end, 8);
  ASSERT_TRUE(wfagpu_set_mode(&aligner, "global"));
  EXPECT_EQ(align_pair("GATTACAC", "GATTACATTT").target_end, 10);
}

}  // namespace
