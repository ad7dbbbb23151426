#pragma once

#include <cstdint>
#include <vector>

#include "engine/slice_pool.hpp"
#include "model/model.hpp"

namespace wavetile::engine {

/// Consecutive segments of one pair, packed as the pairs of one slice.
struct SegmentGroup {
  Slice* slice;
  /// If any is set, the group is one segment at an end of the pair, and the CPU aligns it.
  ReversedFreeEnds free_ends;
  double cpu_nanoseconds;  ///< An estimate.
};

/// A pair that was cut. Its first group's slice belongs to the call, in the pair's position, and
/// `join` turns that into the slice of the whole pair's result.
struct SegmentedPair {
  std::int64_t pair_index;  ///< In the call.
  PackedPair whole;
  /// What every optimal alignment skips, and no segment includes.
  int trimmed_begin;                 ///< Query bases if positive, else target bases.
  int trimmed_query_bases;           ///< At both ends.
  std::vector<SegmentGroup> groups;  ///< From the user's beginning.
  Slices later_slices;               ///< Owns the slices of the groups after the first.
  CutCounts counts;
  bool is_queued = false;  ///< Stays false if queueing the groups throws.

  /// Call once every group has its results or an error. Sets the first slice's result or error.
  void join(const Model& model) noexcept;
};

}  // namespace wavetile::engine
