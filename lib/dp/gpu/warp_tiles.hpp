#pragma once

#include <cstdint>

#include "dp/gpu/register_tile.hpp"
#include "dp/gpu/tile_shape.hpp"
#include "simd/warp_threads.hpp"

namespace wavetile::dp {

/// Stages the query's letters in the scratch, and the target's after them.
template <class W, class F, Substitution S>
// NOLINTNEXTLINE(performance-unnecessary-value-param): by value they stay in registers.
WT_NOINLINE void stage_letters_noinline(AlignmentContext context, int antidiagonal, int first_cell,
                                        int cell_count) {
  auto* query = reinterpret_cast<LetterChunk*>(W::assume_shared(context.scratch));
  stage_letters<WarpThreads<W>, F, S>(
      context, antidiagonal, first_cell, cell_count, query,
      query + (get_staged_letter_count(cell_count) / kChunkLetters));
}

/// A tile of 64 R cells in one warp, with the code that moves it from and to checkpoints.
template <class W, class F, Substitution S, int R>
class WarpTile {
 public:
  static constexpr int kCellCount = 2 * kWarpSize * R;

  /// Loads the cells from `first_cell` on, which is a multiple of kGroupCells unless R is 1.
  WT_INLINE WarpTile(const AlignmentContext& context, const Checkpoint& from, int antidiagonal,
                     int first_cell)
      : constants_(context.costs),
        first_cell_(first_cell),
        bias_(kLevelSteps * context.costs.flat.extend) {
    const Geometry& pair = context.problem.pair;
    if (S == Substitution::equality && context.problem.sequences.planes == 1 &&
        antidiagonal + kLevelSteps <= pair.n + pair.m) [[likely]] {
      load_packed_letters(context.problem.sequences, antidiagonal >> 1);
    } else {
      load_staged_letters(context, antidiagonal);
    }
    load_cells(CheckpointView<L, F>(from));
  }

  /// Of this lane's first cell in one half of the tile.
  static WT_INLINE int get_index(int half) { return ((half * kWarpSize) + W::get_lane()) * R; }

  /// What the cells are relative to.
  [[nodiscard]] WT_INLINE int get_offset() const { return base_ - bias_; }

  /// Computes at least `step_count` steps. If `Records`, keeps their cells in `table`.
  template <bool Records, class Observer = NoObserver>
  WT_INLINE void advance(int step_count, typename Vectors<W, F>::Vec* table,
                         const Observer& observe = {}) {
    const Vec absent = V::splat(F::kCap + bias_);
    // Unrolled by R, no letter would move between registers. But the warps of a multiprocessor are
    // in different tiles, which then overflow the instruction cache and take 1.4 times as long.
    WT_NO_UNROLL
    for (int pair = 0; 2 * pair < step_count; ++pair) {
      registers_.template advance_two_steps<Records>(
          constants_, absent, static_cast<std::uint32_t>(W::shuffle(entering_query_, pair)),
          static_cast<std::uint32_t>(W::shuffle(entering_target_, pair)),
          [&](int step, const Vec(&cells)[R]) {
            table[(((2 * pair) + step) * kConeStride) + W::get_lane()] = cells[0];
          });
      observe(pair, registers_.rows[kOddRow], registers_.rows[kEvenRow]);
    }
  }

  /// After a whole level, which has used up the bias.
  WT_INLINE void store(const Checkpoint& to, DiagonalRange written_cells) const {
    const CheckpointView<L, F> view(to);
    Vec minimum = registers_.rows[0][0];
    WT_DEVICE_UNROLL
    for (int row = 0; row < F::kRows; row += 2) {
      WT_DEVICE_UNROLL
      for (int r = 0; r < R; ++r) {
        minimum = V::min(minimum, registers_.rows[row][r], registers_.rows[row + 1][r]);
      }
    }
    WT_UNROLL
    for (int distance = 1; distance * R < kGroupCells; distance *= 2) {
      minimum = V::min(minimum, V::shuffle(minimum, W::get_lane() ^ distance));
    }
    const Vec addend = V::negate(minimum);
    Vec relative[F::kRows][R];
    WT_DEVICE_UNROLL
    for (int row = 0; row < F::kRows; ++row) {
      WT_DEVICE_UNROLL
      for (int r = 0; r < R; ++r) {
        relative[row][r] = V::add_min_wrapping(registers_.rows[row][r], addend, V::splat(F::kCap));
      }
    }
    WT_DEVICE_UNROLL
    for (int half = 0; half < 2; ++half) {
      const int cell = first_cell_ + get_index(half);
      if (!written_cells.contains(cell)) {
        continue;
      }
      const int index = view.get_index(cell);
      if (index % kGroupCells == 0) {
        view.get_minimum(index) = min(base_ + V::get_half(minimum, half), kMaxCost);
      }
      WT_DEVICE_UNROLL
      for (int row = 0; row < F::kRows; ++row) {
        *reinterpret_cast<Run<Cell>*>(view.get_cells(row, index)) = unpack(relative[row], half);
      }
    }
  }

 private:
  using L = WarpThreads<W>;
  using V = Vectors<W, F>;
  using Vec = typename V::Vec;
  using Cell = typename F::Cell;

  static constexpr int kLetterCount = get_staged_letter_count(kCellCount);

  /// R neighbouring values, which move as one vector. They are held in whole words where they fill
  /// any, as the compiler would give each half a register.
  template <class T>
  struct alignas(R * sizeof(T)) Run {
    static constexpr bool kIsPacked = sizeof(T) == 2 && R > 1;
    std::conditional_t<kIsPacked, std::uint32_t, T> values[kIsPacked ? R / 2 : R];
  };

  template <class T>
  static WT_INLINE Run<T> load(const T* values) {
    return *reinterpret_cast<const Run<T>*>(values);
  }

  template <class T>
  static WT_INLINE void pack(const Run<T>& low, const Run<T>& high, Vec (&cells)[R]) {
    WT_DEVICE_UNROLL
    for (int r = 0; r < R; ++r) {
      if constexpr (!Run<T>::kIsPacked) {
        cells[r] = V::pack(low.values[r], high.values[r]);
      } else {
        cells[r] = V::from_halves(W::permute(low.values[r / 2], high.values[r / 2],
                                             r % 2 == 0 ? kLowHalves : kHighHalves));
      }
    }
  }

  static WT_INLINE Run<Cell> unpack(const Vec (&cells)[R], int half) {
    Run<Cell> run;
    WT_DEVICE_UNROLL
    for (int r = 0; r < R; r += Run<Cell>::kIsPacked ? 2 : 1) {
      if constexpr (Run<Cell>::kIsPacked) {
        run.values[r / 2] =
            W::permute(cells[r], cells[r + 1], half == 0 ? kLowHalves : kHighHalves);
      } else {
        run.values[r] = static_cast<Cell>(V::get_half(cells[r], half));
      }
    }
    return run;
  }

  /// For ACGT before the last level. Positions outside a sequence then get arbitrary letters, which
  /// is sound: their cells either cost more than a start, or follow the last cell of a diagonal.
  WT_INLINE void load_packed_letters(const Sequences& sequences, int half) {
    const int lane = W::get_lane();
    // The query's letters descend from this position.
    const int query = half - first_cell_ - 1;
    const int target = half + first_cell_;
    const auto load_halves = [](const std::uint32_t* plane, int low, int high) WT_LAMBDA {
      return W::permute(load_bases<L>(plane, low), load_bases<L>(plane, high), kLowHalves);
    };
    const std::uint32_t query_bases = load_halves(sequences.query, query - get_index(0) - (R - 1),
                                                  query - get_index(1) - (R - 1));
    const std::uint32_t target_bases =
        load_halves(sequences.target, target + get_index(0), target + get_index(1));
    entering_query_ = static_cast<int>(load_base<L>(sequences.query, query + 1 + lane));
    entering_target_ = static_cast<int>(load_base<L>(sequences.target, target + kCellCount + lane));
    WT_DEVICE_UNROLL
    for (int r = 0; r < R; ++r) {
      registers_.query[r] =
          V::from_halves((query_bases >> (kBitsPerBase * (R - 1 - r))) & 0x30003U);
      registers_.target[r] = V::from_halves((target_bases >> (kBitsPerBase * r)) & 0x30003U);
    }
  }

  WT_INLINE void load_staged_letters(const AlignmentContext& context, int antidiagonal) {
    stage_letters_noinline<W, F, S>(context, antidiagonal, first_cell_, kCellCount);
    const auto* query = reinterpret_cast<const std::uint16_t*>(W::assume_shared(context.scratch));
    const std::uint16_t* target = query + kLetterCount;
    pack(load(query + kHaloCells + get_index(0)), load(query + kHaloCells + get_index(1)),
         registers_.query);
    pack(load(target + get_index(0)), load(target + get_index(1)), registers_.target);
    entering_query_ = query[kHaloCells - 1 - W::get_lane()];
    entering_target_ = target[kCellCount + W::get_lane()];
  }

  WT_INLINE void load_cells(const CheckpointView<L, F>& view) {
    int minima[2] = {kMaxCost, kMaxCost};
    Run<Cell> runs[2][F::kRows] = {};
    WT_DEVICE_UNROLL
    for (int half = 0; half < 2; ++half) {
      const int index = view.get_index(first_cell_ + get_index(half));
      if (view.contains(index)) {
        minima[half] = view.get_minimum(index);
        WT_DEVICE_UNROLL
        for (int row = 0; row < F::kRows; ++row) {
          runs[half][row] = load(view.get_cells(row, index));
        }
      }
    }
    base_ = W::reduce_min(min(minima[0], minima[1]));
    const Vec minimum_offset =
        V::pack(static_cast<std::uint32_t>(min(minima[0] - base_, +F::kCap)),
                static_cast<std::uint32_t>(min(minima[1] - base_, +F::kCap)));
    const Vec highest = V::splat(F::kCap + bias_);
    const Vec addend = V::add(minimum_offset, V::splat(bias_));
    WT_DEVICE_UNROLL
    for (int row = 0; row < F::kRows; ++row) {
      pack(runs[0][row], runs[1][row], registers_.rows[row]);
      WT_DEVICE_UNROLL
      for (int r = 0; r < R; ++r) {
        registers_.rows[row][r] = V::add_min_wrapping(registers_.rows[row][r], addend, highest);
      }
    }
  }

  RecurrenceConstants<V> constants_;
  RegisterTile<W, F, S, kWarpSize, R> registers_;
  // Lane p has the letters that enter the tile in step pair p.
  int entering_query_ = 0;
  int entering_target_ = 0;
  int first_cell_;
  int bias_;
  int base_ = 0;  ///< The lowest cost loaded.
};

/// The tiles type of a warp. Each form of tile is a function of its own, so that it has the
/// registers to itself.
template <class W, class F>
struct WarpTiles {
  using Lanes = WarpThreads<W>;
  using Format = F;

  static WT_INLINE int get_max_cell_count(const AlignmentContext& context) {
    return uses_limits<F>(context) ? kWarpTileCells / 2 : kWarpTileCells;
  }

  static WT_INLINE void advance(const AlignmentContext& context, const Tile& tile) {
    constexpr int kUnit = 2 * kWarpSize;
    if (uses_limits<F>(context)) {
      tile.cell_count > kUnit ? advance_noinline<Substitution::limits, 4>(context, tile)
                              : advance_noinline<Substitution::limits, 1>(context, tile);
    } else if constexpr (F::kIs16Bit) {
      if (tile.cell_count > 4 * kUnit) {
        advance_noinline<Substitution::equality, 8>(context, tile);
      } else if (tile.cell_count > 2 * kUnit) {
        advance_noinline<Substitution::equality, 4>(context, tile);
      } else if (tile.cell_count > kUnit) {
        advance_noinline<Substitution::equality, 2>(context, tile);
      } else {
        advance_noinline<Substitution::equality, 1>(context, tile);
      }
    }
  }

  static WT_INLINE int record(const AlignmentContext& context, const Cone& cone) {
    if constexpr (F::kIs16Bit) {
      if (!uses_limits<F>(context)) {
        return record_noinline<Substitution::equality>(context, cone);
      }
    }
    return record_noinline<Substitution::limits>(context, cone);
  }

  static WT_INLINE int get_recorded(const AlignmentContext& context, int step, int index) {
    const auto* cells = reinterpret_cast<const typename F::Cell*>(get_table(context));
    const int vector = ((step - 1) * kConeStride) + (index & (kWarpSize - 1));
    return static_cast<int>(cells[(2 * vector) + (index >> 5)]);
  }

 private:
  using Vec = typename Vectors<W, F>::Vec;

  static WT_INLINE Vec* get_table(const AlignmentContext& context) {
    return reinterpret_cast<Vec*>(W::assume_shared(context.scratch) + kConeLetterWordCount);
  }

  template <Substitution S, int R>
  // NOLINTNEXTLINE(performance-unnecessary-value-param): by value they stay in registers.
  static WT_NOINLINE void advance_noinline(AlignmentContext context, Tile tile) {
    WarpTile<W, F, S, R> cells(context, tile.from, tile.antidiagonal, tile.first_cell);
    cells.template advance<false>(kLevelSteps, nullptr);
    cells.store(tile.to, tile.written_cells);
  }

  template <Substitution S>
  // NOLINTNEXTLINE(performance-unnecessary-value-param): by value they stay in registers.
  static WT_NOINLINE int record_noinline(AlignmentContext context, Cone cone) {
    WarpTile<W, F, S, 1> cells(context, cone.from, cone.antidiagonal, cone.first_cell);
    W::sync_warp();  // The previous table has been read.
    cells.template advance<true>(cone.step_count, get_table(context));
    W::sync_warp();
    return cells.get_offset();
  }
};

}  // namespace wavetile::dp
