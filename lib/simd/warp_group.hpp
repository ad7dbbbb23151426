#pragma once

#include <cstdint>

#include "support/portable.hpp"

namespace wavetile {

/// The warps of a group divide each level's tiles among them. This group is one warp or CPU thread.
template <class L>
struct SingleWarpGroup {
  static WT_INLINE int get_warp_rank() { return 0; }
  static WT_INLINE int get_warp_count() { return 1; }
  /// A barrier that returns the minimum of the warps' values. It is cheapest if all are INT64_MAX.
  static WT_INLINE std::int64_t reduce_min(std::int64_t value) {
    L::sync();
    return value;
  }
};

/// Must be zero at launch.
struct alignas(16) GroupBarrierState {
  std::int64_t max_values[3];
  unsigned arrival_count;
};

/// The warps that align one pair: those of one block, or of several co-resident blocks.
template <class W>
class WarpGroup {
 public:
  WT_INLINE WarpGroup(GroupBarrierState* state, int block_count)
      : state_(state), block_count_(block_count) {}

  /// Consecutive ranks lie in different blocks, so that a few tiles use several multiprocessors.
  [[nodiscard]] WT_INLINE int get_warp_rank() const {
    return block_count_ > 1 ? (W::get_warp() * block_count_) + (W::get_block() % block_count_)
                            : W::get_warp();
  }
  [[nodiscard]] WT_INLINE int get_warp_count() const { return block_count_ * W::get_warp_count(); }

  /// As `SingleWarpGroup::reduce_min`, for values that are not negative.
  WT_INLINE std::int64_t reduce_min(std::int64_t value) {
    if (get_warp_count() == 1) {
      W::sync_warp();
      return value;
    }
    if (value != INT64_MAX && W::get_lane() == 0) {
      W::atomic_max(&state_->max_values[slot_], INT64_MAX - value);
    }
    const bool any = W::sync_block_any(value != INT64_MAX);
    if (block_count_ > 1) {
      sync_blocks();
    } else if (!any) {
      return value;
    }
    const std::int64_t result = INT64_MAX - W::load_volatile(&state_->max_values[slot_]);
    // The three slots rotate: every warp has read the previous slot before this barrier, and none
    // writes it again until after the next.
    if (get_warp_rank() == 0 && W::get_lane() == 0) {
      state_->max_values[(slot_ + 2) % 3] = 0;
    }
    slot_ = (slot_ + 1) % 3;
    return result;
  }

 private:
  /// Must follow a block barrier. The fences make each block's writes visible to the others.
  WT_INLINE void sync_blocks() {
    expected_arrivals_ += static_cast<unsigned>(block_count_);
    if (W::get_warp() == 0 && W::get_lane() == 0) {
      W::fence();
      W::atomic_add(&state_->arrival_count, 1U);
      while (static_cast<int>(W::load_volatile(&state_->arrival_count) - expected_arrivals_) < 0) {
        W::yield_spin();
      }
      W::fence();
    }
    W::sync_block_any(false);
  }

  GroupBarrierState* state_;
  int block_count_;
  int slot_ = 0;
  unsigned expected_arrivals_ = 0;  ///< The count that completes the current barrier; may wrap.
};

}  // namespace wavetile
