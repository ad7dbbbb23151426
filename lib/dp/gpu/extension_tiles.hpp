#pragma once

#include <cstdint>

#include "dp/end_tracker.hpp"
#include "dp/gpu/warp_tiles.hpp"

namespace wavetile::dp {

/// A warp's tiles for `find_extension_end`. Tracking doubles a tile's registers, so they are at
/// most half as wide as WarpTiles.
template <class W, class F>
struct WarpExtensionTiles {
  using Lanes = WarpThreads<W>;
  using Format = F;

  static WT_INLINE int get_max_cell_count(const AlignmentContext& /*context*/) {
    return kUnit * kMaxRegisters;
  }

  static WT_INLINE std::int64_t advance_and_track(const AlignmentContext& context, const Tile& tile,
                                                  const ExtensionLevel& level) {
    if constexpr (F::kIs16Bit) {
      if (!uses_limits<F>(context)) {
        return select_width<Substitution::equality>(context, tile, level);
      }
    }
    return select_width<Substitution::limits>(context, tile, level);
  }

 private:
  using V = Vectors<W, F>;
  using Vec = typename V::Vec;

  static constexpr int kUnit = 2 * kWarpSize;
  static constexpr int kMaxRegisters = F::kIs16Bit ? 4 : 2;

  template <Substitution S>
  static WT_INLINE std::int64_t select_width(const AlignmentContext& context, const Tile& tile,
                                             const ExtensionLevel& level) {
    return tile.cell_count > kUnit ? track_noinline<S, kMaxRegisters>(context, tile, level)
                                   : track_noinline<S, 1>(context, tile, level);
  }

  template <Substitution S, int R>
  // NOLINTNEXTLINE(performance-unnecessary-value-param): by value they stay in registers.
  static WT_NOINLINE std::int64_t track_noinline(AlignmentContext context, Tile tile,
                                                 ExtensionLevel level) {
    using Cells = WarpTile<W, F, S, R>;
    Cells cells(context, tile.from, tile.antidiagonal, tile.first_cell);
    const auto get_diagonal = [&](int row, int r, int half) WT_LAMBDA {
      return (2 * (tile.first_cell + Cells::get_index(half) + r)) + row;
    };
    const auto pack = [](int low, int high) WT_LAMBDA {
      return V::pack(static_cast<std::uint32_t>(low), static_cast<std::uint32_t>(high));
    };

    EndTracker<V> trackers[2][R];
    WT_DEVICE_UNROLL
    for (int i = 0; i < 2 * R; ++i) {
      const int low = get_diagonal(i / R, i % R, 0);
      const int high = get_diagonal(i / R, i % R, 1);
      trackers[i / R][i % R] = {V::splat(F::kCap), V::splat(0),
                                pack(level.get_last_step(low), level.get_last_step(high)),
                                pack(level.get_bonus_step(low), level.get_bonus_step(high))};
    }

    cells.template advance<false>(level.get_step_count(), nullptr,
                                  [&](int pair, const Vec(&odd)[R], const Vec(&even)[R]) WT_LAMBDA {
                                    WT_DEVICE_UNROLL
                                    for (int r = 0; r < R; ++r) {
                                      trackers[kOddRow][r].update(level, (2 * pair) + 1, odd[r]);
                                      trackers[kEvenRow][r].update(level, (2 * pair) + 2, even[r]);
                                    }
                                  });
    if (level.get_step_count() == kLevelSteps) {
      cells.store(tile.to, tile.written_cells);
    }

    std::int64_t key = INT64_MAX;
    WT_DEVICE_UNROLL
    for (int i = 0; i < 4 * R; ++i) {
      const int half = i % 2;
      const EndTracker<V>& tracker = trackers[i / 2 / R][i / 2 % R];
      const int k = get_diagonal(i / 2 / R, i / 2 % R, half);
      const std::int64_t candidate =
          level.make_key(V::get_half(tracker.lowest_cost, half) + cells.get_offset(),
                         V::get_half(tracker.best_step, half), k);
      key = tile.written_cells.contains(k >> 1) ? min(key, candidate) : key;
    }
    return key;
  }
};

}  // namespace wavetile::dp
