#pragma once

#include <cstdint>

#include "dp/costs.hpp"
#include "tiling/checkpoint_store.hpp"

// The DP advances by antidiagonals d = i + j. Cell c stands for diagonal 2c on even antidiagonals
// and 2c + 1 on odd ones. The checkpoint at an even antidiagonal D has these rows of cells:
//
//   0        H on antidiagonal D
//   1        H on D - 1, plus the flat extension
//   2, 3     the flat piece's I and D on D + 1, less the flat extension
//   4, 5     the same for the steep piece, if the format has it
//
// Each group of 8 cells is stored relative to its minimum, and the minima follow the rows as ints.
//
// Invariant: no stored or computed cost is below the true one, and each is exact on every optimal
// alignment. There is no infinity. True costs differ by at most one gap across a tile, so a cell
// that is absent, or far above the tile's minimum, takes that minimum plus Format::kCap.

namespace wavetile::dp {

/// Antidiagonals in a level.
inline constexpr int kLevelSteps = 64;
/// Cells that go stale at a tile's edge during a level.
inline constexpr int kHaloCells = kLevelSteps / 2;
/// The widest tile on any device.
inline constexpr int kMaxTileCells = 1024;
inline constexpr int kGroupCells = 8;
inline constexpr int kGroupDiagonals = 2 * kGroupCells;

inline constexpr int kEvenRow = 0;
inline constexpr int kOddRow = 1;
inline constexpr int kFlatRow = 2;  ///< Plus kI or kD.
inline constexpr int kSteepRow = 4;

template <class CellType, int Pieces>
struct Format {
  using Cell = CellType;
  static constexpr bool kIs16Bit = sizeof(Cell) == 2;
  static constexpr int kPieces = Pieces;
  static constexpr int kRows = 2 + (2 * Pieces);
  static constexpr int kCap = kIs16Bit ? 24000 : 1 << 24;
  static constexpr int kGroupWords = (kRows * kGroupCells * static_cast<int>(sizeof(Cell)) / 4) + 1;
  /// Set in a recorded cell that no gap reaches at its cost.
  static constexpr int kNoGapFlag = kIs16Bit ? 1 << 15 : 1 << 30;
};

/// Calls `visit` with the format of `costs`, which is not the wide one.
template <class Visit>
decltype(auto) with_16bit_format(const Costs& costs, const Visit& visit) {
  return costs.format == FormatKind::one_piece ? visit(Format<std::uint16_t, 1>{})
                                               : visit(Format<std::uint16_t, 2>{});
}

/// Calls `visit` with the format of `costs`.
template <class Visit>
decltype(auto) with_format(const Costs& costs, const Visit& visit) {
  return costs.format == FormatKind::wide ? visit(Format<std::uint32_t, 2>{})
                                          : with_16bit_format(costs, visit);
}

WT_INLINE DiagonalRange align_to_groups(DiagonalRange range) {
  return range.empty() ? DiagonalRange{}
                       : DiagonalRange{round_down(range.lo, kGroupDiagonals),
                                       round_up(range.hi, kGroupDiagonals)};
}

template <class F>
WT_INLINE constexpr std::int64_t get_checkpoint_word_count(int diagonal_count) {
  return round_up(std::int64_t{diagonal_count / kGroupDiagonals} * F::kGroupWords, 4);
}

/// Addresses the cells of a checkpoint by their index from its first.
template <class L, class F>
class CheckpointView {
 public:
  using Cell = typename F::Cell;

  explicit WT_INLINE CheckpointView(const Checkpoint& checkpoint)
      : words_(const_cast<std::uint32_t*>(L::assume_global(checkpoint.words))),
        first_cell_(checkpoint.range.lo >> 1),
        cell_count_(static_cast<unsigned>(checkpoint.range.width()) >> 1U) {}

  [[nodiscard]] WT_INLINE int get_index(int cell) const { return cell - first_cell_; }
  [[nodiscard]] WT_INLINE bool contains(int index) const {
    return static_cast<unsigned>(index) < cell_count_;
  }
  [[nodiscard]] WT_INLINE Cell* get_cells(int row, int index) const {
    // A checkpoint has under 2^31 words, so under 2^32 cells.
    return reinterpret_cast<Cell*>(words_) +
           ((static_cast<unsigned>(row) * cell_count_) + static_cast<unsigned>(index));
  }
  [[nodiscard]] WT_INLINE int& get_minimum(int index) const {
    return reinterpret_cast<int*>(get_cells(F::kRows, 0))[index >> 3];
  }
  /// kMaxCost for an absent cell.
  [[nodiscard]] WT_INLINE int get_cost(int row, int cell) const {
    const int index = get_index(cell);
    return contains(index) ? get_minimum(index) + static_cast<int>(*get_cells(row, index))
                           : kMaxCost;
  }

 private:
  std::uint32_t* words_;
  int first_cell_;
  unsigned cell_count_;
};

/// Lowers H on each of `diagonals` to `get_cost(k)`, which is at most kMaxCost, and the gaps that
/// open there. If `is_uninitialized`, the checkpoint holds nothing yet. One warp calls it.
template <class L, class F, class GetCost>
WT_INLINE void lower_cells(const Costs& costs, const Checkpoint& checkpoint,
                           DiagonalRange diagonals, bool is_uninitialized,
                           const GetCost& get_cost) {
  const CheckpointView<L, F> view(checkpoint);
  const DiagonalRange range = align_to_groups(diagonals.intersect(checkpoint.range));
  WT_NO_UNROLL
  for (int lo = range.lo + (L::get_thread_index() * kGroupDiagonals); lo < range.hi;
       lo += L::kThreads * kGroupDiagonals) {
    const int first_index = view.get_index(lo >> 1);
    const int old_minimum = is_uninitialized ? kMaxCost : view.get_minimum(first_index);
    int minimum = old_minimum;
    WT_NO_UNROLL
    for (int k = lo; k <= lo + kGroupDiagonals; ++k) {
      minimum = min(minimum, get_cost(k));
    }
    view.get_minimum(first_index) = minimum;
    WT_NO_UNROLL
    for (int cell = 0; cell < kGroupCells; ++cell) {
      const auto lower = [&](int row, int cost) WT_LAMBDA {
        auto& stored = *view.get_cells(row, first_index + cell);
        const int old_cost = old_minimum + (is_uninitialized ? 0 : static_cast<int>(stored));
        stored = static_cast<typename F::Cell>(min(min(cost, old_cost) - minimum, +F::kCap));
      };
      const int k = lo + (2 * cell);
      const int below = get_cost(k);
      const int above = get_cost(k + 2);
      lower(kEvenRow, below);
      lower(kOddRow, get_cost(k + 1) + costs.flat.extend);
      lower(kFlatRow + kI, below + costs.flat.open);
      lower(kFlatRow + kD, above + costs.flat.open);
      if constexpr (F::kPieces == 2) {
        const int opening = costs.steep.open + costs.steep.extend - costs.flat.extend;
        lower(kSteepRow + kI, below + opening);
        lower(kSteepRow + kD, above + opening);
      }
    }
  }
  L::sync();
}

}  // namespace wavetile::dp
