// Hints, threads, order and memory caps never change a byte of an exact result.

#include <algorithm>
#include <limits>

#include "core/fixture.hpp"

namespace wavetile::test {
namespace {

class Settings : public BackendTest {
 protected:
  static Pairs make_mixed_pairs() {
    Generator generator(40);
    Pairs pairs =
        generator.make_mixture(get_case_count(15, 60, 300), select_by_backend(100, 600, 1500));
    pairs.push_back(generator.make_with_indel(select_by_backend(600, 3000, 6000), 0.1, 300,
                                              select_by_backend(80, 700, 700)));
    return pairs;
  }

  // The size in "workspace of 123 KiB ...".
  static std::int64_t parse_required_bytes(const LimitError& error) {
    constexpr std::string_view kPrefix = "workspace of ";
    const std::string& cause = error.cause();
    return 1024 * std::stoll(cause.substr(cause.find(kPrefix) + kPrefix.size()));
  }

  // Starts from a cap that is too small and takes the size in each LimitError, which ends at the
  // minimum memory. Then doubles the cap until it no longer binds.
  static void expect_same_under_every_cap(Options options, const Pairs& pairs) {
    Statistics statistics;
    const Results expected = align(options, pairs, &statistics);
    expect_valid(options, pairs, expected);
    const std::int64_t uncapped = statistics.peak_workspace_bytes;
    bool is_cap_feasible = false;
    for (options.memory = 1; !is_cap_feasible || options.memory < uncapped;) {
      try {
        expect_same(options, pairs, align(options, pairs, &statistics), expected);
        ASSERT_LE(statistics.peak_workspace_bytes, options.memory);
        is_cap_feasible = true;
        options.memory *= 2;
      } catch (const LimitError& error) {
        ASSERT_FALSE(is_cap_feasible) << "a smaller cap was met: " << error.what();
        ASSERT_GT(parse_required_bytes(error), options.memory) << error.what();
        options.memory = parse_required_bytes(error);
      }
    }
  }
};
INSTANTIATE_TEST_SUITE_P(, Settings, testing::ValuesIn(get_variants()), get_variant_name);

TEST_P(Settings, AnyHints) {
  constexpr std::int64_t kHuge = std::numeric_limits<std::int64_t>::max();
  const Pairs pairs = make_mixed_pairs();
  Options options = make_options();
  const Results expected = expect_exact(options, pairs);
  for (const Hints& hints : {Hints{1, 1, 1, 1},
                             {40, 32, 2, 0},
                             {200, 64, 0, 3},
                             {0, 100, 3, 0},
                             {0, 256, 1, 0},
                             {700, 512, 0, 0},
                             {12000, 1024, 376, 10000},
                             {kHuge, kHuge, kHuge, kHuge}}) {
    options.hints = hints;
    expect_same(options, pairs, align(options, pairs), expected);
  }
}

TEST_P(Settings, HintsUnderOtherModels) {
  const Pairs pairs = make_mixed_pairs();
  for (const Model& model : get_typical_models()) {
    Options options = make_options(model);
    const Results expected = align(options, pairs);
    for (const Hints& hints : {Hints{30, 32, 2, 50}, {5000, 512, 0, 0}}) {
      options.hints = hints;
      expect_same(options, pairs, align(options, pairs), expected);
    }
  }
}

TEST_P(Settings, AnyNumberOfThreads) {
  Pairs pairs = make_mixed_pairs();
  // Wide enough for threads to share it.
  pairs.push_back(Generator(41).make_similar(select_by_backend(100, 30000, 30000), 0.1));
  Options options = make_options();
  options.threads = 1;
  const Results expected = align(options, pairs);
  expect_valid(options, pairs, expected);
  for (const int threads : {2, 7}) {
    options.threads = threads;
    expect_same(options, pairs, align(options, pairs), expected);
  }
}

TEST_P(Settings, AnyOrderAndBatch) {
  const Pairs pairs = make_mixed_pairs();
  for (const Model& model : {Model{}, Model{{}, {5, 5, 50, 50}}}) {
    const Options options = make_options(model);
    Aligner aligner(options);
    const Results expected = aligner.align(make_views(pairs));
    const Results reversed = aligner.align(make_views(Pairs(pairs.rbegin(), pairs.rend())));
    Results alone;
    expect_no_failure(options, pairs, expected, [&](std::size_t i) -> std::string {
      const auto is_same = [&](const Results& other, std::size_t j) {
        return other[j].score == expected[i].score &&
               other[j].target_begin == expected[i].target_begin &&
               std::ranges::equal(other.ops(j), expected.ops(i));
      };
      aligner.align(make_views({&pairs[i], 1}), alone);
      return !is_same(alone, 0)                         ? "it differs alone"
             : !is_same(reversed, pairs.size() - 1 - i) ? "it differs in reverse order"
                                                        : "";
    });
  }
}

TEST_P(Settings, AnyMemoryCap) {
  Generator generator(42);
  // Under the smallest caps the DP recomputes each segment many times.
  const int divisor = get_algorithm() == Algorithm::wavefront ? 1 : select_by_backend(8, 2, 1);
  expect_same_under_every_cap(
      make_options(),
      {generator.make_with_indel(select_by_backend(2500, 20000, 20000) / std::min(divisor, 2), 0.12,
                                 1000, 200)});
  Pairs pairs = make_mixed_pairs();
  pairs.push_back(generator.make_similar(40000 / divisor, select_by_backend(0.01, 0.05, 0.05)));
  expect_same_under_every_cap(make_options(), pairs);
  expect_same_under_every_cap(
      make_options(get_typical_models().back()),
      {generator.make_with_indel(select_by_backend(1200, 5000, 5000), 0.1, 600, 300)});
}

TEST_P(Settings, AHardPairFitsInAFewMegabytes) {
  // Its wavefronts hold about 40 million cells.
  const Pairs pairs = {Generator(44).make_similar(30000, 0.1)};
  Options options = make_options();
  options.memory = 4 << 20;
  Statistics statistics;
  expect_valid(options, pairs, align(options, pairs, &statistics));
  EXPECT_LE(statistics.peak_workspace_bytes, options.memory);
}

TEST_P(Settings, RefusesACapBelowAPairsMinimum) {
  Options options = make_options();
  options.cut_at_anchors = false;
  options.memory = 1;
  try {
    (void)align(options, {Generator(43).make_similar(2000, 0.1)});
    ADD_FAILURE() << "the pair was aligned in one byte";
  } catch (const LimitError& error) {
    EXPECT_EQ(error.pair(), 0);
    EXPECT_GT(parse_required_bytes(error), 1) << error.what();
  }
}

}  // namespace
}  // namespace wavetile::test
