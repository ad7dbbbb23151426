#include "support/bounded_queue.hpp"

#include <gtest/gtest.h>

#include <chrono>
#include <future>

namespace wavetile::io {
namespace {

using namespace std::chrono_literals;

TEST(BoundedQueue, BlocksAtCapacityAndAcceptsAnyWeightBelowIt) {
  BoundedQueue<int> queue(10);
  EXPECT_TRUE(queue.push(1, 9));
  EXPECT_TRUE(queue.push(2, 1000));
  auto third = std::async(std::launch::async, [&] { return queue.push(3); });
  EXPECT_EQ(queue.pop(), 1);
  EXPECT_EQ(third.wait_for(20ms), std::future_status::timeout);
  EXPECT_EQ(queue.pop(), 2);
  EXPECT_EQ(queue.pop(), 3);
  EXPECT_TRUE(third.get());
  EXPECT_FALSE(queue.wait_until(std::chrono::steady_clock::now()));
}

TEST(BoundedQueue, CloseUnblocksAProducerAndKeepsQueuedItems) {
  BoundedQueue<int> queue(1);
  EXPECT_TRUE(queue.push(1));
  auto second = std::async(std::launch::async, [&] { return queue.push(2); });
  queue.close();
  EXPECT_FALSE(second.get());
  EXPECT_EQ(queue.pop(), 1);
  EXPECT_EQ(queue.pop(), std::nullopt);
}

}  // namespace
}  // namespace wavetile::io
