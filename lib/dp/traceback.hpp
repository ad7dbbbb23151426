#pragma once

#include <cstdint>

#include "dp/level.hpp"
#include "dp/traceback_step.hpp"

namespace wavetile::dp {

/// The table of a recorded cone.
template <class Tiles>
struct ConeTable {
  const AlignmentContext& context;
  CheckpointView<typename Tiles::Lanes, typename Tiles::Format> from;
  int first_cell;
  int offset;

  [[nodiscard]] WT_INLINE int get_cell(int step, int k) const {
    return Tiles::get_recorded(context, step, (k >> 1) - first_cell);
  }
  [[nodiscard]] WT_INLINE int get_entering_gap(int row, int k) const {
    return from.get_cost(row, k >> 1) - offset;
  }
  static WT_INLINE int get_max_gap_length(int /*side*/, int /*k*/) { return kLevelSteps; }
};

/// The level that computes the cursor's cell from the checkpoint of the same index.
WT_INLINE int get_level(const Cursor& cursor) {
  return (cursor.get_antidiagonal() - 1) / kLevelSteps;
}

/// Traces back through the level after `from`, recomputing only the cells that the cursor's cell
/// depends on.
template <class Tiles>
WT_INLINE void trace_back_level(const AlignmentContext& context, const Checkpoint& from,
                                Cursor& cursor, CigarWriter<typename Tiles::Lanes>& cigar) {
  using L = typename Tiles::Lanes;
  using F = typename Tiles::Format;
  const int antidiagonal = get_level(cursor) * kLevelSteps;
  const int first_cell = ((cursor.j - cursor.i) >> 1) - (kConeCells / 2);
  const int offset = Tiles::record(
      context, {from, antidiagonal, first_cell, cursor.get_antidiagonal() - antidiagonal});
  const ConeTable<Tiles> table{context, CheckpointView<L, F>(from), first_cell, offset};
  LevelTracer<L, F, ConeTable<Tiles>>(context, table, antidiagonal, offset)
      .trace_back(cursor, cigar);
  cursor.i = L::make_uniform(cursor.i);
  cursor.j = L::make_uniform(cursor.j);
}

/// The checkpoints from `first` up to the cursor's level.
struct CheckpointSegment {
  int first;
  int first_stored;  ///< The first in `store`. If `first` is the one before, that is `kept`.
  Checkpoint kept;
  CheckpointStore store;
};

/// Recomputes the cone under the cursor from the last kept checkpoint, with the whole group. Where
/// the store cannot hold that many, it keeps the last ones. False if the store is too small.
template <class Tiles, class Group>
WT_INLINE bool recompute_segment(const AlignmentContext& context, Group& group,
                                 std::uint32_t* store, const StoreLayout& layout,
                                 DiagonalRange band, const Cursor& cursor,
                                 CheckpointSegment& segment) {
  using L = typename Tiles::Lanes;
  const int level = get_level(cursor);
  const int kept_count = (level + 1) / layout.spacing;
  const int first = kept_count * layout.spacing;
  const int capacity = (layout.segment.cells_start - layout.segment.index_start) / kIndexEntryWords;
  segment.kept = kept_count > 0 ? CheckpointStore(store, layout.checkpoints, layout.spacing, 0)
                                      .get_checkpoint<L>(kept_count - 1)
                                : Checkpoint{store, {}};
  segment.first_stored = max(first, level + 1 - capacity);
  segment.first = segment.first_stored - (segment.first_stored == first ? 1 : 0);
  segment.store = {store, layout.segment, 1, 0};

  CheckpointStore stored = segment.store;
  CheckpointStore double_buffer(store, {}, 0, layout.double_buffer_word_count);
  Checkpoint previous = segment.kept;
  const int k = cursor.j - cursor.i;
  WT_NO_UNROLL
  for (int index = first; index <= level; ++index) {
    const int reach = ((level - index + 2) * kLevelSteps) + 2;
    const DiagonalRange range =
        align_to_groups(DiagonalRange{k - reach, k + reach + 1}.intersect(band).intersect(
            get_matrix_range(context.problem.pair, index * kLevelSteps)));
    const std::int64_t word_count =
        get_checkpoint_word_count<typename Tiles::Format>(range.width());
    const bool is_writer = group.get_warp_rank() == 0 && L::get_thread_index() == 0;
    const Checkpoint next = index < segment.first_stored
                                ? double_buffer.allocate(range, word_count, is_writer)
                                : stored.allocate(range, word_count, is_writer);
    if (next.words == nullptr || L::is_cancelled()) {
      return false;
    }
    compute_checkpoint<Tiles>(context, group, previous, next, index * kLevelSteps);
    previous = next;
  }
  return true;
}

/// Traces back from `end` to its start. The whole group recomputes checkpoints; its first warp
/// follows the cells, and alone has the result. `result` enters with the penalty.
template <class Tiles, class Group>
WT_INLINE PairResult trace_back(const AlignmentContext& context, Group& group, std::uint32_t* store,
                                const StoreLayout& layout, DiagonalRange band, AlignmentEnd end,
                                PairResult result, std::uint32_t* ops) {
  using L = typename Tiles::Lanes;
  const Geometry& pair = context.problem.pair;
  result.skipped = end.get_length_difference();
  Cursor cursor{pair.n - max(end.get_length_difference(), 0),
                pair.m + min(end.get_length_difference(), 0)};
  CigarWriter<L> cigar(ops);
  CheckpointSegment segment{0, 0, {}, {store, layout.checkpoints, 1, 0}};
  WT_NO_UNROLL
  while (!cursor.is_at_edge()) {
    if (layout.spacing > 1 &&
        !recompute_segment<Tiles>(context, group, store, layout, band, cursor, segment)) {
      return make_pair_result(PairState::store_full);
    }
    WT_NO_UNROLL
    while (group.get_warp_rank() == 0 && !cursor.is_at_edge() &&
           get_level(cursor) >= segment.first) {
      const int index = get_level(cursor) - segment.first_stored;
      trace_back_level<Tiles>(
          context, index < 0 ? Checkpoint{segment.kept} : segment.store.get_checkpoint<L>(index),
          cursor, cigar);
    }
    if (layout.spacing == 1) {
      break;
    }
    const std::int64_t position = group.reduce_min(
        group.get_warp_rank() == 0 ? (std::int64_t{cursor.i} << 32) | cursor.j : INT64_MAX);
    cursor.i = static_cast<int>(position >> 32);
    cursor.j = static_cast<int>(position & INT32_MAX);
  }
  if (group.get_warp_rank() == 0) {
    finish_traceback(pair, cursor, cigar);
    result.op_count = cigar.get_op_count();
  }
  return result;
}

}  // namespace wavetile::dp
