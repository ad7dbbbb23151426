#pragma once

#include <cstdint>

#include "simd/highway_ops.hpp"
#include "wavefront/wavefront_table.hpp"

// Compares the sequences without gathers, which would take most of a CPU's time.

namespace wavetile::cpu::HWY_NAMESPACE {

WT_INLINE const char* get_byte_address(const std::uint32_t* words, int bit) {
  return reinterpret_cast<const char*>(words) + (bit >> 3);
}

#if WAVETILE_HAS_TABLE_LOOKUP
/// Finds a byte-aligned `start` in the target, relative to which each cell's `position` is at most
/// `Capacity`. Offsets increase with the score and towards the best diagonal, so three offsets of
/// an earlier score predict it.
template <int Capacity, class L, int N>
WT_INLINE bool locate_tables(wavefront::VectorPosition origin, const Cells<L, N>& cells, int& start,
                             Cells<L, N>& position) {
  // Margins for cells behind and ahead of the earlier ones. The only fallback from the largest
  // tables is a gather, so they get a smaller margin.
  constexpr int kBehind = 48;
  constexpr int kAhead = Capacity / (Capacity > 1024 ? 16 : 4);

  const int left = origin.earlier[0];
  const int right = origin.earlier[(N * kLanes) - 1];
  const int max_offset = max(max(left, right), origin.earlier[N * kLanes / 2]);
  // A null is most likely the wavefront's edge, where cells are near their diagonal's start.
  int min_offset = max(min(left, right), kBitsPerBase * max(origin.window_lo + origin.column, 0));
  if (max_offset > min_offset + (Capacity - kBehind - kAhead)) [[unlikely]] {
    if ((left | right) >= 0) {
      return false;
    }
    min_offset = max_offset - (Capacity / 4);  // The band has just moved.
  }
  start = round_down(min_offset - kBehind, 8);
  position = generate_cells<L, N>([&](int c) WT_LAMBDA { return cells.at[c] - broadcast(start); });
  return !any_outside(position.at, Capacity, cells.at);
}

/// `wavefront::get_match_lengths` over 32 bits, if `Tables` tables of each sequence hold every
/// cell's bases.
template <int Tables, class L, int N>
WT_INLINE bool compare_within(const Sequences& sequences, wavefront::VectorPosition origin,
                              const Cells<L, N>& cells, Cells<L, N>& run) {
  // Tables start on a byte boundary, and the query's earlier by the span of the diagonals.
  constexpr int kSpread = kBitsPerBase * N * kLanes;
  constexpr int kCapacity = kPositions<Tables> - kSpread - 8;
  // Tables extend past a sequence's end by their size plus a tile's overhang.
  static_assert((Tables * kTableBits) + 1024 <= 32 * kSequencePadding);

  // If the tables contain the whole target, a cell outside them is clamped regardless of its bases.
  const auto target_words = sequences.plane_stride - (sequences.target - sequences.query);
  int start = 0;
  auto position = cells;
  if (target_words > kCapacity / 32) {
    if (!locate_tables<kCapacity>(origin, cells, start, position)) [[unlikely]] {
      return false;
    }
  }
  const int k = origin.window_lo + origin.column;
  // Columns are whole bytes apart, so `skew` is the same for all of them.
  const Ints skew = broadcast(kSpread + (-kBitsPerBase * origin.window_lo & 7)) -
                    get_lane_indices() - get_lane_indices();
  const auto different = wavefront::combine_planes<L, N>(sequences, [&](int word) WT_LAMBDA {
    return generate_cells<L, N>([&](int c) WT_LAMBDA {
      return look_up<Tables>(get_byte_address(sequences.target + word, start), position.at[c]) ^
             look_up<Tables>(
                 get_byte_address(sequences.query + word, start - (kBitsPerBase * k) - kSpread),
                 position.at[c] + (skew - broadcast(kBitsPerBase * c * kLanes)));
    });
  });
  run = generate_cells<L, N>([&](int c)
                                 WT_LAMBDA { return count_even_trailing_zeros(different.at[c]); });
  return true;
}

/// Tries up to two tables of each sequence. More would cost as much as gathers.
template <class L, int N>
WT_INLINE bool compare_nearby(const Sequences& sequences, wavefront::VectorPosition origin,
                              const Cells<L, N>& cells, Cells<L, N>& run) {
  if constexpr (kTableBits < 1024) {
    // One small table fails too often for the branch to be predicted.
    return compare_within<2>(sequences, origin, cells, run);
  } else {
    if (compare_within<1>(sequences, origin, cells, run)) [[likely]] {
      return true;
    }
    WT_UNROLL
    for (int c = 0; c < N; ++c) {
      wavefront::VectorPosition vector_position = origin;
      vector_position.column += c * kLanes;
      vector_position.earlier += c * kLanes;
      Cells<L, 1> vector_run;
      if (!compare_within<2, L, 1>(sequences, vector_position, {{cells.at[c]}}, vector_run)) {
        return false;
      }
      run.at[c] = vector_run.at[0];
    }
    return true;
  }
}
#endif

/// The offset at which the matches from `offset` end, on one diagonal. Each iteration compares a
/// whole vector, so there is usually only one.
template <class L>
WT_INLINE int find_match_end(const Sequences& sequences, int offset, int shift, int last) {
  constexpr int kStep = 32 * kLanes;
  const auto load_bits = [](const std::uint32_t* words, int bit) WT_LAMBDA {
    const auto here = hn::BitCast(Unsigned(), load_unaligned(get_byte_address(words, bit)));
    const auto next = hn::BitCast(Unsigned(), load_unaligned(get_byte_address(words, bit) + 1));
    return hn::BitCast(Tag(),
                       hn::ShiftRightSame(here, bit & 7) | hn::ShiftLeftSame(next, 8 - (bit & 7)));
  };
  for (; offset < last; offset += kStep) {
    const Ints different =
        wavefront::combine_planes<L, 1>(sequences, [&](int word) WT_LAMBDA {
          return Cells<L, 1>{{load_bits(sequences.target + word, offset) ^
                              load_bits(sequences.query + word, offset - shift)}};
        }).at[0];
    const std::uint64_t lanes = get_mask_bits(hn::Ne(different, broadcast(0)));
    if (lanes != 0) [[likely]] {
      alignas(64) unsigned words[kLanes];
      hn::Store(hn::BitCast(Unsigned(), different), Unsigned(), words);
      const int lane = __builtin_ctzll(lanes);
      return min(offset + (32 * lane) + (__builtin_ctz(words[lane]) & ~1), last);
    }
  }
  return last;
}

}  // namespace wavetile::cpu::HWY_NAMESPACE
