#pragma once

#include <cstdint>

#include "dp/cpu/simd_tiles.hpp"
#include "dp/end_tracker.hpp"

namespace wavetile::dp::HWY_NAMESPACE {

/// A CPU thread's tiles for `find_extension_end`.
template <class F>
struct SimdExtensionTiles : SimdTiles<F> {
  static WT_NOINLINE std::int64_t advance_and_track(const AlignmentContext& context,
                                                    const Tile& tile, const ExtensionLevel& level) {
    return SimdTiles<F>::with_substitution(
        context, [&]<Substitution S>() WT_LAMBDA { return track<S>(context, tile, level); });
  }

 private:
  using V = SimdVectors<F>;
  using Cell = typename V::Cell;
  using LaneValues = Cell[V::kLanes];

  template <Substitution S>
  static WT_INLINE std::int64_t track(const AlignmentContext& context, const Tile& tile,
                                      const ExtensionLevel level) {
    const typename V::Tag tag;
    const SimdTile<F, S> cells(context, tile.from, tile.antidiagonal, tile.first_cell,
                               tile.cell_count);
    const int vector_count = (tile.cell_count + V::kLanes - 1) / V::kLanes;
    const auto get_diagonal = [&](int vector, int row, int lane) WT_LAMBDA {
      return (2 * (tile.first_cell + (vector * V::kLanes) + lane)) + row;
    };

    // Only a cost below this one improves on the best end.
    const auto threshold = V::splat(max(0, level.end_bonus - cells.get_offset()));
    EndTracker<V> trackers[kMaxTileCells / V::kLanes][2];
    for (int vector = 0; vector < vector_count; ++vector) {
      for (int row = kEvenRow; row <= kOddRow; ++row) {
        LaneValues last_steps = {};
        LaneValues bonus_steps = {};
        for (int lane = 0; lane < V::kLanes && level.has_edge; ++lane) {
          last_steps[lane] =
              static_cast<Cell>(level.get_last_step(get_diagonal(vector, row, lane)));
          bonus_steps[lane] =
              static_cast<Cell>(level.get_bonus_step(get_diagonal(vector, row, lane)));
        }
        trackers[vector][row] = {threshold, V::splat(0), hn::LoadU(tag, last_steps),
                                 hn::LoadU(tag, bonus_steps)};
      }
    }

    cells.template advance<false>(
        level.get_step_count(), nullptr,
        [&](int pair, const Cell* odd, const Cell* even) WT_LAMBDA {
          for (int vector = 0; vector < vector_count; ++vector) {
            trackers[vector][kOddRow].update(level, (2 * pair) + 1,
                                             hn::LoadU(tag, odd + (vector * V::kLanes)));
            trackers[vector][kEvenRow].update(level, (2 * pair) + 2,
                                              hn::LoadU(tag, even + (vector * V::kLanes)));
          }
        });
    if (level.get_step_count() == kLevelSteps) {
      cells.store(tile.to, tile.written_cells);
    }

    std::int64_t key = INT64_MAX;
    for (int vector = 0; vector < vector_count; ++vector) {
      for (int row = kEvenRow; row <= kOddRow; ++row) {
        const EndTracker<V>& tracker = trackers[vector][row];
        if (hn::AllTrue(tag, hn::Eq(tracker.lowest_cost, threshold))) {
          continue;
        }
        LaneValues costs;
        LaneValues steps;
        hn::StoreU(tracker.lowest_cost, tag, costs);
        hn::StoreU(tracker.best_step, tag, steps);
        for (int lane = 0; lane < V::kLanes; ++lane) {
          const int k = get_diagonal(vector, row, lane);
          if (tile.written_cells.contains(k >> 1)) {
            key = min(key, level.make_key(costs[lane] + cells.get_offset(), steps[lane], k));
          }
        }
      }
    }
    return key;
  }
};

}  // namespace wavetile::dp::HWY_NAMESPACE
