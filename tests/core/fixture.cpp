#include "core/fixture.hpp"

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <sstream>
#include <string_view>

#include "support/cigar_check.hpp"
#include "support/extension_oracle.hpp"
#include "support/oracle.hpp"

namespace wavetile::test {
namespace {

std::string abbreviate(const std::string& text) {
  constexpr std::size_t kLongest = 1200;
  return text.size() <= kLongest ? text : text.substr(0, kLongest / 4) + "...";
}

// Everything that a caller can see of one result.
std::string describe(const Alignment& a, std::span<const std::uint32_t> ops) {
  if (a.status == Status::filtered) {
    return "filtered";
  }
  std::ostringstream out;
  out << a.score << " query " << a.query_begin << '-' << a.query_end << " target " << a.target_begin
      << '-' << a.target_end << ' ' << format_cigar(ops);
  return out.str();
}

std::string describe(const Options& options) {
  const auto& [x, o, e, o2, e2, match, ambiguous_score] = options.scoring;
  const auto& [query_begin, query_end, target_begin, target_end] = options.free_ends;
  const auto& [ceiling, threads_per_block, workers, batch_size] = options.hints;
  std::ostringstream out;
  out << "penalties " << x << ',' << o << ',' << e << ',' << o2 << ',' << e2 << " match " << match
      << " ambiguous " << (ambiguous_score ? std::to_string(*ambiguous_score) : "unset")
      << " free ends " << query_begin << ',' << query_end << ',' << target_begin << ','
      << target_end << " cigar " << options.cigar << " hints " << ceiling << ','
      << threads_per_block << ',' << workers << ',' << batch_size << " threads " << options.threads
      << " memory " << options.memory << " algorithm " << get_name(options.algorithm);
  if (options.extension) {
    out << " Z-drop " << options.extension->z_drop << " end bonus " << options.extension->end_bonus;
  }
  if (options.band) {
    out << " band period " << options.band->period << " width " << options.band->width;
  }
  return out.str();
}

std::string describe_difference(const std::string& actual, const std::string& expected) {
  return actual == expected ? "" : "expected " + abbreviate(expected);
}

std::vector<Optimum> find_optima(const Options& options, const Pairs& pairs) {
  if (!options.extension) {
    return run_oracle(make_views(pairs), options.scoring, options.free_ends);
  }
  std::vector<Optimum> optima;
  for (const Sequences& pair : pairs) {
    optima.push_back(run_extension_oracle(pair.view(), options.scoring, *options.extension));
  }
  return optima;
}

}  // namespace

std::vector<Model> get_typical_models() {
  constexpr std::int64_t kAll = FreeEnds::kAll;
  return {{},
          {.scoring = {1, 0, 1}, .free_ends = {}},
          {.scoring = {5, 3, 2}, .free_ends = {}},
          {.scoring = {4, 6, 2, 24, 1}, .free_ends = {}},
          {.scoring = {.mismatch = 4, .gap_open = 6, .gap_extend = 1, .match = 1}, .free_ends = {}},
          {.scoring = {}, .free_ends = {0, 0, kAll, kAll}},
          {.scoring = {4, 4, 2, 24, 1, 2}, .free_ends = {7, 40, 25, kAll}}};
}

std::vector<Variant> get_variants(std::initializer_list<Algorithm> algorithms) {
  std::vector<Variant> variants;
  for (const Backend backend : get_backends()) {
    for (const Algorithm algorithm : algorithms) {
      variants.push_back({backend, algorithm});
    }
  }
  return variants;
}

std::string get_variant_name(const testing::TestParamInfo<Variant>& info) {
  const auto [backend, algorithm] = info.param;
  std::string name = backend == Backend::cpu   ? "cpu_"
                     : backend == Backend::gpu ? "gpu_"
                                               : "emulated_";
  return name.append(get_name(algorithm));
}

void BackendTest::SetUp() {
  const char* required = std::getenv("WAVETILE_REQUIRE_GPU");
  if (get_backend() == Backend::gpu && (required == nullptr || std::string_view(required) != "1")) {
    GTEST_SKIP() << "set WAVETILE_REQUIRE_GPU=1 to run on a GPU";
  }
}

int BackendTest::get_case_count(int emulated, int cpu, int gpu) {
  const char* scale = std::getenv("WAVETILE_TEST_SCALE");
  return static_cast<int>(
      std::ceil(select_by_backend(emulated, cpu, gpu) * (scale == nullptr ? 1 : std::stod(scale)) /
                (get_algorithm() == Algorithm::automatic ? 3 : 1)));
}

Options BackendTest::make_options(const Model& model) {
  Options options;
  options.scoring = model.scoring;
  options.free_ends = model.free_ends;
  options.cigar = true;
  options.algorithm = get_algorithm();
  options.cut_at_anchors = get_algorithm() == Algorithm::automatic;
  options.device = get_backend() == Backend::cpu ? Device::cpu : Device::gpu;
  return options;
}

Results BackendTest::align(const Options& options, const Pairs& pairs, Statistics* statistics) {
  Aligner aligner(options);
  Results results = aligner.align(make_views(pairs));
  const Statistics totals = aligner.statistics();
  const std::int64_t on_gpu = options.device == Device::gpu ? std::ssize(pairs) : 0;
  EXPECT_EQ(totals.gpu_pairs, on_gpu);
  EXPECT_EQ(totals.cpu_pairs, std::ssize(pairs) - on_gpu);
  const PathCounts& paths = totals.paths;
  if (options.algorithm == Algorithm::dp) {
    EXPECT_EQ(paths.quick_pass + paths.probe + paths.wavefront, 0);
  } else if (options.algorithm == Algorithm::wavefront && !options.scoring.ambiguous_score) {
    EXPECT_EQ(paths.short_pair_pass + paths.dp, 0);
  }
  if (statistics != nullptr) {
    *statistics = totals;
  }
  return results;
}

Results BackendTest::expect_exact(const Options& options, const Pairs& pairs,
                                  Statistics* statistics) {
  Statistics totals;
  Results actual = align(options, pairs, &totals);
  if (statistics != nullptr) {
    *statistics = totals;
  }
  const std::vector<Optimum> optima = find_optima(options, pairs);
  expect_no_failure(options, pairs, actual, [&](std::size_t i) {
    return describe_difference(describe(actual[i], actual.ops(i)),
                               describe(optima[i].alignment, optima[i].ops));
  });
  if (totals.paths.quick_pass + totals.paths.short_pair_pass > 0) {
    // This hint disables those passes, and leaves their pairs to the probe and the launches.
    Options planned = options;
    planned.hints.threads_per_block = 64;
    expect_same(planned, pairs, align(planned, pairs, &totals), actual);
    EXPECT_EQ(totals.paths.quick_pass + totals.paths.short_pair_pass, 0);
  }
  return actual;
}

void BackendTest::expect_same_as_cpu(const Options& options, const Pairs& pairs,
                                     const Results& actual) {
  if (get_backend() != Backend::cpu) {
    Options on_cpu = options;
    on_cpu.device = Device::cpu;
    expect_same(options, pairs, actual, align(on_cpu, pairs));
  }
}

void expect_no_failure(const Options& options, const Pairs& pairs, const Results& actual,
                       const std::function<std::string(std::size_t)>& get_failure) {
  ASSERT_FALSE(pairs.empty());
  ASSERT_EQ(actual.size(), pairs.size());
  std::vector<std::size_t> failed;
  for (std::size_t i = 0; i < pairs.size(); ++i) {
    if (!get_failure(i).empty()) {
      failed.push_back(i);
    }
  }
  if (failed.empty()) {
    return;
  }
  const std::size_t i = std::ranges::min(failed, {}, [&](std::size_t index) {
    return pairs[index].query.size() + pairs[index].target.size();
  });
  ADD_FAILURE() << failed.size() << " of " << pairs.size() << " pairs are wrong under "
                << describe(options) << "\nThe shortest is pair " << i << ", of "
                << pairs[i].query.size() << " and " << pairs[i].target.size() << " bases:\n>"
                << abbreviate(pairs[i].query) << "\n<" << abbreviate(pairs[i].target)
                << "\ngot      " << abbreviate(describe(actual[i], actual.ops(i))) << '\n'
                << get_failure(i);
}

void expect_valid(const Options& options, const Pairs& pairs, const Results& actual) {
  expect_no_failure(options, pairs, actual, [&](std::size_t i) -> std::string {
    return actual[i].status == Status::filtered
               ? "expected an alignment"
               : validate_cigar(pairs[i].view(), options.scoring, options.free_ends, actual[i],
                                actual.ops(i));
  });
}

void expect_same(const Options& options, const Pairs& pairs, const Results& actual,
                 const Results& expected) {
  expect_no_failure(options, pairs, actual, [&](std::size_t i) {
    return describe_difference(describe(actual[i], actual.ops(i)),
                               describe(expected[i], expected.ops(i)));
  });
}

void expect_scores(const Options& options, const Pairs& pairs, const Results& actual,
                   std::span<const std::int64_t> expected) {
  ASSERT_EQ(expected.size(), pairs.size());
  expect_no_failure(options, pairs, actual, [&](std::size_t i) {
    return describe_difference(
        actual[i].status == Status::aligned ? std::to_string(actual[i].score) : "filtered",
        std::to_string(expected[i]));
  });
}

}  // namespace wavetile::test
