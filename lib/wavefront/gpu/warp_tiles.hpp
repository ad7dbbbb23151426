#pragma once

#include <type_traits>

#include "wavefront/fast_path.hpp"
#include "wavefront/gpu/packed16_tile.hpp"

namespace wavetile::wavefront {

/// Packed registers per lane and row in a full-width tile.
inline constexpr int kPacked16PerLane = kTileWidth / kWarpSize / 2;

/// For `run_fast_path_levels`: full-width tiles on Packed16Lanes.
template <class W, class Source>
struct WarpFastPathTiles : TileTraits {
  using Lanes = WarpLanes<W>;
  using PenaltySource = Source;
  static constexpr bool kWideWavefronts = true;

  static WT_INLINE int fit_width(int /*width*/) { return kTileWidth; }
  static WT_INLINE AlignmentEnd advance(const WavefrontPenalties& penalties, const Problem& problem,
                                        const Tile& tile, int* scratch) {
    return advance_packed16<W, PenaltySource, kPacked16PerLane, true>(penalties, problem, tile,
                                                                      scratch)
               ? AlignmentEnd{}
               : make_fallback_marker();
  }
};

/// One warp's tiles. Their history is in registers under fixed penalties, and otherwise in a ring.
///
/// Most tiles have no start cells, no end, and a small span of offsets. They run on Packed16Lanes
/// or, at 32 diagonals, in a specialized loop. If those assumptions fail, nothing is written and
/// the general loop repeats the tile.
template <class W, class Source>
struct WarpTiles : TileTraits {
  using Lanes = WarpLanes<W>;
  using PenaltySource = Source;
  using FastPathTiles =
      std::conditional_t<kSharedScratch<Source>, WarpFastPathTiles<W, Source>, void>;
  static constexpr ScratchShape kShape = kShapeOf<PenaltySource>;
  static constexpr bool kNoinlineLevels = true;
  static constexpr bool kWideWavefronts = true;

  static WT_INLINE int fit_width(int width) { return fit_tile_width(width); }

  static WT_INLINE AlignmentEnd advance(const WavefrontPenalties& penalties, const Problem& problem,
                                        const Tile& tile, int* scratch) {
    switch (tile.window.width() / kWarpSize) {
      case 1:
        return advance_width<1>(penalties, problem, tile, scratch);
      case 2:
        return advance_width<2>(penalties, problem, tile, scratch);
      case 4:
        return advance_width<4>(penalties, problem, tile, scratch);
      default:
        return advance_width<8>(penalties, problem, tile, scratch);
    }
  }

 private:
  using L = Lanes;

  /// A ring holds a full-width tile only in 16-bit cells.
  struct HalfTiles : TileTraits {
    using Lanes = WarpLanes<W, true>;
    static_assert(Lanes::kTileWidth == kTileWidth / 2);

    static WT_INLINE int fit_width(int /*width*/) { return Lanes::kTileWidth; }
    static WT_INLINE AlignmentEnd advance(const WavefrontPenalties& penalties,
                                          const Problem& problem, const Tile& tile, int* scratch) {
      return advance_general<Lanes::kTileWidth / kWarpSize>(penalties, problem, tile, scratch);
    }
  };

  template <int N>
  static WT_INLINE AlignmentEnd advance_width(const WavefrontPenalties& penalties,
                                              const Problem& problem, const Tile& tile,
                                              int* scratch) {
    if (tile.first_score > get_last_start_score(penalties, problem.pair)) {
      if constexpr (N > 1) {
        constexpr bool kIsFullWidth = N / 2 == kPacked16PerLane;
        constexpr bool kStages = kSharedScratch<PenaltySource> && kIsFullWidth;
        if (problem.sequences.planes == 1
                ? advance_packed16<W, PenaltySource, N / 2, kStages>(
                      penalties, assume_acgt(problem), tile, scratch)
                : kIsFullWidth && advance_packed16_noinline(penalties, problem, tile, scratch)) {
          return {};
        }
      } else if constexpr (PenaltySource::kFixed) {
        if (problem.sequences.planes == 1 && advance_narrowest(assume_acgt(problem), tile)) {
          return {};
        }
      }
    }
    if constexpr (!PenaltySource::kFixed && N * kWarpSize == kTileWidth) {
      return advance_tiles<HalfTiles>(penalties, problem, tile, 0, 1, scratch);
    } else {
      return advance_general<N>(penalties, problem, tile, scratch);
    }
  }

  // NOLINTNEXTLINE(performance-unnecessary-value-param)
  static WT_NOINLINE bool advance_packed16_noinline(WavefrontPenalties runtime_penalties,
                                                    Problem problem, Tile tile, int* scratch) {
    return advance_packed16<W, PenaltySource, kPacked16PerLane, false>(
        PenaltySource::get_penalties(runtime_penalties), problem, tile, scratch);
  }

  /// The probe's usual tile. Only for ACGT.
  static WT_INLINE bool advance_narrowest(const Problem& problem, const Tile& tile) {
    constexpr WavefrontPenalties kPenalties = PenaltySource::get_penalties();
    Window<1> window(kPenalties, problem, tile, nullptr);
    WT_NO_UNROLL
    for (int step = tile.score_count; step > 0; --step) {
      compute_next_wavefront(kPenalties, problem, window.diagonals, NoStartCells{}, window.history);
    }
    if (tile.may_terminate() && reaches_limit(kPenalties, window.history, window.diagonals.last)) {
      return false;
    }
    window.save(problem, tile);
    return true;
  }

  template <int N>
  // NOLINTNEXTLINE(performance-unnecessary-value-param)
  static WT_NOINLINE AlignmentEnd advance_general(WavefrontPenalties runtime_penalties,
                                                  Problem problem, Tile tile, int* scratch) {
    const WavefrontPenalties penalties = PenaltySource::get_penalties(runtime_penalties);
    Window<N> window(penalties, problem, tile, scratch);
    const bool may_terminate = tile.may_terminate();
    AlignmentEnd best;
    WT_NO_UNROLL
    for (int score = tile.first_score; score < tile.first_score + tile.score_count; ++score) {
      const auto cells =
          compute_next_wavefront(penalties, problem, window.diagonals, score, window.history);
      if (may_terminate) {
        update_best_end(penalties, problem.pair, window.diagonals, cells, score, best);
      }
    }
    window.save(problem, tile);
    return best;
  }

  template <int N>
  struct Window {
    int k;  ///< This lane's first diagonal.
    Diagonals<L, N> diagonals;
    History<L, PenaltySource, N> history;

    WT_INLINE Window(const WavefrontPenalties& penalties, const Problem& problem, const Tile& tile,
                     int* scratch)
        : k(tile.window.lo + (L::get_thread_index() * N)),
          diagonals(make_diagonals<L, N>(problem.pair, k, 1)),
          history(penalties, scratch) {
      with_cell_type(problem.pair, [&]<class Cell>(Cell) WT_LAMBDA {
        LaneRows<L, N, Cell> rows(tile.from, tile.from.range, k);
        history.load(rows);
      });
      L::sync();  // The probe overwrites the wavefronts that it has just read.
    }

    WT_INLINE void save(const Problem& problem, const Tile& tile) const {
      with_cell_type(problem.pair, [&]<class Cell>(Cell) WT_LAMBDA {
        LaneRows<L, N, Cell> rows(tile.to, tile.exact, k);
        history.save(rows);
      });
    }
  };
};

}  // namespace wavetile::wavefront
