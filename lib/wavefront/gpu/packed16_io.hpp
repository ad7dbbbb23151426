#pragma once

#include <cstdint>

#include "wavefront/gpu/lane_cells.hpp"
#include "wavefront/gpu/packed16_lanes.hpp"

// Conversion between a WavefrontSet and Packed16Lanes. A lane has N diagonals from k in the tile's
// lower half, and the corresponding N in its upper half, so that the lanes of one load read nearby
// bases.

namespace wavetile::wavefront {

/// Bounds on the offsets of non-null cells.
struct OffsetSpan {
  int min_offset;
  int max_query_offset;
};

/// A lane outside the wavefronts' range reads these in every row.
alignas(16) WT_CONSTANT std::uint16_t kNulls16[] = {0xffff, 0xffff, 0xffff, 0xffff};
alignas(16) WT_CONSTANT int kNulls32[] = {INT32_MIN, INT32_MIN, INT32_MIN, INT32_MIN};

/// Reads this lane's cells of a WavefrontSet, one row at a time.
template <class W, int N, class Cell>
class Packed16Reader {
 public:
  using L = Packed16Lanes<W>;

  WT_INLINE Packed16Reader(const WavefrontSet& wavefronts, int k)
      : k_(k), low_(wavefronts, k), high_(wavefronts, k + L::get_high_half_distance(N)) {}

  /// Over the whole warp's cells in `rows` rows. If all are null, `min_offset` exceeds any offset.
  [[nodiscard]] WT_INLINE OffsetSpan get_span(int rows) const {
    // As unsigned a stored null is the highest value; in 16 bits, adding 1 makes it the lowest.
    std::uint32_t min_offset = UINT32_MAX;
    std::uint32_t max_offset = 0;
    int max_low = 0;
    int max_high = 0;
    WT_UNROLL_SOME
    for (int row = 0; row < rows; ++row) {
      const Stored low = low_.load_row(row);
      const Stored high = high_.load_row(row);
      WT_UNROLL
      for (int c = 0; c < N; ++c) {
        if constexpr (kIs16Bit) {
          const std::uint32_t cells = Stored::interleave(low, high, c);
          min_offset = L::min_unsigned(min_offset, cells);
          max_offset = W::max_unsigned_halves(max_offset, L::add(cells, L::splat(1)));
        } else {
          min_offset = Single::min_unsigned(min_offset,
                                            Single::min_unsigned(low.get_raw(c), high.get_raw(c)));
          max_low = Single::max(max_low, low.get_raw(c));
          max_high = Single::max(max_high, high.get_raw(c));
        }
      }
    }
    if constexpr (kIs16Bit) {
      min_offset = min(L::get_low(min_offset), L::get_high(min_offset));
      max_low = L::get_low(max_offset);
      max_high = L::get_high(max_offset);
    }
    return {W::reduce_min(Single::min_unsigned(min_offset, INT32_MAX)),
            W::reduce_max(
                Single::max(max_low, max_high - (kBitsPerBase * L::get_high_half_distance(N))) -
                (kBitsPerBase * k_))};
  }

  /// Makes the cells relative to a base of at most `offset`, and returns it. The base is aligned to
  /// a word of the sequence table, and a stored null minus the base is still null.
  WT_INLINE int set_base(int offset) {
    return base_ = round_down(kIs16Bit ? min(offset, L::kNull - 1) : offset, 32);
  }

  /// If not `enabled`, the row may be past the last, and the result is unspecified.
  WT_INLINE Cells<L, N> read_next(bool enabled = true) {
    const Stored low = low_.load_row(enabled ? row_ : 0);
    const Stored high = high_.load_row(enabled ? row_ : 0);
    ++row_;
    return generate_cells<L, N>([&](int c) WT_LAMBDA {
      if constexpr (kIs16Bit) {
        return L::min_unsigned(L::add(Stored::interleave(low, high, c), L::splat(0xffff & -base_)),
                               L::splat(L::kNull));
      } else {
        const auto to_relative = [&](unsigned cell) WT_LAMBDA {
          return static_cast<int>(min<unsigned>(cell - base_, L::kNull));
        };
        return L::pack(to_relative(low.get_raw(c)), to_relative(high.get_raw(c)));
      }
    });
  }

 private:
  using Single = WarpLanes<W>;
  using Stored = StoredCells<W, N, Cell>;
  static constexpr bool kIs16Bit = sizeof(Cell) == 2;

  struct Half {
    const void* first = kIs16Bit ? static_cast<const void*>(kNulls16) : kNulls32;
    unsigned width = 0;

    WT_INLINE Half(const WavefrontSet& wavefronts, int k) {
      if (wavefronts.range.contains(k)) {
        first = wavefronts.get_cell<Cell>(0, k);
        width = wavefronts.range.width();
      }
      first = W::launder_pointer(first);
    }
    [[nodiscard]] WT_INLINE Stored load_row(unsigned row) const {
      return Stored::fetch(static_cast<const Cell*>(first) + (std::uint64_t{row} * width));
    }
  };

  int k_;
  Half low_;
  Half high_;
  int row_ = 0;
  int base_ = 0;
};

/// Writes this lane's cells on the diagonals `part` of a WavefrontSet, one row at a time.
template <class W, int N, class Cell>
class Packed16Writer {
 public:
  using L = Packed16Lanes<W>;

  WT_INLINE Packed16Writer(const WavefrontSet& wavefronts, DiagonalRange part, int k, int base)
      : address_(wavefronts.get_cell<Cell>(0, k)),
        width_(wavefronts.range.width()),
        is_low_enabled_(part.contains(k)),
        is_high_enabled_(part.contains(k + L::get_high_half_distance(N))),
        base_(base) {}

  WT_INLINE void write_next(const Cells<L, N>& cells) {
    Stored low;
    Stored high;
    if constexpr (sizeof(Cell) == 2) {
      constexpr int kSignsOfHalves = 0xbb99;
      const auto stored = generate_cells<L, N>([&](int c) WT_LAMBDA {
        return L::add(cells.at[c], L::splat(base_)) | W::permute(cells.at[c], 0, kSignsOfHalves);
      });
      Stored::deinterleave(stored.at, low, high);
    } else {
      const auto to_absolute = [&](int cell) WT_LAMBDA {
        return cell >= L::kNull ? get_stored_null<Cell>() : cell + base_;
      };
      low = Stored::generate([&](int c) WT_LAMBDA { return to_absolute(L::get_low(cells.at[c])); });
      high =
          Stored::generate([&](int c) WT_LAMBDA { return to_absolute(L::get_high(cells.at[c])); });
    }
    low.template store<true>(address_, is_low_enabled_);
    high.template store<true>(address_ + L::get_high_half_distance(N), is_high_enabled_);
    address_ += width_;
  }

 private:
  using Stored = StoredCells<W, N, Cell>;

  Cell* address_;
  int width_;
  bool is_low_enabled_;
  bool is_high_enabled_;
  int base_;
};

}  // namespace wavetile::wavefront
