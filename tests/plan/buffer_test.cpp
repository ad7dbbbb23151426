#include "support/buffer.hpp"

#include <gtest/gtest.h>

#include <array>
#include <utility>

namespace wavetile::test {
namespace {

TEST(Buffer, KeepsItsValuesAsItLeavesBorrowedMemoryAndGrows) {
  std::array<int, 4> borrowed{};
  Buffer<int> buffer{std::span<int>(borrowed)};
  for (int value = 0; value < 100'000; ++value) {
    *buffer.grow(1) = value;
    ASSERT_EQ(buffer.data() == borrowed.data(), value < 4);
  }
  for (int value = 0; value < 100'000; ++value) {
    ASSERT_EQ(buffer[value], value);
  }
}

TEST(Buffer, AMoveLeavesTheSourceEmptyAndUsable) {
  Buffer<int> source;
  *source.grow(1) = 7;
  const Buffer<int> target = std::move(source);
  // NOLINTBEGIN(bugprone-use-after-move,clang-analyzer-cplusplus.Move): that is what it tests
  EXPECT_EQ(source.capacity(), 0);
  *source.grow(1) = 8;
  // NOLINTEND(bugprone-use-after-move,clang-analyzer-cplusplus.Move)
  EXPECT_EQ(target[0], 7);
}

}  // namespace
}  // namespace wavetile::test
