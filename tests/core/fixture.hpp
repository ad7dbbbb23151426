#pragma once

#include <gtest/gtest.h>

#include <cstddef>
#include <functional>
#include <initializer_list>
#include <span>
#include <string>
#include <vector>

#include "core/backend.hpp"
#include "support/generator.hpp"
#include "wavetile/aligner.hpp"

namespace wavetile::test {

using Pairs = std::vector<Sequences>;

struct Model {
  Scoring scoring;
  FreeEnds free_ends;
};

/// One model of each kind, and one with everything at once.
std::vector<Model> get_typical_models();

struct Variant {
  Backend backend;
  Algorithm algorithm;
};

/// Each of `algorithms` on each backend of this program.
std::vector<Variant> get_variants(std::initializer_list<Algorithm> algorithms = {
                                      Algorithm::automatic, Algorithm::wavefront, Algorithm::dp});

/// The pairs that either algorithm aligned under a planned ceiling.
inline std::int64_t count_planned_pairs(const Statistics& statistics) {
  return statistics.paths.wavefront + statistics.paths.dp;
}

/// A test that runs once for each variant, through the public interface.
class BackendTest : public testing::TestWithParam<Variant> {
 protected:
  void SetUp() override;

  static Backend get_backend() { return GetParam().backend; }
  static Algorithm get_algorithm() { return GetParam().algorithm; }

  /// The value for this backend. The emulated GPU is slow and gets the least.
  template <class T>
  static T select_by_backend(const T& emulated, const T& cpu, const T& gpu) {
    return get_backend() == Backend::emulated ? emulated
           : get_backend() == Backend::cpu    ? cpu
                                              : gpu;
  }
  /// A number of random cases, times the environment's WAVETILE_TEST_SCALE. Algorithm::automatic
  /// gets a third, as it runs no kernel that the others do not.
  static int get_case_count(int emulated, int cpu, int gpu);

  /// Options for this variant, with CIGARs. Under a forced algorithm pairs are not cut, so that
  /// long ones reach its kernels whole.
  static Options make_options(const Model& model = {});
  /// Aligns in one call, and fails if a pair ran on the wrong device or with the wrong algorithm.
  static Results align(const Options& options, const Pairs& pairs,
                       Statistics* statistics = nullptr);

  /// Expects the oracle's scores, coordinates and CIGARs.
  static Results expect_exact(const Options& options, const Pairs& pairs,
                              Statistics* statistics = nullptr);
  /// On a GPU, expects the bytes that the CPU gives.
  static void expect_same_as_cpu(const Options& options, const Pairs& pairs, const Results& actual);
};

/// Fails once, showing the shortest pair for which `get_failure` gives a message.
void expect_no_failure(const Options& options, const Pairs& pairs, const Results& actual,
                       const std::function<std::string(std::size_t)>& get_failure);
/// Expects every CIGAR to be valid and to add up to its score.
void expect_valid(const Options& options, const Pairs& pairs, const Results& actual);
void expect_same(const Options& options, const Pairs& pairs, const Results& actual,
                 const Results& expected);
void expect_scores(const Options& options, const Pairs& pairs, const Results& actual,
                   std::span<const std::int64_t> expected);

std::string get_variant_name(const testing::TestParamInfo<Variant>& info);

}  // namespace wavetile::test

// NOLINTBEGIN(bugprone-macro-parentheses): the argument is a type's name
#define WAVETILE_BACKEND_SUITE(Name, ...) \
  using Name = BackendTest;               \
  INSTANTIATE_TEST_SUITE_P(, Name, testing::ValuesIn(get_variants(__VA_ARGS__)), get_variant_name)
// NOLINTEND(bugprone-macro-parentheses)
