#pragma once

#include <chrono>
#include <optional>
#include <utility>
#include <vector>

#include "support/bounded_queue.hpp"
#include "support/ordered_pipeline.hpp"

namespace wavetile::io {

/// An `OrderedPipeline` that runs ahead of one consumer, which pops its chunks in input order.
/// `read` always receives a default-constructed chunk.
template <class Chunk>
class PrefetchPipeline {
 public:
  using Function = typename OrderedPipeline<Chunk>::Function;
  using Stages = std::vector<typename OrderedPipeline<Chunk>::Stage>;

  PrefetchPipeline(int thread_count, Function read, Stages stages)
      : queue_(kQueueCapacity),
        pipeline_({.thread_count = thread_count, .chunk_count = thread_count + 1}, std::move(read),
                  append_push_stage(std::move(stages)), [this] { queue_.close(); }) {}
  /// Blocks until the calls of `read` and of the stages have returned.
  ~PrefetchPipeline() { queue_.close(); }
  PrefetchPipeline(const PrefetchPipeline&) = delete;
  PrefetchPipeline& operator=(const PrefetchPipeline&) = delete;
  PrefetchPipeline(PrefetchPipeline&&) = delete;
  PrefetchPipeline& operator=(PrefetchPipeline&&) = delete;

  /// Blocks for the next chunk. After the last, it rethrows the pipeline's error or returns
  /// nothing.
  std::optional<Chunk> pop() {
    std::optional<Chunk> chunk = queue_.pop();
    if (!chunk) {
      pipeline_.wait();
    }
    return chunk;
  }

  /// Blocks until `pop` would not, and returns false if `deadline` comes first.
  bool wait_until(std::chrono::steady_clock::time_point deadline) {
    return queue_.wait_until(deadline);
  }

 private:
  static constexpr int kQueueCapacity = 4;

  Stages append_push_stage(Stages stages) {
    stages.push_back({StageOrder::sequential,
                      [this](Chunk& chunk) { return queue_.push(std::exchange(chunk, {})); }});
    return stages;
  }

  BoundedQueue<Chunk> queue_;
  OrderedPipeline<Chunk> pipeline_;
};

}  // namespace wavetile::io
