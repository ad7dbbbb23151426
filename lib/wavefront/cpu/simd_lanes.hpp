#pragma once

#include <hwy/highway.h>

#include <atomic>
#include <cstdint>

#include "simd/single_thread.hpp"
#include "wavefront/cpu/simd_compare.hpp"
#include "wavefront/cpu/tile_shape.hpp"
#include "wavefront/wavefront_table.hpp"

namespace wavetile::cpu::HWY_NAMESPACE {

/// The lanes type of one CPU thread's SIMD vector. Its sequence table is the packed words.
struct SimdLanes : SingleThread {
  using Vec = Ints;
  using Mask = hn::Mask<Tag>;
  template <int N>
  using Cells = wavetile::Cells<SimdLanes, N>;

  static constexpr int kCount = kLanes;

  /// 32 diagonals, about as many as can share a lookup table, if the registers allow.
  static constexpr int kGroup = 32 / wavetile::max(kCount, 8);
  /// All live rows under the default penalties.
  static constexpr int kCopyGroup = wavefront::FixedPenalties<2, 3, 1>::kRows;
  static constexpr int kTileWidth = kScratchShape.ring_width;
  static constexpr int kRowPadding = kScratchShape.padding;

  static constexpr int kWindowBits = 16;

  static WT_INLINE int reduce_min_lanes(Vec value) {
    return hn::GetLane(hn::MinOfLanes(Tag(), value));
  }

  static WT_INLINE Vec splat(int value) { return broadcast(value); }
  static WT_INLINE Vec iota() { return get_lane_indices(); }
  static WT_INLINE Vec add(Vec a, Vec b) { return a + b; }
  static WT_INLINE Vec min(Vec a, Vec b) { return hn::Min(a, b); }
  static WT_INLINE Vec max(Vec a, Vec b) { return hn::Max(a, b); }
  static WT_INLINE Vec min_unsigned(Vec a, Vec b) {
    return hn::BitCast(Tag(), hn::Min(hn::BitCast(Unsigned(), a), hn::BitCast(Unsigned(), b)));
  }
  static WT_INLINE Mask less(Vec a, Vec b) { return hn::Lt(a, b); }
  static WT_INLINE Mask within(Vec value, int lo, int hi) {
    return hn::AndNot(hn::Lt(value, splat(lo)), hn::Lt(value, splat(hi)));
  }
  static WT_INLINE Vec select(Mask mask, Vec yes, Vec no) { return hn::IfThenElse(mask, yes, no); }
  static WT_INLINE bool any_bit(Vec value, int bit) {
    return !hn::AllFalse(Tag(), hn::TestBit(value, splat(bit)));
  }
  static WT_INLINE Vec low_bit_to_sign(Vec value) { return value | hn::ShiftLeft<31>(value); }

  static WT_INLINE Vec load(const int* cells) { return hn::LoadU(Tag(), cells); }
  static WT_INLINE void store(int* cells, Vec value) { hn::StoreU(value, Tag(), cells); }

  /// Loads N vectors, shifted by one diagonal. Store forwarding fails for a load that spans two
  /// `recent` stores, and an unaligned 64-byte load always splits a cache line, so those cases are
  /// shifted in registers.
  template <int N>
  static WT_INLINE Cells<N> load_adjacent_diagonal(const int* cells, int gap_type, bool recent) {
    const auto vector = [&](int c) WT_LAMBDA {
      return c < 0    ? splat(cells[-1])
             : c == N ? splat(cells[N * kCount])
                      : load(cells + (c * kCount));
    };
    return generate_cells<SimdLanes, N>([&](int c) WT_LAMBDA {
      if (!recent && sizeof(Vec) < 64) {
        return load(cells + (c * kCount) + (gap_type == kI ? -1 : 1));
      }
      return gap_type == kI ? concatenate_and_shift<kCount - 1>(vector(c - 1), vector(c))
                            : concatenate_and_shift<1>(vector(c), vector(c + 1));
    });
  }

  template <class Cell>
  static WT_INLINE Vec load_cells(const Cell* cells, int first, int last) {
    if (first >= kCount || last <= 0 || last <= first) {
      return splat(kNull);
    }
    Vec stored;
    if constexpr (sizeof(Cell) == 2) {
      stored = hn::PromoteTo(Tag(), hn::LoadU(hn::Rebind<Cell, Tag>(), cells));
    } else {
      stored = load(cells);
    }
    return select(within(iota(), first, last), wavefront::decode<SimdLanes, Cell>(stored),
                  splat(kNull));
  }

  /// `first` and `last` are multiples of kDiagonalAlignment, so only a wider vector is stored in
  /// part.
  template <class Cell>
  static WT_INLINE void store_cells(Cell* cells, Vec value, int first, int last) {
    const hn::Rebind<Cell, Tag> tag;
    const auto stored = demote<Cell>(wavefront::encode<SimdLanes, Cell>(value));
    if (first <= 0 && last >= kCount) {
      hn::StoreU(stored, tag, cells);
    } else if constexpr (kCount > kDiagonalAlignment) {
      const hn::Half<decltype(tag)> half;
      if (first <= 0 && last > 0) {
        hn::StoreU(hn::LowerHalf(half, stored), half, cells);
      } else if (first < kCount && last >= kCount) {
        hn::StoreU(hn::UpperHalf(half, stored), half, cells + kDiagonalAlignment);
      }
    }
  }

  static WT_INLINE Vec fetch(const std::uint32_t* words, Vec offset) {
    return hn::GatherOffset(Tag(), reinterpret_cast<const int*>(words), hn::ShiftRight<3>(offset));
  }
  static WT_INLINE void issue_fetches() {}
  static WT_INLINE Vec extract_window(Vec bytes, Vec offset) {
    return hn::BitCast(
        Tag(), hn::BitCast(Unsigned(), bytes) >> hn::BitCast(Unsigned(), offset & splat(7)));
  }
  static WT_INLINE Vec count_equal_bits(Vec different) {
    return count_even_trailing_zeros(different | splat(1 << kWindowBits));
  }

  template <int N>
  static WT_INLINE bool get_nearby_match_lengths([[maybe_unused]] const Sequences& sequences,
                                                 [[maybe_unused]] wavefront::VectorPosition origin,
                                                 [[maybe_unused]] const Cells<N>& cells,
                                                 [[maybe_unused]] Cells<N>& run) {
#if WAVETILE_HAS_TABLE_LOOKUP
    return compare_nearby(sequences, origin, cells, run);
#else
    return false;
#endif
  }

  static WT_INLINE ExtensionCache& get_extension_cache(int* scratch) {
    return *reinterpret_cast<ExtensionCache*>(scratch - kScratchPrefixWords);
  }

  /// Raises a cell to the end of this score's cached extension, without branching on whether there
  /// is one.
  template <int N>
  static WT_INLINE void apply_cached_extension(wavefront::VectorPosition origin,
                                               const Cells<N>& shift, Cells<N>& cells) {
    const ExtensionCache& cache = get_extension_cache(origin.scratch);
    if (!cache.covers_score(origin.score)) {
      return;
    }
    const ExtensionCache::Extension& cached = cache.at(origin.score);
    WT_UNROLL
    for (int c = 0; c < N; ++c) {
      cells.at[c] = select(hn::Eq(shift.at[c], splat(cached.shift)),
                           max(cells.at[c], splat(cached.end)), cells.at[c]);
    }
  }

  /// Continues to extend each cell that matched at least kWindowBits. The N vectors cover
  /// consecutive diagonals.
  template <int N>
  static WT_INLINE void extend_long_matches(const Sequences& sequences,
                                            const wavefront::Diagonals<SimdLanes, N>& diagonals,
                                            const Cells<N>& run, Cells<N>& cells,
                                            wavefront::VectorPosition origin) {
    alignas(64) int offsets[N * kCount];
    alignas(64) int lasts[N * kCount];
    std::uint64_t lanes = 0;
    WT_UNROLL
    for (int c = 0; c < N; ++c) {
      store(offsets + (c * kCount), cells.at[c]);
      store(lasts + (c * kCount), diagonals.last.at[c]);
      const Mask far =
          hn::AndNot(less(cells.at[c], splat(0)), less(splat(kWindowBits - 1), run.at[c]));
      lanes |= get_mask_bits(far) << (c * kCount);
    }
    for (; lanes != 0; lanes &= lanes - 1) {
      const int lane = __builtin_ctzll(lanes);
      const int shift = kBitsPerBase * (origin.window_lo + origin.column + lane);
      const int end = find_match_end<SimdLanes>(sequences, offsets[lane], shift, lasts[lane]);
      WT_UNROLL
      for (int c = 0; c < N; ++c) {
        cells.at[c] = select(hn::Eq(diagonals.shift.at[c], splat(shift)), splat(end), cells.at[c]);
      }
      get_extension_cache(origin.scratch).insert_extension(origin.score, {shift, end});
    }
  }

  template <int N, class Visit>
  static WT_INLINE void for_each_equal(const Cells<N>& a, const Cells<N>& b, const Cells<N>& shift,
                                       const Visit& visit) {
    Mask any = hn::Eq(a.at[0], b.at[0]);
    WT_UNROLL
    for (int c = 1; c < N; ++c) {
      any = hn::Or(any, hn::Eq(a.at[c], b.at[c]));
    }
    if (hn::AllFalse(Tag(), any)) [[likely]] {
      return;
    }
    std::uint64_t lanes = 0;
    WT_UNROLL
    for (int c = 0; c < N; ++c) {
      lanes |= get_mask_bits(hn::Eq(a.at[c], b.at[c])) << (c * kCount);
    }
    for (; lanes != 0; lanes &= lanes - 1) {
      visit(get_shift(shift.at[0], __builtin_ctzll(lanes)));
    }
  }

 private:
  template <class Cell>
  static WT_INLINE auto demote(Vec value) {
    if constexpr (sizeof(Cell) == 2) {
      return hn::DemoteTo(hn::Rebind<Cell, Tag>(), value);
    } else {
      return value;
    }
  }

  static WT_INLINE int get_shift(Vec shift, int lane) {
    return hn::GetLane(shift) + (kBitsPerBase * lane);
  }
};

}  // namespace wavetile::cpu::HWY_NAMESPACE
