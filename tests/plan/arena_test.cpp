#include "support/arena.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <map>
#include <thread>
#include <utility>
#include <vector>

#include "support/generator.hpp"

namespace wavetile::test {
namespace {

constexpr std::int64_t kMebibyte = 1 << 20;

/// Counts what an arena takes.
class Arena : public testing::Test {
 protected:
  ~Arena() override { EXPECT_EQ(allocated_bytes, 0); }

  Allocator make_allocator(std::int64_t capacity = INT64_MAX) {
    return {
        [this, capacity](std::int64_t bytes) -> void* {
          if (allocated_bytes + bytes > capacity) return nullptr;
          ++allocations;
          allocated_bytes += bytes;
          peak_bytes = std::max(peak_bytes, allocated_bytes);
          return sizes_.emplace(operator new(static_cast<std::size_t>(bytes)), bytes).first->first;
        },
        [this](void* block) {
          allocated_bytes -= sizes_.extract(block).mapped();
          operator delete(block);
        }};
  }

  int allocations = 0;
  std::int64_t allocated_bytes = 0;
  std::int64_t peak_bytes = 0;

 private:
  std::map<void*, std::int64_t> sizes_;
};

TEST_F(Arena, ReusesABlockThatSuits) {
  wavetile::Arena arena(make_allocator());
  for (const int mebibytes : {33, 64, 5}) EXPECT_TRUE(arena.acquire(mebibytes * kMebibyte, false));
  EXPECT_EQ(allocations, 1);
  EXPECT_EQ(arena.get_peak_bytes(), 64 * kMebibyte);
}

TEST_F(Arena, SplitsABlockAndMergesItsPartsInAnyOrder) {
  wavetile::Arena arena(make_allocator(), 4 * kMebibyte);
  auto first = arena.acquire(4 * kMebibyte, false);
  const std::uint32_t* whole = first.get();
  first.reset();
  std::array order{0U, 1U, 2U, 3U};
  do {
    std::array<wavetile::Arena::Lease, 4> parts;
    for (std::size_t i = 0; i < parts.size(); ++i) {
      parts.at(i) = arena.acquire(kMebibyte - 1, false);
      ASSERT_EQ(parts.at(i).get(), whole + (i * kMebibyte / sizeof(std::uint32_t)));
    }
    for (const unsigned i : order) {
      EXPECT_FALSE(arena.acquire(4 * kMebibyte, false));
      parts.at(i).reset();
    }
    EXPECT_EQ(arena.acquire(4 * kMebibyte, false).get(), whole);
  } while (std::ranges::next_permutation(order).found);
  EXPECT_EQ(allocations, 1);
}

TEST_F(Arena, NeverMergesAdjacentBlocks) {
  std::vector<std::byte> memory(4 * kMebibyte);
  std::byte* next = memory.data();
  int released = 0;
  wavetile::Arena arena({[&](std::int64_t bytes) { return std::exchange(next, next + bytes); },
                         [&](void*) { ++released; }});
  {
    const auto first = arena.acquire(kMebibyte, false);
    const auto second = arena.acquire(kMebibyte, false);
  }
  EXPECT_EQ(static_cast<void*>(arena.acquire(2 * kMebibyte, false).get()), &memory[2 * kMebibyte]);
  arena.trim();
  EXPECT_EQ(released, 3);
}

TEST_F(Arena, LeasesItsWholeBudgetAndNoMore) {
  const std::int64_t budget = (5 * kMebibyte) + 1;
  wavetile::Arena arena(make_allocator(), budget);
  EXPECT_TRUE(arena.acquire(kMebibyte, false));
  auto all = arena.acquire(budget, false);
  EXPECT_TRUE(all);
  EXPECT_FALSE(arena.acquire(1, false));
  all.reset();
  EXPECT_FALSE(arena.acquire(budget + 1, true));
  EXPECT_EQ(peak_bytes, budget);
}

TEST_F(Arena, AsksForTheExactSizeWhenMemoryIsShort) {
  wavetile::Arena arena(make_allocator(3 * kMebibyte));
  EXPECT_TRUE(arena.acquire(kMebibyte, false));
  EXPECT_TRUE(arena.acquire(3 * kMebibyte, false));
  EXPECT_FALSE(arena.acquire((3 * kMebibyte) + 1, true));
}

TEST_F(Arena, KeepsIdleBlocksIfFreeingThemWouldNotSuffice) {
  wavetile::Arena arena(make_allocator(), 6 * kMebibyte);
  const auto kept = arena.acquire(4 * kMebibyte, false);
  EXPECT_TRUE(arena.acquire(kMebibyte, false));
  EXPECT_FALSE(arena.acquire(3 * kMebibyte, false));
  EXPECT_EQ(allocated_bytes, 5 * kMebibyte);
}

TEST_F(Arena, FreesNoBlockOfAGpuWhileOthersAreInUse) {
  Allocator gpu = make_allocator();
  gpu.release_synchronizes = true;
  wavetile::Arena arena(gpu, 4 * kMebibyte);
  auto kept = arena.acquire(kMebibyte, false);
  EXPECT_TRUE(arena.acquire(2 * kMebibyte, false));
  EXPECT_FALSE(arena.acquire(3 * kMebibyte, false));
  EXPECT_EQ(allocated_bytes, 3 * kMebibyte);
  kept.reset();
  EXPECT_TRUE(arena.acquire(3 * kMebibyte, false));
}

TEST_F(Arena, TrimmingKeepsLeasedBlocks) {
  wavetile::Arena arena(make_allocator());
  const auto kept = arena.acquire(kMebibyte, false);
  EXPECT_TRUE(arena.acquire(4 * kMebibyte, false));
  arena.trim();
  EXPECT_EQ(allocated_bytes, kMebibyte);
}

TEST_F(Arena, BlockingThreadsAllGetABlockOfTheirOwn) {
  const int budget = 6 << 20;
  wavetile::Arena arena(make_allocator(), budget);
  std::vector<std::jthread> threads;
  threads.reserve(4);
  for (std::uint32_t id = 0; id < 4; ++id) {
    threads.emplace_back([&, id] {
      Generator random(id);
      for (int i = 0; i < 200; ++i) {
        const int bytes = random.draw_integer(1, budget);
        const auto lease = arena.acquire(bytes, true);
        ASSERT_TRUE(lease);
        EXPECT_GE(lease.get_deleter().bytes, bytes);
        *lease = id;
        std::this_thread::yield();
        EXPECT_EQ(*lease, id);
      }
    });
  }
  threads.clear();
  EXPECT_LE(peak_bytes, budget);
  EXPECT_EQ(arena.get_peak_bytes(), peak_bytes);
}

}  // namespace
}  // namespace wavetile::test
