// WFA2-lib as a second oracle, for scorings without a match bonus.

#include <algorithm>
#include <bindings/cpp/WFAligner.hpp>
#include <stdexcept>

#include "core/fixture.hpp"

namespace wavetile::test {
namespace {

std::vector<std::int64_t> align_with(wfa::WFAligner& aligner, std::span<const Sequences> pairs,
                                     const FreeEnds& ends) {
  aligner.setHeuristicNone();
  std::vector<std::int64_t> scores;
  for (const auto& [query, target] : pairs) {
    const auto n = static_cast<int>(query.size());
    const auto m = static_cast<int>(target.size());
    const auto cut = [](std::int64_t limit, int length) {
      return static_cast<int>(std::min<std::int64_t>(limit, length));
    };
    const auto status =
        ends == FreeEnds{}
            ? aligner.alignEnd2End(query.data(), n, target.data(), m)
            : aligner.alignEndsFree(query.data(), n, cut(ends.query_begin, n),
                                    cut(ends.query_end, n), target.data(), m,
                                    cut(ends.target_begin, m), cut(ends.target_end, m));
    if (status != wfa::WFAligner::StatusSuccessful) {
      throw std::runtime_error("WFA2-lib did not finish a pair");
    }
    scores.push_back(aligner.getAlignmentScore());
  }
  return scores;
}

std::vector<std::int64_t> get_wfa2_scores(const Pairs& pairs, const Model& model) {
  const auto& [scoring, free_ends] = model;
  if (scoring.gap_extend2 == 0) {
    wfa::WFAlignerGapAffine aligner(scoring.mismatch, scoring.gap_open, scoring.gap_extend,
                                    wfa::WFAligner::Score);
    return align_with(aligner, pairs, free_ends);
  }
  wfa::WFAlignerGapAffine2Pieces aligner(scoring.mismatch, scoring.gap_open, scoring.gap_extend,
                                         scoring.gap_open2, scoring.gap_extend2,
                                         wfa::WFAligner::Score);
  return align_with(aligner, pairs, free_ends);
}

WAVETILE_BACKEND_SUITE(Wfa2);

TEST_P(Wfa2, AgreesUnderItsModels) {
  Generator generator(29);
  for (const Model& model :
       {Model{{4, 6, 2}, {}}, {{4, 6, 2, 24, 1}, {}}, {{}, {0, 0, 40, FreeEnds::kAll}}}) {
    Pairs pairs;
    for (int i = 0; i < get_case_count(10, 50, 150); ++i) {
      pairs.push_back(generator.make_flanked(
          generator.draw_integer(50, select_by_backend(300, 1500, 2000)), 0.1, 60));
    }
    const Options options = make_options(model);
    expect_scores(options, pairs, align(options, pairs), get_wfa2_scores(pairs, model));
  }
}

// Too long for a Gotoh table. Each is alone in its batch, so it may get the whole device.
TEST_P(Wfa2, AgreesOnLongPairs) {
  Generator generator(15);
  const Options options = make_options();
  for (const Sequences& pair :
       {generator.make_similar(select_by_backend(3000, 30000, 70000), 0.1),
        generator.make_with_indel(select_by_backend(40000, 100000, 200000), 0.002, 30000,
                                  select_by_backend(200, 5000, 20000)),
        generator.make_similar(select_by_backend(100000, 1000000, 5000000), 0.0004)}) {
    const Pairs pairs = {pair};
    const Results results = align(options, pairs);
    expect_valid(options, pairs, results);
    expect_scores(options, pairs, results, get_wfa2_scores(pairs, {}));
    expect_same_as_cpu(options, pairs, results);
  }
}

}  // namespace
}  // namespace wavetile::test
