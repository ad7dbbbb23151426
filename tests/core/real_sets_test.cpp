// Real reads against known scores. WAVETILE_DATA names a directory that holds NAME.seq.gz and
// NAME.scores-X-O-E.txt for each set.

#include <zlib.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <memory>
#include <sstream>

#include "core/fixture.hpp"

namespace wavetile::test {
namespace {

std::stringstream gunzip(const std::filesystem::path& path) {
  const std::unique_ptr<gzFile_s, int (*)(gzFile)> file(gzopen(path.c_str(), "rb"), gzclose);
  EXPECT_NE(file, nullptr) << path;
  std::stringstream text;
  std::vector<char> chunk(1 << 16);
  for (int size = 0; (size = gzread(file.get(), chunk.data(), 1 << 16)) > 0;) {
    text.write(chunk.data(), size);
  }
  return text;
}

class RealSets : public BackendTest {
 protected:
  void SetUp() override {
    BackendTest::SetUp();
    const char* directory = std::getenv("WAVETILE_DATA");
    if (directory == nullptr || *directory == '\0') {
      GTEST_SKIP() << "set WAVETILE_DATA to the directory of the real sets";
    }
    directory_ = directory;
  }

  // A GPU takes the whole set. The others take the pairs that fit in a budget of work.
  void expect_known_scores(const std::string& name, const Scoring& scoring = {}) const {
    std::stringstream text = gunzip(directory_ / (name + ".seq.gz"));
    std::ifstream known(directory_ / (name + ".scores-" + std::to_string(scoring.mismatch) + '-' +
                                      std::to_string(scoring.gap_open) + '-' +
                                      std::to_string(scoring.gap_extend) + ".txt"));
    Pairs pairs;
    std::vector<std::int64_t> scores;
    double budget = select_by_backend(1e7, 1e9, 1e18);
    std::int64_t score = 0;
    for (std::string query, target; std::getline(text, query) && std::getline(text, target);) {
      ASSERT_TRUE(known >> score) << "a score is missing";
      const double size = static_cast<double>(std::abs(score)) + 100;
      // The DP also takes a step for each base.
      const double cost =
          (size * size) +
          (get_algorithm() == Algorithm::dp ? 30.0 * static_cast<double>(query.size()) : 0);
      if (cost <= budget) {
        budget -= cost;
        pairs.push_back({query.substr(1), target.substr(1)});
        scores.push_back(-std::abs(score));
      }
    }
    if (pairs.empty() && score != 0) {
      GTEST_SKIP() << "every pair is too hard for this backend";
    }
    const Options options = make_options({scoring, {}});
    const Results results = align(options, pairs);
    expect_scores(options, pairs, results, scores);
    expect_valid(options, pairs, results);
    if (name != "long_ont") {  // The CPU takes too long over its hardest pair.
      expect_same_as_cpu(options, pairs, results);
    }
  }

 private:
  std::filesystem::path directory_;
};
INSTANTIATE_TEST_SUITE_P(, RealSets, testing::ValuesIn(get_variants()), get_variant_name);

TEST_P(RealSets, WfaUnitTests) {
  for (const Scoring& scoring : {Scoring{1, 2, 1}, {3, 1, 4}, {5, 3, 2}}) {
    expect_known_scores("wfa_utest", scoring);
  }
}
TEST_P(RealSets, Illumina) { expect_known_scores("illumina_150"); }
TEST_P(RealSets, HifiHuman) { expect_known_scores("hifi_human"); }
TEST_P(RealSets, OntR10Human) { expect_known_scores("ont_r10_human"); }
TEST_P(RealSets, ClrEcoli) { expect_known_scores("clr_ecoli"); }
TEST_P(RealSets, OntKlebsiella) { expect_known_scores("ont_klebsiella"); }
TEST_P(RealSets, LongOnt) { expect_known_scores("long_ont"); }

}  // namespace
}  // namespace wavetile::test
