#pragma once

#include <cstdint>
#include <type_traits>

#include "wavefront/gpu/warp_lanes.hpp"

// In a tile each lane has N consecutive diagonals. A shift by one diagonal then costs one shuffle,
// and a lane loads and stores its cells as one vector.

namespace wavetile::wavefront {

/// The narrowest tile that holds `width` diagonals.
WT_INLINE int fit_tile_width(int width) {
  return width <= 32 ? 32 : width <= 64 ? 64 : width <= 128 ? 128 : 256;
}

/// Shifts `cells` by one diagonal in the direction of `gap_type`.
template <class L, int N>
WT_INLINE Cells<L, N> shift_cells(const typename L::AdjacentLanes& adjacent_lanes,
                                  const Cells<L, N>& cells, int gap_type) {
  const int first = gap_type == kI ? 0 : N - 1;
  const auto edge = adjacent_lanes.get_adjacent(cells.at[N - 1 - first], gap_type);
  return generate_cells<L, N>([&](int c) WT_LAMBDA {
    return c == first ? edge : cells.at[(c + (gap_type == kI ? N - 1 : 1)) % N];
  });
}

/// Whether any cell of a tile's history equals `limit`, the offset to which cells are clamped. A
/// mismatch propagates a clamped cell, so testing the newest rows suffices.
template <class L, int N, class History>
WT_INLINE bool reaches_limit(const WavefrontPenalties& penalties, const History& history,
                             const Cells<L, N>& limit) {
  bool reached = false;
  for (int lag = 1; lag <= penalties.mismatch; ++lag) {
    reached = L::any_equal(history.read(kM, lag), limit) || reached;
  }
  return L::any_thread(reached);
}

/// A lane's cells of one row, in the stored format. 16-bit cells are packed two per word.
template <class W, int N, class Cell>
class alignas(sizeof(Cell) * N < 16 ? sizeof(Cell) * N : 16) StoredCells {
 public:
  /// Cell c is `stored(c)`.
  template <class Make>
  static WT_INLINE StoredCells generate(const Make& stored) {
    StoredCells cells;
    WT_UNROLL
    for (int c = 0; c < N; c += kPerUnit) {
      auto unit = static_cast<Unit>(stored(c));
      if constexpr (kPerUnit == 2) {
        unit += static_cast<Unit>(stored(c + 1)) << 16U;
      }
      cells.units_[c / kPerUnit] = unit;
    }
    return cells;
  }

  static WT_INLINE StoredCells fetch(const Cell* address) {
    StoredCells cells;
    W::load_streaming(address, cells.units_);
    return cells;
  }
  /// Nulls unless `is_in_range`. Ranges are aligned, so all N cells are in range or none is.
  static WT_INLINE StoredCells fetch(const Cell* address, bool is_in_range) {
    return is_in_range ? *reinterpret_cast<const StoredCells*>(address)
                       : generate([](int) WT_LAMBDA { return get_stored_null<Cell>(); });
  }
  template <bool Streaming = false>
  WT_INLINE void store(Cell* address, bool enabled) const {
    W::template store_if<Streaming>(enabled, address, units_);
  }

  [[nodiscard]] WT_INLINE int get_raw(int c) const {
    if constexpr (kPerUnit == 2) {
      return static_cast<int>(c % 2 == 0 ? units_[c / 2] & 0xffffU : units_[c / 2] >> 16U);
    } else {
      return units_[c];
    }
  }

  /// For 16-bit cells: cell c of both, as the halves of a word.
  static WT_INLINE std::uint32_t interleave(const StoredCells& low, const StoredCells& high,
                                            int c) {
    return W::permute(low.units_[c / 2], high.units_[c / 2], c % 2 == 0 ? kLowHalves : kHighHalves);
  }
  static WT_INLINE void deinterleave(const std::uint32_t (&words)[N], StoredCells& low,
                                     StoredCells& high) {
    WT_UNROLL
    for (int c = 0; c < N; c += kPerUnit) {
      low.units_[c / 2] = static_cast<Unit>(W::permute(words[c], words[(c + 1) % N], kLowHalves));
      high.units_[c / 2] = static_cast<Unit>(W::permute(words[c], words[(c + 1) % N], kHighHalves));
    }
  }

 private:
  static constexpr int kPerUnit = sizeof(Cell) == 2 && N > 1 ? 2 : 1;
  using Unit = std::conditional_t<kPerUnit == 2, std::uint32_t, Cell>;

  Unit units_[N / kPerUnit];
};

/// Reads or writes this lane's cells of a WavefrontSet, one row at a time.
template <class L, int N, class Cell>
class LaneRows {
 public:
  using Cells = wavetile::Cells<L, N>;

  /// k is this lane's first diagonal. Those outside `valid_range` read as null and are not written.
  WT_INLINE LaneRows(const WavefrontSet& wavefronts, DiagonalRange valid_range, int k,
                     int first_row = 0)
      : address_(wavefronts.get_cell<Cell>(first_row, k)),
        width_(wavefronts.range.width()),
        is_in_range_(valid_range.contains(k)) {}

  WT_INLINE Cells read_next(bool enabled = true) {
    const Stored stored = Stored::fetch(address_, is_in_range_ && enabled);
    address_ += width_;
    return generate_cells<L, N>([&](int c)
                                    WT_LAMBDA { return decode<L, Cell>(stored.get_raw(c)); });
  }

  WT_INLINE void write_next(const Cells& cells) {
    Stored::generate([&](int c) WT_LAMBDA {
      return encode<L, Cell>(cells.at[c]);
    }).store(address_, is_in_range_);
    address_ += width_;
  }

 private:
  using Stored = StoredCells<typename L::Warp, N, Cell>;

  Cell* address_;
  int width_;
  bool is_in_range_;
};

}  // namespace wavetile::wavefront
