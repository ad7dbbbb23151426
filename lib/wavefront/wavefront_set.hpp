#pragma once

#include <cstdint>

#include "simd/cells.hpp"
#include "tiling/checkpoint_store.hpp"
#include "tiling/problem.hpp"
#include "wavefront/penalties.hpp"

namespace wavetile::wavefront {

/// The wavefronts that the next level reads: `WavefrontPenalties::rows` rows, matrix by matrix,
/// lowest score first.
using WavefrontSet = Checkpoint;

WT_INLINE std::int64_t get_wavefront_word_count(const WavefrontPenalties& penalties,
                                                const Geometry& pair, int width) {
  return std::int64_t{penalties.rows} * (pair.uses_16bit_offsets() ? width / 2 : width);
}

/// Calls `visit` with a value of the pair's stored cell type.
template <class Visit>
WT_INLINE void with_cell_type(const Geometry& pair, const Visit& visit) {
  if (pair.uses_16bit_offsets()) {
    visit(std::uint16_t{});
  } else {
    visit(int{});
  }
}

/// Prefetches the first rows of the diagonals `part`. `wavefronts` must not be empty.
template <class L>
WT_INLINE void prefetch(const WavefrontPenalties& penalties, const Geometry& pair,
                        const WavefrontSet& wavefronts, DiagonalRange part) {
  if constexpr (L::kThreads > 1) {  // A CPU's wavefronts are already in its cache.
    constexpr int kRows = 6;
    constexpr unsigned kSectorsPerRow = 16;  // A full-width tile's sectors are then 32 bytes each.
    constexpr int kRowsPerBatch = L::kThreads / kSectorsPerRow;
    const auto thread = static_cast<unsigned>(L::get_thread_index());
    const int k =
        part.lo + static_cast<int>(thread % kSectorsPerRow * (part.width() / kSectorsPerRow));
    const unsigned size = pair.uses_16bit_offsets() ? sizeof(std::uint16_t) : sizeof(int);
    const auto width = static_cast<unsigned>(wavefronts.range.width());
    // Branch-free: a column outside the range is clamped into it.
    const unsigned column = min(static_cast<unsigned>(k - wavefronts.range.lo), width - 1);
    WT_UNROLL
    for (int first = 0; first < kRows; first += kRowsPerBatch) {
      const auto row =
          min<unsigned>(first + (thread / kSectorsPerRow % kRowsPerBatch), penalties.rows - 1);
      if (first < penalties.rows) {
        L::prefetch(reinterpret_cast<const char*>(wavefronts.words) +
                    (std::uint64_t{column + (row * width)} * size));
      }
    }
  }
}

// A null is incremented during a level, and storing resets it: to INT32_MIN, or in 16 bits to
// 0xffff, which differs from every offset by being odd.
template <class Cell>
WT_INLINE constexpr Cell get_stored_null() {
  return static_cast<Cell>(sizeof(Cell) == 2 ? 0xffff : INT32_MIN);
}

template <class L, class Cell>
WT_INLINE typename L::Vec encode(typename L::Vec offsets) {
  return L::min_unsigned(offsets, L::splat(get_stored_null<Cell>()));
}

template <class L, class Cell>
WT_INLINE typename L::Vec decode(typename L::Vec stored) {
  if constexpr (sizeof(Cell) == 2) {
    return L::low_bit_to_sign(stored);
  } else {
    return stored;
  }
}

template <class Cell>
WT_INLINE int decode_one(Cell stored) {
  return sizeof(Cell) == 2 && (stored & 1) != 0 ? kNull : stored;
}

/// The cell with the fewest bases remaining in the longer of its two suffixes, on the lowest such
/// diagonal. During a stall, that favors the end diagonals.
struct FurthestReachingPoint {
  int k;
  int offset;  ///< Negative if all cells are null.

  [[nodiscard]] WT_INLINE int get_aligned_bases() const { return offset - k; }
};

/// A mismatch propagates every cell, so only the newest `mismatch` rows of M are scanned.
template <class L>
WT_INLINE FurthestReachingPoint find_furthest_point(const WavefrontPenalties& penalties,
                                                    const Geometry& pair,
                                                    const WavefrontSet& wavefronts) {
  const DiagonalRange range = wavefronts.range.intersect(pair.get_diagonals());
  const DiagonalRange end_diagonals = pair.get_end_diagonals();
  const auto get_end_distance = [&](typename L::Vec k) WT_LAMBDA {
    return L::max(L::max(L::splat(end_diagonals.lo) - k, k - L::splat(end_diagonals.hi - 1)),
                  L::splat(0));
  };
  auto max_bases = L::splat(kNull);
  auto best_diagonal = L::splat(0);
  // N vectors at a time, so that their loads overlap.
  const auto scan = [&]<int N, class Cell>(Cells<L, N> furthest, Cell) WT_LAMBDA {
    WT_NO_UNROLL
    for (int first = range.lo; first < range.hi; first += N * L::kCount) {
      furthest = generate_cells<L, N>([](int) WT_LAMBDA { return L::splat(kNull); });
      for (int row = penalties.m_depth - penalties.mismatch; row < penalties.m_depth; ++row) {
        const auto cells = generate_cells<L, N>([&](int c) WT_LAMBDA {
          const int k = first + (c * L::kCount);
          return L::load_cells(wavefronts.get_cell<Cell>(row, k), 0, range.hi - k);
        });
        furthest = generate_cells<L, N>(
            [&](int c) WT_LAMBDA { return L::max(furthest.at[c], cells.at[c]); });
      }
      WT_UNROLL
      for (int c = 0; c < N; ++c) {
        const auto diagonal = L::iota() + L::splat(first + (c * L::kCount));
        const auto bases =
            L::select(L::less(furthest.at[c], L::splat(0)), L::splat(kNull),
                      L::max(furthest.at[c], L::splat(0)) - diagonal - get_end_distance(diagonal));
        best_diagonal = L::select(L::less(max_bases, bases), diagonal, best_diagonal);
        max_bases = L::max(max_bases, bases);
      }
    }
  };
  with_cell_type(pair, [&](auto cell) WT_LAMBDA {
    if (L::kCopyGroup > 1 && range.width() > L::kCopyGroup * L::kCount / 2) {
      scan(Cells<L, L::kCopyGroup>{}, cell);
    } else {
      scan(Cells<L, 1>{}, cell);
    }
  });
  const int bases = -L::reduce_min_lanes(L::splat(0) - max_bases);
  const int k = L::reduce_min_lanes(
      L::select(L::less(max_bases, L::splat(bases)), L::splat(range.hi), best_diagonal));
  const int offset = bases + k + L::reduce_min_lanes(get_end_distance(L::splat(k)));
  return {k, bases == kNull ? kNull : offset};
}

/// Extrapolates the final penalty from the progress of `wavefronts` at `score`.
template <class L>
WT_INLINE float estimate_penalty(const WavefrontPenalties& penalties, const Geometry& pair,
                                 const WavefrontSet& wavefronts, int score) {
  const FurthestReachingPoint furthest_point = find_furthest_point<L>(penalties, pair, wavefronts);
  if (furthest_point.offset < 0) {
    return static_cast<float>(kMaxScore);
  }
  const auto current_penalty = static_cast<float>(score);
  const int aligned_bases = (furthest_point.offset / kBitsPerBase) - max(furthest_point.k, 0);
  const int remaining_bases =
      (pair.get_last_offset(furthest_point.k) - furthest_point.offset) / kBitsPerBase;
  return current_penalty +
         max(current_penalty * static_cast<float>(remaining_bases) /
                 static_cast<float>(aligned_bases + 1),
             static_cast<float>(get_cost_to_end(penalties, pair, furthest_point.k)));
}

}  // namespace wavetile::wavefront
