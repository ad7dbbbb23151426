#pragma once

#include <cstdint>

#include "dp/end_tracker.hpp"
#include "dp/level.hpp"
#include "model/pair_result.hpp"

// Extension alignment: Gotoh's recurrence from the first cell, with no ceiling. At each checkpoint
// the cells that score more than the Z-drop below the best end so far are removed, which does not
// depend on how a level is tiled. The checkpoint then holds, for each cell, how far below it
// scores.
//
// In addition to those in tile.hpp, a tiles type has
//   advance_and_track(context, tile, level)   returns this thread's lowest ExtensionLevel key

namespace wavetile::dp {

/// Copies `from`, the checkpoint at `antidiagonal`, to `words`, without the cells that are outside
/// the matrix or beyond the Z-drop. `shift` makes its costs relative to the best end. Returns the
/// range of the remaining cells.
template <class L, class F>
WT_INLINE DiagonalRange apply_z_drop(const ExtensionCosts& extension, const Geometry& pair,
                                     const Checkpoint& from, int antidiagonal, int shift,
                                     std::uint32_t* words) {
  const CheckpointView<L, F> input(from);
  const CheckpointView<L, F> output({words, from.range});
  // A cell of the odd row lies one antidiagonal back, and is stored plus the flat extension.
  const int odd_limit = extension.z_drop + extension.costs.flat.extend - extension.costs.skip;
  const DiagonalRange inside{antidiagonal - 1 - (2 * pair.n), (2 * pair.m) - antidiagonal + 2};
  const auto is_live = [&](int row, int cell) WT_LAMBDA {
    return inside.contains((2 * cell) + row) &&
           input.get_cost(row, cell) + shift <= (row == kEvenRow ? extension.z_drop : odd_limit);
  };
  int lo = INT32_MAX;
  int hi = INT32_MIN;
  WT_NO_UNROLL
  for (int first = (from.range.lo >> 1) + (L::get_thread_index() * kGroupCells);
       first < from.range.hi >> 1; first += L::kThreads * kGroupCells) {
    const int first_index = input.get_index(first);
    const int base = input.get_minimum(first_index) + shift;
    output.get_minimum(first_index) = 0;
    bool is_even_live = is_live(kEvenRow, first);
    WT_NO_UNROLL
    for (int cell = first; cell < first + kGroupCells; ++cell) {
      const auto copy = [&](int row, bool is_kept) WT_LAMBDA {
        const int index = input.get_index(cell);
        *output.get_cells(row, index) = static_cast<typename F::Cell>(
            is_kept ? base + static_cast<int>(*input.get_cells(row, index)) : F::kCap);
      };
      const bool is_odd_live = is_live(kOddRow, cell);
      const bool is_next_live = is_live(kEvenRow, cell + 1);
      copy(kEvenRow, is_even_live);
      copy(kOddRow, is_odd_live);
      // The gaps on the next antidiagonal come from the even cells on either side.
      WT_UNROLL
      for (int row = kFlatRow; row < F::kRows; row += 2) {
        copy(row + kI, is_even_live);
        copy(row + kD, is_next_live);
      }
      lo = is_even_live || is_odd_live ? min(lo, 2 * cell) : lo;
      hi = is_even_live || is_odd_live ? (2 * cell) + 2 : hi;
      is_even_live = is_next_live;
    }
  }
  L::sync();
  return {L::reduce_min_threads(lo), L::reduce_max_threads(hi)};
}

/// Finds the end of an extension of `context.problem`, whose sequences are in the user's direction.
/// `words` has `get_extension_word_count` of `max_width`; the end is not found if that is too few.
template <class Tiles>
WT_INLINE ExtensionEnd find_extension_end(const AlignmentContext& context,
                                          const ExtensionCosts& extension, std::uint32_t* words,
                                          int max_width) {
  using L = typename Tiles::Lanes;
  using F = typename Tiles::Format;
  const Geometry& pair = context.problem.pair;
  const Costs& costs = context.costs;
  ExtensionEnd end{0, 0};
  if (pair.n == 0) {
    return end;
  }
  Checkpoint from{words, {-kGroupDiagonals, kGroupDiagonals}};
  L::sync();
  lower_cells<L, F>(costs, from, from.range, true,
                    [](int k) WT_LAMBDA { return k == 0 ? 0 : kMaxCost; });
  DiagonalRange live{0, 1};
  WT_NO_UNROLL
  for (int antidiagonal = 0; !live.empty() && !L::is_cancelled(); antidiagonal += kLevelSteps) {
    const DiagonalRange range =
        align_to_groups(DiagonalRange{live.lo - kLevelSteps - 1, live.hi + kLevelSteps + 1}
                            .intersect(get_matrix_range(pair, antidiagonal + kLevelSteps))
                            .intersect(pair.get_diagonals()));
    if (range.width() > max_width) {
      return {};
    }
    const int query_end = (2 * pair.n) - antidiagonal;
    const int target_end = (2 * pair.m) - antidiagonal;
    const ExtensionLevel level{query_end,
                               target_end,
                               extension.end_bonus,
                               costs.flat.extend - costs.skip,
                               range.lo,
                               min(query_end + range.lo, target_end - range.hi) <= kLevelSteps};
    const Checkpoint to{words + get_checkpoint_word_count<F>(max_width), range};
    std::int64_t key = INT64_MAX;
    for_each_tile(Tiles::get_max_cell_count(context), from, to, antidiagonal, 0, 1,
                  [&](const Tile& tile) WT_LAMBDA {
                    key = min(key, Tiles::advance_and_track(context, tile, level));
                  });
    key = L::reduce_min(key);
    L::sync();

    int gain = 0;
    if (key != INT64_MAX) {
      gain = ExtensionLevel::get_gain(key);
      const int bases = antidiagonal + ExtensionLevel::get_step(key);
      end = {(bases - level.get_diagonal(key)) / 2, (bases + level.get_diagonal(key)) / 2};
    }
    if (antidiagonal + kLevelSteps >= pair.n + pair.m) {
      break;
    }
    live = apply_z_drop<L, F>(extension, pair, to, antidiagonal + kLevelSteps,
                              gain - (kLevelSteps * costs.skip), words);
    from.range = range;
  }
  return end;
}

}  // namespace wavetile::dp
