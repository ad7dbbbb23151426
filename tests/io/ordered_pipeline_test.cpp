#include "support/ordered_pipeline.hpp"

#include <gtest/gtest.h>
#include <pthread.h>

#include <atomic>
#include <chrono>
#include <latch>
#include <numeric>
#include <stdexcept>
#include <system_error>
#include <thread>
#include <vector>

namespace wavetile::io {
namespace {

using Pipeline = OrderedPipeline<int>;
using enum StageOrder;

Pipeline::Function make_reader(int count) {
  return [count, next = 0](int& chunk) mutable { return (chunk = next++) < count; };
}

Pipeline::Stage make_recorder(std::vector<int>& chunks, int last_chunk = -1) {
  return {sequential, [&chunks, last_chunk](int chunk) {
            chunks.push_back(chunk);
            return chunk != last_chunk;
          }};
}

std::vector<int> make_range(std::size_t count) {
  std::vector<int> range(count);
  std::iota(range.begin(), range.end(), 0);
  return range;
}

bool delay_some_chunks(int chunk) {
  std::this_thread::sleep_for(std::chrono::microseconds(chunk % 7 == 0 ? 200 : 0));
  return true;
}

// While it exists, thread creation fails, as no address space holds the default stack.
class ThreadCreationFailure {
 public:
  ThreadCreationFailure() {
    pthread_getattr_default_np(&original_);
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, std::size_t{1} << 60);
    pthread_setattr_default_np(&attributes);
  }
  ~ThreadCreationFailure() { pthread_setattr_default_np(&original_); }
  ThreadCreationFailure(const ThreadCreationFailure&) = delete;
  ThreadCreationFailure& operator=(const ThreadCreationFailure&) = delete;
  ThreadCreationFailure(ThreadCreationFailure&&) = delete;
  ThreadCreationFailure& operator=(ThreadCreationFailure&&) = delete;

 private:
  pthread_attr_t original_{};
};

TEST(OrderedPipeline, SequentialStagesSeeInputOrder) {
  for (const PipelineLimits limits : {PipelineLimits{1, 1}, {1, 4}, {4, 1}, {4, 3}, {8, 32}}) {
    for (const int count : {0, 1, 200}) {
      std::vector<int> middle;
      std::vector<int> last;
      const Pipeline::Stage delay{parallel, delay_some_chunks};
      Pipeline(limits, make_reader(count),
               {delay, make_recorder(middle), delay, make_recorder(last)})
          .wait();
      EXPECT_EQ(middle, make_range(static_cast<std::size_t>(count)));
      EXPECT_EQ(last, middle);
    }
  }
}

TEST(OrderedPipeline, ASlowChunkBlocksOneThreadAndReadAheadIsBounded) {
  constexpr int kChunkCount = 6;
  std::latch window_full(kChunkCount);
  std::latch resume(1);
  std::atomic<int> started_count = 0;
  const auto process = [&](int chunk) {
    if (++started_count <= kChunkCount) {
      window_full.count_down();
    }
    if (chunk == 0) {
      resume.wait();
    }
    return true;
  };
  std::vector<int> chunks;
  Pipeline pipeline({2, kChunkCount}, make_reader(20),
                    {{parallel, process}, make_recorder(chunks)});
  window_full.wait();
  EXPECT_FALSE(pipeline.wait_for(std::chrono::milliseconds(20)));
  EXPECT_EQ(started_count, kChunkCount);
  resume.count_down();
  pipeline.wait();
  EXPECT_EQ(chunks, make_range(20));
}

TEST(OrderedPipeline, ReportsTheFirstErrorInInputOrder) {
  std::latch later_error(1);
  const auto process = [&](int chunk) {
    if (chunk == 3) {
      later_error.wait();
      throw std::out_of_range("chunk 3");
    }
    if (chunk == 5) {
      later_error.count_down();
      throw std::runtime_error("chunk 5");
    }
    return true;
  };
  std::vector<int> chunks;
  Pipeline pipeline({3, 8}, make_reader(20), {{parallel, process}, make_recorder(chunks)});
  EXPECT_THROW(pipeline.wait(), std::out_of_range);
  EXPECT_EQ(chunks, make_range(3));
}

TEST(OrderedPipeline, AStageEndsTheInputDespiteABlockedReadAndItsError) {
  std::latch blocked(1);
  std::latch resume(1);
  const auto read = [&, next = 0](int& chunk) mutable {
    if (next == 3) {
      blocked.count_down();
      resume.wait();
      throw std::runtime_error("after the end");
    }
    chunk = next++;
    return true;
  };
  const auto wait_for_read = [&](int chunk) {
    if (chunk == 2) {
      blocked.wait();
    }
    return true;
  };
  std::vector<int> chunks;
  Pipeline pipeline({2, 8}, read, {{parallel, wait_for_read}, make_recorder(chunks, 2)});
  pipeline.wait();
  EXPECT_EQ(chunks, make_range(3));
  resume.count_down();
  EXPECT_NO_THROW(pipeline.wait());
}

TEST(OrderedPipeline, ThrowsIfTheFirstThreadCannotBeCreated) {
  const ThreadCreationFailure failure;
  EXPECT_THROW(Pipeline({2, 2}, make_reader(5), {}), std::system_error);
}

TEST(OrderedPipeline, ThrowsIfALaterThreadCannotBeCreated) {
  std::latch resume(1);
  const auto read = [&](int&) {
    resume.wait();
    return true;
  };
  Pipeline pipeline({2, 2}, read, {});
  const ThreadCreationFailure failure;
  resume.count_down();
  EXPECT_THROW(pipeline.wait(), std::system_error);
}

}  // namespace
}  // namespace wavetile::io
