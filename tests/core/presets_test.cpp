#include <map>

#include "core/fixture.hpp"

namespace wavetile::test {
namespace {

WAVETILE_BACKEND_SUITE(Presets);

TEST_P(Presets, ScoreAsTheirToolsDo) {
  // A 2,000-base read that is perfect, has a mismatch, or lacks 1, 3, 45 or 60 bases.
  const std::string reference = Generator(60).make_letters(2000);
  Pairs pairs(2, {reference, reference});
  pairs[1].query[1000] = reference[1000] == 'A' ? 'C' : 'A';
  for (const std::size_t gap : {1U, 3U, 45U, 60U}) {
    pairs.push_back({std::string(reference).erase(1000, gap), reference});
  }
  // The AS tags that bwa mem 0.7.17 and minimap2 2.24 give such reads. lr:hq, from 2.27, has
  // map-ont's
  // scoring.
  const std::map<std::string_view, std::vector<std::int64_t>> expected = {
      {"edit", {0, -1, -1, -3, -45, -60}},
      {"bwa", {2000, 1995, 1992, 1988, 1904, 1874}},
      {"sr", {4000, 3990, 3984, 3976, 3841, 3796}},
      {"map-ont", {4000, 3994, 3992, 3984, 3841, 3796}},
      {"map-pb", {4000, 3994, 3992, 3984, 3841, 3796}},
      {"lr:hq", {4000, 3994, 3992, 3984, 3841, 3796}},
      {"map-hifi", {2000, 1995, 1991, 1985, 1884, 1854}},
      {"asm5", {2000, 1980, 1957, 1949, 1829, 1799}},
      {"asm10", {2000, 1990, 1981, 1975, 1869, 1839}},
      {"asm20", {2000, 1995, 1991, 1985, 1884, 1854}}};
  ASSERT_EQ(presets().size(), expected.size());
  for (const auto& [name, scoring] : presets()) {
    EXPECT_EQ(preset(name), scoring);
    const Options options = make_options({scoring, {}});
    expect_scores(options, pairs, align(options, pairs), expected.at(name));
  }
}

TEST_P(Presets, ModesFreeTheTargetsEnds) {
  const Pairs pairs = {{"GATTACA", "CCCGATTACACC"}, {"CCCGATTACACC", "GATTACA"}};
  for (const auto& [name, score] : {std::pair{"global", -11}, {"prefix", -6}, {"infix", 0}}) {
    const Options options = make_options({{}, mode(name)});
    expect_scores(options, pairs, align(options, pairs), std::vector<std::int64_t>{score, -11});
  }
}

TEST_P(Presets, UnknownNamesAreListed) {
  const auto message = [](const auto& look_up) -> std::string {
    try {
      look_up("local");
    } catch (const OptionError& error) {
      return error.what();
    }
    return "";
  };
  EXPECT_EQ(message(mode), "unknown mode 'local'; choose from global, infix, prefix");
  EXPECT_TRUE(message(preset).starts_with("unknown preset 'local'; choose from edit, bwa, sr"));
}

}  // namespace
}  // namespace wavetile::test
