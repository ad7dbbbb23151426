#include <gtest/gtest.h>
#include <unistd.h>

#ifdef WAVETILE_HAS_CUDA
#include <cuda_runtime_api.h>
#endif

#include <algorithm>
#include <fstream>
#include <functional>

#include "api/device.hpp"
#include "support/generator.hpp"
#include "wavetile/aligner.hpp"

namespace wavetile::test {
namespace {

std::int64_t get_resident_bytes() {
  std::int64_t mapped_pages = 0;
  std::int64_t resident_pages = 0;
  EXPECT_TRUE(std::ifstream("/proc/self/statm") >> mapped_pages >> resident_pages);
  return resident_pages * sysconf(_SC_PAGESIZE);
}

/// On the host and on the GPU.
std::int64_t get_used_bytes() {
  std::int64_t bytes = get_resident_bytes();
#ifdef WAVETILE_HAS_CUDA
  if (is_gpu_required()) {
    std::size_t free = 0;
    std::size_t total = 0;
    EXPECT_EQ(cudaMemGetInfo(&free, &total), cudaSuccess);
    bytes += static_cast<std::int64_t>(total - free);
  }
#endif
  return bytes;
}

/// The bytes gained over `steps` steps, after a tenth as many have filled the pools.
std::int64_t measure_growth(int steps, const std::function<void()>& step) {
  for (int i = 0; i < steps / 10; ++i) step();
  const std::int64_t before = get_used_bytes();
  for (int i = 0; i < steps; ++i) step();
  return get_used_bytes() - before;
}

// Under 2 bytes a pair, or 17 kB an aligner.
constexpr std::int64_t kToleranceBytes = std::int64_t{16} << 20;

std::vector<Sequences> make_short_pairs(int count) {
  Generator generator(1);
  std::vector<Sequences> sequences(count);
  for (Sequences& pair : sequences) pair = generator.make_similar(30, 0.02);
  return sequences;
}

TEST(Memory, IsFlatOverTenMillionPairs) {
  const auto sequences = make_short_pairs(20'000);
  const auto pairs = make_views(sequences);
  Aligner aligner(make_api_options());
  EXPECT_LT(measure_growth(500, [&] { ASSERT_EQ(aligner.align(pairs).size(), pairs.size()); }),
            kToleranceBytes);
}

// On a GPU these pack to several times the pinned memory that a call may hold.
TEST(Memory, IsFlatWithinOneLargeCall) {
  Generator generator(2);
  std::vector<Sequences> sequences(50);
  for (Sequences& pair : sequences) pair = generator.make_similar(15'000, 0.001);
  std::vector<Pair> pairs(is_gpu_required() ? 100'000 : 1000);
  for (std::size_t i = 0; i < pairs.size(); ++i) pairs[i] = sequences[i % sequences.size()].view();
  Aligner aligner(make_api_options());
  const Results few = aligner.align(make_views(sequences));
  const std::int64_t before = get_resident_bytes();
  Results results;
  for (int call = 0; call < 2; ++call) {
    aligner.align(pairs, results);
    ASSERT_EQ(results.size(), pairs.size());
    for (std::size_t i = 0; i < pairs.size(); ++i) {
      ASSERT_EQ(results[i].score, few[i % few.size()].score);
      ASSERT_TRUE(std::ranges::equal(results.ops(i), few.ops(i % few.size())));
    }
  }
  EXPECT_LT(get_resident_bytes() - before, 400 << 20);
}

TEST(Memory, IsFlatOverAThousandAligners) {
  const auto sequences = make_short_pairs(50);
  const auto pairs = make_views(sequences);
  const auto cycle = [&] {
    ASSERT_EQ(Aligner(make_api_options()).align(pairs).size(), pairs.size());
  };
  EXPECT_LT(measure_growth(1000, cycle), kToleranceBytes);
}

}  // namespace
}  // namespace wavetile::test
