#pragma once

#include <cstdint>
#include <memory>
#include <span>

#include "engine/cut_policy.hpp"
#include "engine/scheduler.hpp"
#include "engine/segmented_pair.hpp"

namespace wavetile::engine {

/// Cuts a pair at certified anchors, packs and queues its segments, and joins their results.
/// Thread-safe. Completions refer to it, so it must outlive the scheduler's threads.
class CuttingStage {
 public:
  CuttingStage(const Options& options, const Model& model, SlicePool& slice_pool);

  [[nodiscard]] const CutPolicy& get_policy() const { return policy_; }
  /// The model of segments without a free end. The same object as the pairs' model if it is equal.
  [[nodiscard]] const Model& get_segment_model() const {
    return model_.free_ends.has_any() || model_.has_filter() ? global_model_ : model_;
  }

  /// Returns the segments of `pair`, the first of which are then in `slice`, or null if the pair is
  /// better aligned whole or is invalid. Threads of `pool` help.
  [[nodiscard]] std::shared_ptr<SegmentedPair> cut_pair(const Pair& pair, std::int64_t pair_index,
                                                        plan::DeviceKind device, ThreadPool& pool,
                                                        Slice& slice) const;

  /// Holds `completion` until the pair's slice has the joined result or an error.
  void enqueue(const std::shared_ptr<SegmentedPair>& pair, Scheduler& scheduler,
               const Completion& completion) const;

 private:
  [[nodiscard]] std::vector<bounds::Segment> find_segments(const Slice& slice,
                                                           plan::DeviceKind device,
                                                           ThreadPool& pool) const;

  const Model& model_;
  Model global_model_;  ///< Without free ends and filters.
  CutPolicy policy_;
  SlicePool& slice_pool_;
  std::int64_t max_table_bytes_;
};

}  // namespace wavetile::engine
