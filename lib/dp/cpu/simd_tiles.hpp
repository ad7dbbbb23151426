#pragma once

#include <hwy/highway.h>

#include <cstdint>
#include <type_traits>

#include "dp/cpu/tile_shape.hpp"
#include "simd/single_thread.hpp"

namespace wavetile::dp::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

/// A type of this instruction set's own, so that the linker keeps its templates apart.
struct SimdThread : SingleThread {};

/// The recurrence's vector type for a CPU. Cells are signed, as SSSE3 has no unsigned minimum.
template <class F>
struct SimdVectors {
  using Cell = std::make_signed_t<typename F::Cell>;
  using Tag = hn::ScalableTag<Cell>;
  using Vec = hn::Vec<Tag>;
  static constexpr int kLanes = hn::MaxLanes(Tag());

  struct SubstitutionCosts {
    WT_INLINE explicit SubstitutionCosts(const Costs& costs)
        : mismatch(splat(costs.mismatch)), ambiguous(splat(costs.ambiguous)) {}

    Vec mismatch;
    Vec ambiguous;
  };

  static WT_INLINE Vec splat(int value) { return hn::Set(Tag(), static_cast<Cell>(value)); }
  static WT_INLINE Vec add(Vec a, Vec b) { return a + b; }
  static WT_INLINE Vec subtract(Vec a, Vec b) { return a - b; }
  static WT_INLINE Vec min(Vec a, Vec b) { return hn::Min(a, b); }
  static WT_INLINE Vec min(Vec a, Vec b, Vec c) { return hn::Min(a, hn::Min(b, c)); }
  static WT_INLINE Vec add_min(Vec a, Vec b, Vec c) { return hn::Min(a + b, c); }
  static WT_INLINE Vec select_if_equal(Vec a, Vec b, Vec if_equal, Vec otherwise) {
    return hn::IfThenElse(hn::Eq(a, b), if_equal, otherwise);
  }
  static WT_INLINE Vec flag_if_less(Vec a, Vec b) {
    return a | hn::IfThenElseZero(hn::Lt(a, b), splat(F::kNoGapFlag));
  }

  template <Substitution S>
  static WT_INLINE Vec add_substitution(const SubstitutionCosts& costs, Vec cells, Vec query,
                                        Vec target) {
    Vec cost = costs.mismatch;
    if constexpr (S == Substitution::limits) {
      cost = hn::ShiftRight<kLimitShift>(hn::Min(query, target));
      if constexpr (!F::kIs16Bit) {
        cost = hn::IfThenElse(
            hn::Eq(cost, splat(kMismatchClass)), costs.mismatch,
            hn::IfThenElseZero(hn::Eq(cost, splat(kAmbiguousClass)), costs.ambiguous));
      }
    }
    return cells + hn::IfThenZeroElse(hn::Eq(query, target), cost);
  }

  static WT_INLINE Vec load_letters(const std::int16_t* letters) {
    if constexpr (F::kIs16Bit) {
      return hn::LoadU(Tag(), letters);
    } else {
      return hn::PromoteTo(Tag(), hn::LoadU(hn::Rebind<std::int16_t, Tag>(), letters));
    }
  }
};

/// A tile as rows in the first-level cache. A step reads one side's gaps a cell to the side, and
/// runs in the direction in which it has read them before it overwrites them. So all stores are
/// aligned, and between levels the D rows lie one cell further on.
template <class F, Substitution S>
class SimdTile {
 public:
  WT_INLINE SimdTile(const AlignmentContext& context, const Checkpoint& from, int antidiagonal,
                     int first_cell, int cell_count)
      : costs_(context.costs),
        query_(reinterpret_cast<std::int16_t*>(context.scratch)),
        target_(reinterpret_cast<std::int16_t*>(context.scratch + kCpuLetterWordCount)),
        rows_(reinterpret_cast<Cell*>(context.scratch + (2 * kCpuLetterWordCount)) + kRowMargin),
        first_cell_(first_cell),
        cell_count_(round_up(cell_count, V::kLanes)),
        bias_(kLevelSteps * context.costs.flat.extend) {
    stage_letters<L, F, S>(context, antidiagonal, first_cell, cell_count_,
                           reinterpret_cast<LetterChunk*>(query_),
                           reinterpret_cast<LetterChunk*>(target_));
    load_cells(CheckpointView<L, F>(from));
  }

  /// What the cells are relative to.
  [[nodiscard]] WT_INLINE int get_offset() const { return base_ - bias_; }

  /// Computes at least `step_count` steps. If `Records`, keeps their cells in `table`.
  template <bool Records, class Observer = NoObserver>
  WT_INLINE void advance(int step_count, typename F::Cell* table,
                         const Observer& observe = {}) const {
    // Local copies, which the stores to the rows cannot change.
    const SimdTile tile = *this;
    const RecurrenceConstants<V> constants(costs_);
    const auto set_margins = [&](int side, int index) WT_LAMBDA {
      for (int piece = 0; piece < F::kPieces; ++piece) {
        tile.get_row(kFlatRow + (2 * piece) + side)[index] =
            static_cast<Cell>(F::kCap + tile.bias_);
      }
    };
    set_margins(kI, -1);
    auto* recorded = reinterpret_cast<Cell*>(table);
    for (int pair = 0; 2 * pair < step_count; ++pair) {
      for (int index = 0; index < tile.cell_count_; index += V::kLanes) {
        tile.compute_vector<Records, kOddRow>(constants, pair, index, recorded);
      }
      set_margins(kD, tile.cell_count_);
      for (int index = tile.cell_count_ - V::kLanes; index >= 0; index -= V::kLanes) {
        tile.compute_vector<Records, kEvenRow>(constants, pair, index, recorded);
      }
      observe(pair, tile.get_row(kOddRow), tile.get_row(kEvenRow));
    }
  }

  /// After a whole level, which has used up the bias.
  WT_INLINE void store(const Checkpoint& to, DiagonalRange written_cells) const {
    const CheckpointView<L, F> view(to);
    const GroupTag tag;
    for (int cell = written_cells.lo; cell < written_cells.hi; cell += kGroupCells) {
      const auto load = [&](int row, int part) WT_LAMBDA {
        return hn::LoadU(tag, get_stored_row(row) + (cell - first_cell_) + part);
      };
      auto minimum = load(0, 0);
      for_each_group_vector([&](int row, int part)
                                WT_LAMBDA { minimum = hn::Min(minimum, load(row, part)); });
      minimum = hn::MinOfLanes(tag, minimum);
      const int index = view.get_index(cell);
      view.get_minimum(index) = min(base_ + hn::GetLane(minimum), kMaxCost);
      for_each_group_vector([&](int row, int part) WT_LAMBDA {
        hn::StoreU(hn::Min(load(row, part) - minimum, hn::Set(tag, F::kCap)), tag,
                   reinterpret_cast<Cell*>(view.get_cells(row, index + part)));
      });
    }
  }

 private:
  using L = SimdThread;
  using V = SimdVectors<F>;
  using Cell = typename V::Cell;
  using GroupTag = hn::CappedTag<Cell, kGroupCells>;

  [[nodiscard]] WT_INLINE Cell* get_row(int row) const { return rows_ + (row * kRowStride); }
  /// The row with its cells at the indices that a checkpoint gives them.
  [[nodiscard]] WT_INLINE Cell* get_stored_row(int row) const {
    return get_row(row) + (row >= kFlatRow && row % 2 == kD ? 1 : 0);
  }

  template <class Visit>
  static WT_INLINE void for_each_group_vector(const Visit& visit) {
    WT_UNROLL
    for (int row = 0; row < F::kRows; ++row) {
      for (int part = 0; part < kGroupCells; part += static_cast<int>(hn::MaxLanes(GroupTag()))) {
        visit(row, part);
      }
    }
  }

  template <bool Records, int Row>
  WT_INLINE void compute_vector(const RecurrenceConstants<V>& constants, int pair, int index,
                                Cell* table) const {
    const typename V::Tag tag;
    typename V::Vec gaps[2 * F::kPieces];
    WT_UNROLL
    for (int gap = 0; gap < 2 * F::kPieces; ++gap) {
      const int shift = Row == kOddRow ? gap % 2 : (gap % 2) - 1;
      gaps[gap] = hn::LoadU(tag, get_row(kFlatRow + gap) + index + shift);
    }
    auto best = hn::LoadU(tag, get_row(Row) + index);
    const auto recorded = compute_cells<V, F, S, Records>(
        constants, V::load_letters(query_ + index + kHaloCells - pair - (Row == kOddRow ? 0 : 1)),
        V::load_letters(target_ + index + pair), best, gaps);
    hn::StoreU(best, tag, get_row(Row) + index);
    WT_UNROLL
    for (int gap = 0; gap < 2 * F::kPieces; ++gap) {
      hn::StoreU(gaps[gap], tag, get_row(kFlatRow + gap) + index);
    }
    if constexpr (Records) {
      hn::StoreU(recorded, tag,
                 table + (((2 * pair) + (Row == kOddRow ? 0 : 1)) * kConeCells) + index);
    }
  }

  /// Loads whole groups, which may overhang the rows into their margins.
  WT_INLINE void load_cells(const CheckpointView<L, F>& view) {
    const GroupTag tag;
    const DiagonalRange cells{round_down(first_cell_, kGroupCells), first_cell_ + cell_count_};
    for (int cell = cells.lo; cell < cells.hi; cell += kGroupCells) {
      const int index = view.get_index(cell);
      base_ = min(base_, view.contains(index) ? view.get_minimum(index) : kMaxCost);
    }
    for (int cell = cells.lo; cell < cells.hi; cell += kGroupCells) {
      const int index = view.get_index(cell);
      const bool is_present = view.contains(index);
      const int minimum_offset =
          min((is_present ? view.get_minimum(index) : kMaxCost) - base_, +F::kCap);
      const auto highest = hn::Set(tag, static_cast<Cell>(F::kCap - minimum_offset));
      const auto addend = hn::Set(tag, static_cast<Cell>(minimum_offset + bias_));
      for_each_group_vector([&](int row, int part) WT_LAMBDA {
        const auto stored =
            is_present ? hn::LoadU(tag, reinterpret_cast<Cell*>(view.get_cells(row, index + part)))
                       : hn::Zero(tag);
        hn::StoreU(hn::Min(stored, highest) + addend, tag,
                   get_stored_row(row) + (cell - first_cell_) + part);
      });
    }
  }

  const Costs& costs_;
  std::int16_t* query_;
  std::int16_t* target_;
  Cell* rows_;
  int first_cell_;
  int cell_count_;
  int bias_;
  int base_ = kMaxCost;  ///< The lowest cost loaded.
};

/// The tiles type of a CPU thread.
template <class F>
struct SimdTiles {
  using Lanes = SimdThread;
  using Format = F;

  static WT_INLINE int get_max_cell_count(const AlignmentContext& /*context*/) {
    return F::kIs16Bit ? kMaxTileCells : kMaxTileCells / 2;
  }

  static WT_NOINLINE void advance(const AlignmentContext& context, const Tile& tile) {
    with_substitution(context, [&]<Substitution S>() WT_LAMBDA {
      const SimdTile<F, S> cells(context, tile.from, tile.antidiagonal, tile.first_cell,
                                 tile.cell_count);
      cells.template advance<false>(kLevelSteps, nullptr);
      cells.store(tile.to, tile.written_cells);
    });
  }

  static WT_NOINLINE int record(const AlignmentContext& context, const Cone& cone) {
    return with_substitution(context, [&]<Substitution S>() WT_LAMBDA {
      const SimdTile<F, S> cells(context, cone.from, cone.antidiagonal, cone.first_cell,
                                 kConeCells);
      cells.template advance<true>(cone.step_count, get_table(context));
      return cells.get_offset();
    });
  }

  static WT_INLINE int get_recorded(const AlignmentContext& context, int step, int index) {
    return static_cast<int>(get_table(context)[((step - 1) * kConeCells) + index]);
  }

 private:
  static WT_INLINE typename F::Cell* get_table(const AlignmentContext& context) {
    return reinterpret_cast<typename F::Cell*>(context.scratch + kCpuTableOffset);
  }

 protected:
  template <class Visit>
  static WT_INLINE auto with_substitution(const AlignmentContext& context, const Visit& visit) {
    if constexpr (F::kIs16Bit) {
      if (!uses_limits<F>(context)) {
        return visit.template operator()<Substitution::equality>();
      }
    }
    return visit.template operator()<Substitution::limits>();
  }
};

}  // namespace wavetile::dp::HWY_NAMESPACE
