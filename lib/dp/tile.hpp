#pragma once

#include "dp/recurrence.hpp"
#include "tiling/problem.hpp"

// A tiles type advances a window of cells through one level, on one device and for one format:
//   Lanes, Format
//   get_max_cell_count(context)
//   advance(context, tile)
//   record(context, cone)               keeps every cell, and returns what they are relative to
//   get_recorded(context, step, index)

namespace wavetile::dp {

/// What one warp, or one CPU thread, needs to work on one pair.
struct AlignmentContext {
  Costs costs;
  Problem problem;
  int* scratch;

  [[nodiscard]] WT_INLINE bool needs_limits() const {
    return dp::needs_limits(costs, problem.pair, problem.sequences.planes);
  }
};

/// Whether the tiles of format F use Substitution::limits. 32-bit tiles have no other form.
template <class F>
WT_INLINE bool uses_limits(const AlignmentContext& context) {
  return !F::kIs16Bit || context.needs_limits();
}

/// Cells beyond the tile's edges count as absent throughout the level.
struct Tile {
  Checkpoint from;
  Checkpoint to;
  int antidiagonal;  ///< Of `from`.
  int first_cell;    ///< A multiple of kGroupCells.
  int cell_count;
  DiagonalRange written_cells;  ///< Those that do not go stale.
};

/// The default observer of a tile, which gets its odd and even cells after each pair of steps.
struct NoObserver {
  template <class Row>
  WT_INLINE void operator()(int /*pair*/, const Row& /*odd*/, const Row& /*even*/) const {}
};

/// All that one cell of a level depends on lies in this many cells.
inline constexpr int kConeCells = kLevelSteps;

struct Cone {
  Checkpoint from;
  int antidiagonal;
  int first_cell;
  int step_count;  ///< The tiles round it up to even.
};

/// Divides the level from `from` to `to` into overlapping tiles of at most `tile_cells`, and calls
/// `visit` with those of the warp of `rank`.
template <class Visit>
WT_INLINE void for_each_tile(int tile_cells, const Checkpoint& from, const Checkpoint& to,
                             int antidiagonal, int rank, int warp_count, const Visit& visit) {
  const int pitch = tile_cells - (2 * kHaloCells);
  const DiagonalRange cells{to.range.lo >> 1, to.range.hi >> 1};
  WT_NO_UNROLL
  for (int first = cells.lo + (rank * pitch);
       first + (first > cells.lo ? 2 * kHaloCells : 0) < cells.hi; first += warp_count * pitch) {
    const bool is_last = first + tile_cells >= cells.hi;
    visit(Tile{from,
               to,
               antidiagonal,
               first,
               min(tile_cells, cells.hi - first),
               {first > cells.lo ? first + kHaloCells : first,
                is_last ? cells.hi : first + tile_cells - kHaloCells}});
  }
}

/// Computes the share of the warp of `rank` of the level from `from` to `to`.
template <class Tiles>
WT_INLINE void advance_tiles(const AlignmentContext& context, const Checkpoint& from,
                             const Checkpoint& to, int antidiagonal, int rank, int warp_count) {
  for_each_tile(Tiles::get_max_cell_count(context), from, to, antidiagonal, rank, warp_count,
                [&](const Tile& tile) WT_LAMBDA { Tiles::advance(context, tile); });
}

}  // namespace wavetile::dp
