#pragma once

#include <cstdint>

#include "simd/warp_threads.hpp"
#include "wavefront/gpu/tile_shape.hpp"
#include "wavefront/recurrence.hpp"
#include "wavefront/wavefront_set.hpp"

namespace wavetile::wavefront {

/// The lanes type of a warp's 32 threads.
///
/// Its sequence table has one word per 8 bases, which holds the next 16. Base b is the two bits at
/// 2 * (b % 16) from the top, so rotating left by an offset brings that base to the top, followed
/// by at least 8 more. One 32-bit load thus serves any position.
///
/// `Quick` lanes have half the registers, so their tiles are narrower.
template <class W, bool Quick = false>
struct WarpLanes : WarpThreads<W> {
  using WarpThreads<W>::any_thread;
  using Vec = int;
  using Mask = bool;
  template <int N>
  using Cells = wavetile::Cells<WarpLanes, N>;

  static constexpr int kCount = kWarpSize;

  static constexpr int kGroup = 1;
  static constexpr int kCopyGroup = Quick ? 1 : 8;
  static constexpr int kTileWidth = Quick ? kQuickTileWidth : wavefront::kTileWidth;
  static constexpr int kRowPadding = wavefront::kRowPadding;

  static constexpr int kWindowBits = 16;

  static WT_INLINE int splat(int value) { return value; }
  static WT_INLINE int iota() { return W::get_lane(); }
  static WT_INLINE int add(int a, int b) { return a + b; }
  static WT_INLINE int min(int a, int b) { return wavetile::min(a, b); }
  static WT_INLINE int max(int a, int b) { return wavetile::max(a, b); }
  static WT_INLINE int min_unsigned(int a, int b) {
    return static_cast<int>(wavetile::min(static_cast<unsigned>(a), static_cast<unsigned>(b)));
  }
  static WT_INLINE bool less(int a, int b) { return a < b; }
  static WT_INLINE bool within(int value, int lo, int hi) { return lo <= value && value < hi; }
  static WT_INLINE int select(bool condition, int yes, int no) { return condition ? yes : no; }
  static WT_INLINE bool any_bit(int value, int bit) { return any_thread((value & bit) != 0); }
  static WT_INLINE int low_bit_to_sign(int value) {
    return static_cast<int>(static_cast<unsigned>(value) * 0x80000001U);
  }

  static WT_INLINE int load(const int* cells) { return cells[W::get_lane()]; }
  static WT_INLINE void store(int* cells, int value) { cells[W::get_lane()] = value; }
  /// Lanes outside `first` to `last` - 1 get nulls.
  template <class Cell>
  static WT_INLINE int load_cells(const Cell* cells, int first, int last) {
    return decode<WarpLanes, Cell>(within(W::get_lane(), first, last) ? cells[W::get_lane()]
                                                                      : get_stored_null<Cell>());
  }
  template <class Cell>
  static WT_INLINE void store_cells(Cell* cells, int value, int first, int last) {
    if (within(W::get_lane(), first, last)) {
      cells[W::get_lane()] = static_cast<Cell>(encode<WarpLanes, Cell>(value));
    }
  }

  static WT_INLINE const std::uint32_t* get_table_address(const std::uint32_t* table, int offset) {
    return table + (offset >> 4);
  }
  static WT_INLINE int fetch(const std::uint32_t* table, int offset) {
    return static_cast<int>(W::load_constant(get_table_address(table, offset)));
  }
  static WT_INLINE void issue_fetches() { W::insert_scheduling_barrier(); }
  static WT_INLINE int extract_window(int word, int offset) {
    return static_cast<int>(W::funnel_left(word, word, offset));
  }
  static WT_INLINE int count_equal_bits_unrounded(int different) {
    return W::count_leading_zeros(static_cast<unsigned>(different) | 0x8000U);
  }
  static WT_INLINE int count_equal_bits(int different) {
    return count_equal_bits_unrounded(different) & ~1;
  }

  /// Returns the cell of the previous or next lane. A null enters at the tile's edge.
  struct AdjacentLanes {
    [[nodiscard]] static WT_INLINE int get_adjacent(int cell, int gap_type) {
      const int moved = gap_type == kI ? W::shuffle_up(cell) : W::shuffle_down(cell);
      return W::get_lane() == (gap_type == kI ? 0 : kWarpSize - 1) ? kNull : moved;
    }
  };

  /// Extends the cells whose whole window matched, one at a time, using the whole warp for each.
  template <int N>
  static WT_INLINE void extend_long_matches(const Sequences& sequences,
                                            const Diagonals<WarpLanes, N>& diagonals,
                                            const Cells<N>& run, Cells<N>& cells) {
    WT_UNROLL
    for (int c = 0; c < N; ++c) {
      const bool inside =
          static_cast<unsigned>(cells.at[c]) < static_cast<unsigned>(diagonals.last.at[c]);
      const unsigned lanes = W::ballot(run.at[c] == kWindowBits && inside);
      if (lanes != 0) {
        const int shift = diagonals.shift.at[c];
        const int last = diagonals.last.at[c];
        cells.at[c] = Quick
                          ? finish_extensions(sequences, lanes, cells.at[c], shift, last)
                          : finish_extensions_noinline(sequences, lanes, cells.at[c], shift, last);
      }
    }
  }

  template <int N>
  static WT_INLINE bool any_equal(const Cells<N>& a, const Cells<N>& b) {
    bool any = false;
    WT_UNROLL
    for (int c = 0; c < N; ++c) {
      any = any || a.at[c] == b.at[c];
    }
    return any;
  }

  /// Calls `visit` with the shift of each of this thread's cells where `a` equals `b`.
  template <int N, class Visit>
  static WT_INLINE void for_each_equal(const Cells<N>& a, const Cells<N>& b, const Cells<N>& shift,
                                       const Visit& visit) {
    if (any_equal(a, b)) [[unlikely]] {
      WT_NO_UNROLL
      for (int c = 0; c < N; ++c) {
        if (select_cell(a, c) == select_cell(b, c)) {
          visit(get_shift(shift, c));
        }
      }
    }
  }

  /// Extends the cell of each lane in the mask `lanes`, which is not 0. Returns this lane's offset.
  template <class Bases>
  static WT_INLINE int finish_extensions(const Bases& sequences, unsigned lanes, int offset,
                                         int shift, int last) {
    WT_NO_UNROLL
    do {
      const int owner = 31 - W::count_leading_zeros(lanes);
      lanes ^= 1U << owner;
      const int end = find_match_end(sequences, W::shuffle(offset, owner), W::shuffle(shift, owner),
                                     W::shuffle(last, owner));
      offset = W::get_lane() == owner ? end : offset;
    } while (lanes != 0);
    return offset;
  }

 private:
  /// Indexing with a variable would move the cells from registers to memory.
  template <int N>
  static WT_INLINE int select_cell(const Cells<N>& cells, int index) {
    int picked = cells.at[0];
    WT_UNROLL
    for (int c = 1; c < N; ++c) {
      picked = c == index ? cells.at[c] : picked;
    }
    return picked;
  }

  /// A thread's diagonals are evenly spaced.
  template <int N>
  static WT_INLINE int get_shift(const Cells<N>& shift, int index) {
    return shift.at[0] + (index * (shift.at[N > 1 ? 1 : 0] - shift.at[0]));
  }

  /// Not inlined, to keep the loops of wide tiles small.
  static WT_NOINLINE int finish_extensions_noinline(Sequences sequences, unsigned lanes, int offset,
                                                    int shift, int last) {
    return finish_extensions(sequences, lanes, offset, shift, last);
  }

  template <class Bases>
  static WT_INLINE int find_match_end(const Bases& sequences, int offset, int shift, int last) {
    WT_NO_UNROLL
    for (offset += W::get_lane() * kWindowBits;; offset += kWarpSize * kWindowBits) {
      const int from = min(offset, last);
      const int run = get_match_lengths(sequences, Cells<1>{{from}}, Cells<1>{{shift}}).at[0];
      const bool ends = run < kWindowBits || from == last;
      const int end = W::reduce_min(ends ? min(from + run, last) : INT32_MAX);
      if (end != INT32_MAX) {
        return end;
      }
    }
  }
};

}  // namespace wavetile::wavefront
