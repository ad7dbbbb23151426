#pragma once

#include <cstdint>

#include "wavefront/gpu/warp_lanes.hpp"

namespace wavetile::wavefront {

/// A lanes type with two 16-bit cells per register, used only by the recurrence. It halves a tile's
/// registers and most of its arithmetic. Offsets are relative to a per-tile base.
template <class W>
struct Packed16Lanes {
  using Warp = W;
  using Single = WarpLanes<W>;
  /// The lanes type of the unpacked halves. Their offsets are never negative, and their match
  /// lengths are rounded after packing.
  struct Halves : Single {
    static WT_INLINE int fetch(const std::uint32_t* table, int offset) {
      return static_cast<int>(W::load_constant(table + W::divide_by_16(offset)));
    }

    static WT_INLINE int count_equal_bits(int different) {
      return Single::count_equal_bits_unrounded(different);
    }
  };
  using Vec = std::uint32_t;
  template <int N>
  using Cells = wavetile::Cells<Packed16Lanes, N>;

  static constexpr int kThreads = kWarpSize;
  static constexpr int kWindowBits = Single::kWindowBits;

  static constexpr int kNull = 0x8000;
  /// The highest offset of M. The gap rows may exceed it.
  static constexpr int kMaxOffset = 0x7c00;
  /// Within this many scores, no null is incremented up to 0.
  static constexpr int kMaxScoreCount = 1024;

  static WT_INLINE Vec pack(int low, int high) {
    return static_cast<Vec>(low) + (static_cast<Vec>(high) << 16U);
  }
  static WT_INLINE int get_low(Vec cells) { return static_cast<int>(cells & 0xffffU); }
  static WT_INLINE int get_high(Vec cells) { return static_cast<int>(cells >> 16U); }

  static WT_INLINE int get_thread_index() { return W::get_lane(); }
  static WT_INLINE void sync() { W::sync_warp(); }
  static WT_INLINE bool any_thread(bool condition) { return W::any(condition); }

  static WT_INLINE Vec splat(int value) { return pack(value, value); }
  static WT_INLINE Vec add(Vec a, Vec b) { return W::add_halves(a, b); }
  static WT_INLINE Vec min(Vec a, Vec b) { return W::min_halves(a, b); }
  static WT_INLINE Vec max(Vec a, Vec b) { return W::max_halves(a, b); }
  static WT_INLINE Vec min_unsigned(Vec a, Vec b) { return W::min_unsigned_halves(a, b); }
  static WT_INLINE bool any_bit(Vec value, int bit) { return W::any((value & splat(bit)) != 0); }

  /// Packs `runs`, those of the low halves and then of the high ones, rounded down to whole bases.
  template <int N>
  static WT_INLINE Cells<N> pack_match_lengths(const wavetile::Cells<Halves, 2 * N>& runs) {
    return generate_cells<Packed16Lanes, N>(
        [&](int c) WT_LAMBDA { return pack(runs.at[c], runs.at[N + c]) & ~splat(1); });
  }

  /// The diagonals between a register's two cells, if a lane has `pairs` registers per row.
  static WT_INLINE constexpr int get_high_half_distance(int pairs) { return pairs * kWarpSize; }

  template <int N, class Bases>
  static WT_INLINE void extend_long_matches(const Bases& sequences,
                                            const Diagonals<Packed16Lanes, N>& diagonals,
                                            const Cells<N>& run, Cells<N>& cells) {
    WT_UNROLL
    for (int c = 0; c < N; ++c) {
      if (any_bit(run.at[c], kWindowBits)) {
        cells.at[c] = finish_extensions(sequences, run.at[c], cells.at[c], diagonals.last.at[c],
                                        diagonals.shift.at[c], diagonals.shift.at[N + c]);
      }
    }
  }

  template <int N>
  static WT_INLINE bool any_equal(const Cells<N>& a, const Cells<N>& b) {
    Vec min_difference = splat(1);
    WT_UNROLL
    for (int c = 0; c < N; ++c) {
      min_difference = min_unsigned(min_difference, a.at[c] ^ b.at[c]);
    }
    return min_difference != splat(1);
  }

  /// Returns the cells of the previous or next lane. The high halves' diagonals follow all the low
  /// ones, and a null enters at the tile's edge.
  class AdjacentLanes {
   public:
    [[nodiscard]] WT_INLINE Vec get_adjacent(Vec cells, int gap_type) const {
      const auto moved = static_cast<Vec>(W::shuffle(static_cast<int>(cells), lanes_[gap_type]));
      return W::permute(moved, kNull, bytes_[gap_type]);
    }

   private:
    int lanes_[2] = {W::force_into_register((W::get_lane() + kWarpSize - 1) % kWarpSize),
                     W::force_into_register((W::get_lane() + 1) % kWarpSize)};
    int bytes_[2] = {W::force_into_register(W::get_lane() == 0 ? 0x1054 : 0x3210),
                     W::force_into_register(W::get_lane() == kWarpSize - 1 ? 0x5432 : 0x3210)};
  };

 private:
  /// Not inlined, to keep the tiles' loops small.
  template <class Bases>
  static WT_NOINLINE Vec finish_extensions(Bases sequences, Vec run, Vec cells, Vec last, int shift,
                                           int high_shift) {
    WT_NO_UNROLL
    for (unsigned bits = 0; bits < 32; bits += 16, shift = high_shift) {
      const int offset = get_low(cells >> bits);
      const int edge = get_low(last >> bits);
      const unsigned lanes = W::ballot(get_low(run >> bits) == kWindowBits && offset < edge);
      if (lanes != 0) {
        const int end = Single::finish_extensions(sequences, lanes, offset, shift, edge);
        cells += static_cast<Vec>(end - offset) << bits;
      }
    }
    return cells;
  }
};

/// Unpacks the offsets, calls the general `get_match_lengths`, and packs its result.
template <class W, int N>
WT_INLINE Cells<Packed16Lanes<W>, N> get_match_lengths(
    const Sequences& sequences, const Cells<Packed16Lanes<W>, N>& from,
    const Cells<typename Packed16Lanes<W>::Halves, 2 * N>& shift) {
  using L = Packed16Lanes<W>;
  const auto halves = generate_cells<typename L::Halves, 2 * N>(
      [&](int c) WT_LAMBDA { return W::add_half(0, from.at[c % N], c / N); });
  return L::template pack_match_lengths<N>(get_match_lengths(sequences, halves, shift));
}

}  // namespace wavetile::wavefront

/// `shift` is unpacked: the low halves' values, then the high halves'.
template <class W, int N>
struct wavetile::wavefront::Diagonals<wavetile::wavefront::Packed16Lanes<W>, N> {
  Cells<typename Packed16Lanes<W>::Halves, 2 * N> shift;
  Cells<Packed16Lanes<W>, N> last;
};
