#include "wavefront/footprint.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <vector>

#include "plan/cases.hpp"
#include "support/oracle.hpp"
#include "wavefront/range_policies.hpp"

namespace wavetile::test {
namespace {

/// Selecting an exact range computes no cell.
struct NoTiles {
  using Lanes = void;
};

/// The words of each level of an exact forward pass that runs up to its ceiling.
std::vector<std::int64_t> get_level_word_counts(const plan::Parameters& parameters,
                                                const Geometry& pair, int ceiling) {
  wavefront::AlignmentContext<NoTiles> context{parameters.penalties, {}, nullptr};
  context.problem.pair = pair;
  wavefront::BoundedRangePolicy policy(ceiling);
  std::vector<std::int64_t> level_words;
  for (wavefront::ForwardState state;; state.score += parameters.penalties.scores_per_level) {
    const DiagonalRange window =
        policy.select_diagonal_range(context, state, parameters.penalties.scores_per_level);
    if (window.empty()) return level_words;
    level_words.push_back(
        wavefront::get_wavefront_word_count(parameters.penalties, pair, window.width()));
  }
}

void expect_store_fits(const StoreLayout& store, const std::vector<std::int64_t>& level_words) {
  SCOPED_TRACE(store.spacing);
  std::int64_t kept = 0;
  std::int64_t kept_words = 0;
  for (int level = 0; level < std::ssize(level_words); ++level) {
    if (store.spacing > 0 && (level + 1) % store.spacing == 0) {
      ++kept;
      kept_words += level_words[level];
    } else {
      ASSERT_LE(level_words[level], store.double_buffer_word_count);
    }
  }
  EXPECT_LE(2 * store.double_buffer_word_count, store.checkpoints.index_start);
  EXPECT_LE(kept * kIndexEntryWords, store.checkpoints.cells_start - store.checkpoints.index_start);
  EXPECT_LE(kept_words, store.checkpoints.end - store.checkpoints.cells_start);
}

TEST(Footprint, BoundsTheWordsOfAllLevels) {
  for (int seed = 0; seed < 30'000 && !HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    Generator random(seed);
    Options options = make_random_options(random);
    options.band.reset();
    const plan::Parameters parameters = make_traced_parameters(options);
    const int query = draw_log_uniform(random, 17) - 1;
    const int target =
        std::max(0, query + (random.draw_integer(-1, 1) * draw_log_uniform(random, 16)));
    const Geometry pair = make_geometry(parameters, {0, query, target, 1});
    // raise_ceiling gives no ceiling below this, unless it is hinted.
    const std::int64_t least =
        random.draw_integer(0, 1) * get_cost_to_end(parameters.penalties, pair, 0);
    const int ceiling =
        static_cast<int>(std::min<std::int64_t>(least, 1 << 16)) + draw_log_uniform(random, 15) - 1;

    const auto level_words = get_level_word_counts(parameters, pair, ceiling);
    const Footprint footprint = wavefront::get_footprint(
        parameters, pair, ceiling, wavefront::get_region(parameters, pair, ceiling));
    EXPECT_LE(std::ssize(level_words), footprint.levels);
    for (const int spacing : {0, 1, 2, 3, draw_log_uniform(random, 8)}) {
      if (get_store_word_count(footprint, spacing) <= INT32_MAX) {
        expect_store_fits(make_store_layout(footprint, spacing), level_words);
      }
    }
  }
}

TEST(Footprint, CountsSkipsThatAreCheaperThanGaps) {
  Generator generator(1);
  const Sequences pair = generator.make_unrelated(300, 300);
  Options options;
  options.device = Device::cpu;
  options.scoring = {.mismatch = 16, .gap_open = 1, .gap_extend = 12, .match = 1};
  options.free_ends = {FreeEnds::kAll, FreeEnds::kAll, FreeEnds::kAll, FreeEnds::kAll};
  options.hints.first_ceiling = 1;
  options.algorithm = Algorithm::wavefront;
  EXPECT_EQ(Aligner(options).align(std::vector{pair.view()})[0].score,
            run_oracle(pair.view(), options.scoring, options.free_ends).alignment.score);
}

TEST(Footprint, IsWithinATenthOfALongPairsWords) {
  const plan::Parameters parameters = make_traced_parameters();
  for (const int target : {50'000, 55'000, 45'000}) {
    const Geometry pair = make_geometry(parameters, {0, 50'000, target, 1});
    std::int64_t taken = 0;
    for (const std::int64_t words : get_level_word_counts(parameters, pair, 10'000)) taken += words;
    EXPECT_LT(wavefront::get_footprint(parameters, pair, 10'000,
                                       wavefront::get_region(parameters, pair, 10'000))
                  .total_word_count,
              taken + (taken / 10));
  }
}

TEST(Footprint, SpacingIsTheSmallestThatFitsOrElseMinimizesTheStore) {
  const plan::Parameters parameters = make_traced_parameters();
  const Geometry pair = make_geometry(parameters, {0, 9000, 9000, 1});
  const Footprint footprint = wavefront::get_footprint(
      parameters, pair, 5000, wavefront::get_region(parameters, pair, 5000));
  const auto words = [&](int spacing) { return get_store_word_count(footprint, spacing); };
  for (int spacing = 1; spacing < 8; ++spacing) {
    EXPECT_EQ(choose_spacing(footprint, words(spacing)), spacing);
    EXPECT_EQ(choose_spacing(footprint, words(spacing) - 1), spacing + 1);
  }
  const std::int64_t smallest = words(choose_spacing(footprint, 0));
  for (int spacing = 1; spacing <= footprint.levels; ++spacing) {
    EXPECT_LT(smallest, words(spacing) + (words(spacing) / 50));
  }
  const plan::Parameters score_only = make_gpu_parameters({});
  EXPECT_EQ(choose_spacing(wavefront::get_footprint(score_only, pair, 5000,
                                                    wavefront::get_region(score_only, pair, 5000)),
                           0),
            0);
}

}  // namespace
}  // namespace wavetile::test
