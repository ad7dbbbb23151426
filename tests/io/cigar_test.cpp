#include "wavetile/cigar.hpp"

#include <gtest/gtest.h>

#include <vector>

#include "wavetile/options.hpp"

namespace wavetile {
namespace {

std::uint32_t op(std::int64_t length, Op kind) {
  return static_cast<std::uint32_t>(length << 4) | static_cast<std::uint32_t>(kind);
}

Alignment spanning(int query_begin, int query_end, int target_begin, int target_end) {
  return {0, 0, 0, query_begin, query_end, target_begin, target_end, Status::aligned};
}

TEST(Cigar, TheSpellingsSwapInsertionsAndDeletions) {
  const std::vector ops{op(3, Op::match), op(1, Op::mismatch), op(2, Op::insertion),
                        op(10, Op::match), op(4, Op::deletion)};
  EXPECT_EQ(sam_cigar(ops), "3=1X2I10=4D");
  EXPECT_EQ(text_cigar(spanning(0, 16, 0, 18), ops, 16, 18), "3M1X2D10M4I");
}

TEST(Cigar, EveryNumberOfDigits) {
  for (const std::int64_t length :
       std::vector<std::int64_t>{1, 9, 10, 99, 100, 101, 999, 1000, 65536, kMaxSequenceLength}) {
    EXPECT_EQ(sam_cigar(std::vector{op(length, Op::match)}), std::to_string(length) + "=");
  }
}

TEST(Cigar, SkippedEndsMergeWithNeighbouringGaps) {
  const std::vector ops{op(2, Op::deletion), op(5, Op::match), op(1, Op::insertion)};
  EXPECT_EQ(text_cigar(spanning(0, 6, 3, 10), ops, 10, 10), "5I5M5D");
  EXPECT_EQ(text_cigar(spanning(3, 9, 0, 7), ops, 9, 11), "3D2I5M1D4I");
  EXPECT_EQ(text_cigar(spanning(0, 0, 2, 2), {}, 0, 7), "7I");
  EXPECT_EQ(text_cigar(spanning(4, 4, 0, 0), {}, 4, 7), "4D7I");
}

TEST(Cigar, EmptyWithoutOperations) {
  EXPECT_EQ(text_cigar(spanning(0, 5, 0, 5), {}, 5, 5), "");
  EXPECT_EQ(text_cigar(spanning(-1, -1, -1, -1), {}, 5, 5), "");
  Alignment filtered = spanning(0, 0, 0, 0);
  filtered.status = Status::filtered;
  EXPECT_EQ(text_cigar(filtered, {}, 5, 5), "");
}

}  // namespace
}  // namespace wavetile
