#pragma once

#include <cstdint>
#include <functional>

#include "bounds/folded_penalties.hpp"
#include "bounds/packed_sequence.hpp"

namespace wavetile::bounds {

/// Calls `body` for each index below `count`, on any threads, and returns when all calls have.
/// `body` may call it again.
using ParallelFor = std::function<void(int count, const std::function<void(int)>& body)>;

/// What every step of cutting one pair reads. Only `pair` and `penalties` affect soundness.
struct CutContext {
  SequencePair pair;
  FoldedPenalties penalties;
  ParallelFor parallel_for;                ///< Unset: everything runs on the calling thread.
  int block_length = 1 << 18;              ///< The fewest bases of one parallel task.
  std::int64_t max_table_bytes = 1 << 26;  ///< For one hash table; a task holds one at a time.

  /// Calls `body` for each index below `count`.
  template <class Body>
  void run_tasks(int count, const Body& body) const {
    if (count > 1 && parallel_for) {
      parallel_for(count, body);
      return;
    }
    for (int index = 0; index < count; ++index) {
      body(index);
    }
  }
};

/// Where part `index` begins if `length` items are split evenly into `part_count` parts.
constexpr int get_part_offset(int length, int part_count, int index) {
  return static_cast<int>(std::int64_t{length} * index / part_count);
}

}  // namespace wavetile::bounds
