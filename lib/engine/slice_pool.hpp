#pragma once

#include <cstdint>
#include <memory>
#include <mutex>
#include <vector>

#include "model/slice.hpp"
#include "support/tuning.hpp"

namespace wavetile::engine {

/// Reuses slices for their memory, as faulting in new pages costs more than packing into them.
class SlicePool {
 public:
  struct Deleter {
    SlicePool* pool;
    void operator()(Slice* slice) const { pool->release(std::unique_ptr<Slice>(slice)); }
  };
  using Handle = std::unique_ptr<Slice, Deleter>;

  Handle acquire() {
    const std::scoped_lock lock(mutex_);
    if (idle_.empty()) {
      return {new Slice, {this}};
    }
    Handle slice(idle_.back().release(), {this});
    idle_.pop_back();
    idle_bytes_ -= get_capacity_bytes(*slice);
    return slice;
  }

 private:
  static std::int64_t get_capacity_bytes(const Slice& slice) {
    return slice.pairs.get_capacity_bytes() + slice.words.get_capacity_bytes() +
           slice.results.get_capacity_bytes() + slice.ops.get_capacity_bytes();
  }

  void release(std::unique_ptr<Slice> slice) {
    slice->unpin_words();
    const std::scoped_lock lock(mutex_);
    if (get_capacity_bytes(*slice) <= tuning::kMaxPooledSliceBytes &&
        idle_bytes_ < tuning::kMaxPooledBytes) {
      idle_bytes_ += get_capacity_bytes(*slice);
      idle_.push_back(std::move(slice));
    }
  }

  std::mutex mutex_;
  std::vector<std::unique_ptr<Slice>> idle_;
  std::int64_t idle_bytes_ = 0;
};

using Slices = std::vector<SlicePool::Handle>;

}  // namespace wavetile::engine
