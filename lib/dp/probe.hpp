#pragma once

#include <cstdint>

#include "bounds/anchor_search.hpp"
#include "dp/level.hpp"
#include "support/tuning.hpp"

// Bounds a pair's penalty from above with one narrow tile that follows the cheapest cells.

namespace wavetile::dp {

inline constexpr int kProbeDiagonals = 128;
/// While the band makes no more progress than in unrelated DNA.
inline constexpr int kStalledProbeDiagonals = 512;

/// The words that the probe's two checkpoints take.
template <class F>
inline constexpr int kProbeWordCount =
    2 * ((kStalledProbeDiagonals / kGroupDiagonals * F::kGroupWords) + 4);

template <class Tiles>
class Probe {
 public:
  /// It stops once no cost under `limit` is left to find.
  WT_INLINE Probe(const AlignmentContext& context, std::uint32_t* words, int limit)
      : context_(context), words_(words), best_(limit) {}

  /// The lowest cost found, or the limit. A repeat can give a false anchor far away, so where jumps
  /// to anchors cost much, it runs again without them.
  WT_INLINE int find_bound() {
    WT_NO_UNROLL
    for (bool uses_anchors = true;; uses_anchors = false) {
      if (follow_band(uses_anchors) <= best_ / tuning::kTrustedAnchorGapDivisor) {
        return best_;
      }
    }
  }

 private:
  using L = typename Tiles::Lanes;
  using F = typename Tiles::Format;

  /// Antidiagonals between two checks of the band's progress.
  static constexpr int kCheckSteps = tuning::kDpLevelsPerProgressCheck * kLevelSteps;

  struct Point {
    int antidiagonal;
    int k;
    int cost;
  };

  /// Returns the cost of its jumps to anchors.
  WT_INLINE std::int64_t follow_band(bool uses_anchors) {
    const Geometry& pair = context_.problem.pair;
    const Costs& costs = context_.costs;
    Point best_cell{0, 0, 0};
    Point last_check = best_cell;
    Point stall = best_cell;  // The last good check before a stall.
    bool is_stalled = false;
    int next_search = 0;
    bool has_jumped_to_finish = false;
    std::int64_t jump_cost = 0;
    start_at(best_cell);
    WT_NO_UNROLL
    while (!L::is_cancelled()) {
      int target = best_cell.k;
      Point origin = stall;
      const bool has_ended =
          !advance(best_cell, is_stalled || antidiagonal_ < last_jump_ + kCheckSteps);
      if (has_ended) {
        // A band that stayed stalled has most likely met the indel that makes the lengths differ.
        if (!is_stalled || has_jumped_to_finish) {
          break;
        }
        has_jumped_to_finish = true;
        target = max(pair.get_end_diagonals().lo, min(stall.k, pair.get_end_diagonals().hi - 1));
      } else {
        const int step_count = best_cell.antidiagonal - last_check.antidiagonal;
        if (step_count < kCheckSteps) {
          continue;
        }
        const bool was_stalled = is_stalled;
        is_stalled = std::int64_t{best_cell.cost - last_check.cost} * kLevelSteps * 100 >
                     std::int64_t{costs.unrelated} * step_count * tuning::kDpStallPercent;
        if (!was_stalled) {
          stall = last_check;
          next_search = 0;
        }
        last_check = best_cell;
        if (!uses_anchors || !is_stalled || !was_stalled || antidiagonal_ < next_search) {
          continue;
        }
        origin = next_search == 0 ? Point{stall} : Point{best_cell};
        next_search = antidiagonal_ + min((antidiagonal_ - stall.antidiagonal) / 2,
                                          tuning::kDpMaxAnchorSearchChecks * kCheckSteps);
        target = find_anchor<L>(context_.problem, (origin.antidiagonal - origin.k) >> 1,
                                (origin.antidiagonal + origin.k) >> 1);
        if (DiagonalRange{target - (kProbeDiagonals / 4), target + (kProbeDiagonals / 4)}.contains(
                origin.k)) {
          continue;
        }
      }
      if (const Point gap_end = get_gap_end(origin, target); gap_end.cost < best_) {
        jump_cost += has_ended ? 0 : gap_end.cost - origin.cost;
        start_at(best_cell = last_check = gap_end);
        is_stalled = false;
      } else if (has_ended) {
        break;
      }
    }
    return jump_cost;
  }

  /// Where one gap from `origin`, or a free start, reaches diagonal k.
  [[nodiscard]] WT_INLINE Point get_gap_end(Point origin, int k) const {
    const Geometry& pair = context_.problem.pair;
    const int length = max(k - origin.k, origin.k - k);
    const int antidiagonal = origin.antidiagonal + length;
    const std::int64_t cost = origin.antidiagonal == 0
                                  ? get_start_cost(context_.costs, pair, k)
                                  : origin.cost + context_.costs.get_gap_cost(length);
    const bool is_inside = antidiagonal <= min((2 * pair.n) + k, (2 * pair.m) - k);
    return {
        antidiagonal, k,
        is_inside && length > 0 ? static_cast<int>(min<std::int64_t>(cost, kMaxCost)) : kMaxCost};
  }

  /// Makes a checkpoint that has one cell.
  WT_INLINE void start_at(Point point) {
    last_jump_ = antidiagonal_ = round_up(point.antidiagonal, 2);
    L::sync();
    checkpoint_ = {words_, align_to_groups({point.k - 2, point.k + 2})};
    lower_cells<L, F>(context_.costs, checkpoint_, checkpoint_.range, true,
                      [&](int k) WT_LAMBDA { return k == point.k ? point.cost : kMaxCost; });
  }

  /// Computes a level around `best_cell`, and moves that on. False once the band has ended.
  WT_INLINE bool advance(Point& best_cell, bool is_wide) {
    const Geometry& pair = context_.problem.pair;
    const int width = is_wide ? kStalledProbeDiagonals : kProbeDiagonals;
    const int lo = round_down(best_cell.k - (width / 2) + (kGroupDiagonals / 2), kGroupDiagonals);
    const Checkpoint next{checkpoint_.words == words_ ? words_ + (kProbeWordCount<F> / 2) : words_,
                          {lo, lo + width}};
    advance_tiles<Tiles>(context_, checkpoint_, next, antidiagonal_, 0, 1);
    L::sync();
    checkpoint_ = next;
    antidiagonal_ += kLevelSteps;
    best_ =
        min(best_, find_best_end<L, F>(context_, next, antidiagonal_, next.range).get_penalty());

    const DiagonalRange inside =
        next.range.intersect({max(-antidiagonal_, antidiagonal_ - (2 * pair.n) + 1),
                              min(antidiagonal_ + 1, (2 * pair.m) - antidiagonal_)});
    const CheckpointView<L, F> view(next);
    const DiagonalRange finishes = pair.get_end_diagonals();
    std::int64_t best_key = INT64_MAX;
    WT_NO_UNROLL
    for (int k = round_up(inside.lo, 2) + (2 * L::get_thread_index()); k < inside.hi;
         k += 2 * L::kThreads) {
      // Where costs are equal, as in a stall, the distance steers towards the finish.
      const int distance = max(0, max(finishes.lo - k, k - finishes.hi + 1));
      const int distance_penalty = min(distance - get_distance(inside), width) *
                                   context_.costs.flat.extend / tuning::kDpSteeringDivisor;
      best_key =
          min(best_key, (std::int64_t{view.get_cost(kEvenRow, k >> 1) + distance_penalty} << 32) |
                            (k - next.range.lo));
    }
    best_key = L::reduce_min(best_key);
    if (best_key == INT64_MAX) {
      return false;
    }
    const int k = next.range.lo + static_cast<int>(best_key & INT32_MAX);
    best_cell = {antidiagonal_, k, view.get_cost(kEvenRow, k >> 1)};
    // Once a finish is known, a band that cannot beat it only runs along the matrix's edge.
    return best_cell.cost + (std::int64_t{context_.costs.flat.extend} * get_distance(next.range)) <
           best_;
  }

  /// The fewest diagonals from `range` to one on which an alignment may finish.
  [[nodiscard]] WT_INLINE int get_distance(DiagonalRange range) const {
    const DiagonalRange finishes = context_.problem.pair.get_end_diagonals();
    return max(0, max(finishes.lo - range.hi + 1, range.lo - finishes.hi + 1));
  }

  const AlignmentContext& context_;
  std::uint32_t* words_;
  int best_;
  Checkpoint checkpoint_ = {};
  int antidiagonal_ = 0;  ///< Of `checkpoint_`.
  int last_jump_ = 0;
};

/// An upper bound on the pair's penalty, or kNoBound if it finds none of at most `penalty_limit`.
/// `words` has kProbeWordCount words.
template <class Tiles>
WT_INLINE int probe(const AlignmentContext& context, std::uint32_t* words, int penalty_limit) {
  const Geometry& pair = context.problem.pair;
  const int limit = get_cost_ceiling(context.costs, pair, penalty_limit) + 1;
  const int cost = Probe<Tiles>(context, words, limit).find_bound();
  return cost < limit ? static_cast<int>(convert_to_penalty(context.costs, pair, cost)) : kNoBound;
}

}  // namespace wavetile::dp
