#pragma once

#include <cstdint>

#include "support/tuning.hpp"
#include "wavefront/forward_pass.hpp"
#include "wavefront/parameters.hpp"
#include "wavefront/seed_pruning.hpp"

// A range policy selects each level's diagonals, and those among them on which to detect ends.

namespace wavetile::wavefront {

/// Exact: every cell that can still finish within the ceiling. The cells of an optimal alignment
/// depend only on such cells, so neither score nor CIGAR depends on the ceiling.
class BoundedRangePolicy {
 public:
  explicit WT_INLINE BoundedRangePolicy(int ceiling) : ceiling_(ceiling) {}

  [[nodiscard]] WT_INLINE int get_ceiling() const { return ceiling_; }
  [[nodiscard]] WT_INLINE std::int64_t get_cell_count() const { return cells_; }
  WT_INLINE void lower_ceiling(int bound) { ceiling_ = min(ceiling_, bound); }

  /// The caller guarantees that no cell outside `candidates` can finish within the ceiling.
  template <class Tiles>
  WT_INLINE DiagonalRange select_diagonal_range(const AlignmentContext<Tiles>& context,
                                                const ForwardState& state, int score_count,
                                                DiagonalRange candidates = get_all_diagonals()) {
    const WavefrontPenalties& penalties = context.penalties;
    const Geometry& pair = context.problem.pair;
    lower_ceiling(state.best.get_penalty());
    if (state.score > ceiling_) {
      return {};
    }
    DiagonalRange range = prune_by_gap_cost(penalties, pair, ceiling_ - state.score);
    // The outermost cells read the previous level one diagonal further out.
    range = DiagonalRange{range.lo - 1, range.hi + 1}
                .intersect(get_reachable_diagonals(penalties, pair, state.score + score_count - 1))
                .intersect(pair.get_diagonals())
                .intersect(candidates);
    if (range.empty()) {
      return state.score <= get_last_start_score(penalties, pair)
                 ? DiagonalRange{0, kDiagonalAlignment}
                 : DiagonalRange{};
    }
    cells_ += std::int64_t{range.width()} * score_count;
    return range.align_outward();
  }

  static WT_INLINE DiagonalRange get_termination_range(const Geometry& pair,
                                                       DiagonalRange /*window*/) {
    return pair.get_end_diagonals();
  }

 private:
  int ceiling_;
  std::int64_t cells_ = 0;
};

/// Also prunes by the seed heuristic, if one is set.
class SeedHeuristicRangePolicy : public BoundedRangePolicy {
 public:
  using BoundedRangePolicy::BoundedRangePolicy;

  WT_INLINE void set_heuristic(const SeedHeuristic& heuristic) { heuristic_ = heuristic; }

  template <class Tiles>
  WT_INLINE DiagonalRange select_diagonal_range(const AlignmentContext<Tiles>& context,
                                                const ForwardState& state, int score_count) {
    const bool uses_heuristic = heuristic_.counts[kI] != nullptr && state.score > 0;
    return BoundedRangePolicy::select_diagonal_range(
        context, state, score_count,
        uses_heuristic ? prune_by_seed_heuristic<typename Tiles::Lanes>(
                             context.penalties, context.problem.pair, heuristic_, state.wavefronts,
                             get_ceiling() - state.score)
                       : get_all_diagonals());
  }

 private:
  SeedHeuristic heuristic_;
};

/// For traceback: only the cells on which one later cell depends.
class DependencyConePolicy : public BoundedRangePolicy {
 public:
  using BoundedRangePolicy::BoundedRangePolicy;

  /// That cell is on diagonal k, `levels` levels ahead.
  WT_INLINE void set_cone_apex(const WavefrontPenalties& penalties, int k, int levels) {
    cone_ = {k - (penalties.halo * levels), k + (penalties.halo * levels) + 1};
  }

  template <class Tiles>
  WT_INLINE DiagonalRange select_diagonal_range(const AlignmentContext<Tiles>& context,
                                                const ForwardState& state, int score_count) {
    const DiagonalRange cone = cone_;
    cone_ = {cone.lo + context.penalties.halo, cone.hi - context.penalties.halo};
    return BoundedRangePolicy::select_diagonal_range(context, state, score_count, cone);
  }

 private:
  DiagonalRange cone_ = {};
};

/// The narrowest band of at least `width` that tiles cover with no overhang on any device.
WT_INLINE constexpr int round_band_width(int width) {
  int fitted = kProbeWidth;
  while (fitted < min(width, 256)) {
    fitted *= 2;
  }
  return max(fitted, round_up(width, 32));
}

/// A heuristic: a band that is re-centered on the furthest-reaching point at each multiple of the
/// period. Band mode uses a fixed width, and the probe widens it during a stall.
class AdaptiveBandPolicy {
 public:
  WT_INLINE AdaptiveBandPolicy(const Geometry& pair, int width, int max_width, int period)
      : max_width_(min(max_width, round_band_width(pair.get_diagonals().align_outward().width()))),
        min_width_(min(width, max_width_)),
        width_(min_width_),
        period_(period) {}

  /// The point at which the band stopped making progress. `score` is 0 if there is none.
  struct Stall {
    int score;
    FurthestReachingPoint furthest_point;
  };
  [[nodiscard]] WT_INLINE Stall get_current_stall() const { return current_stall_; }
  /// The longest stall or, if none was long, the current one.
  [[nodiscard]] WT_INLINE Stall get_longest_stall() const {
    return longest_stall_scores_ > 0 ? longest_stall_ : current_stall_;
  }
  WT_INLINE void widen() { width_ = max_width_; }

  template <class Tiles>
  WT_INLINE DiagonalRange select_diagonal_range(const AlignmentContext<Tiles>& context,
                                                const ForwardState& state, int /*score_count*/) {
    const Geometry& pair = context.problem.pair;
    if (state.score == 0) {
      return select_first_range(context.penalties, pair);
    }
    if (period_ > 1 && state.score % period_ != 0) {
      return state.wavefronts.range;
    }
    const FurthestReachingPoint furthest_point =
        find_furthest_point<typename Tiles::Lanes>(context.penalties, pair, state.wavefronts);
    if (furthest_point.offset < 0) {
      return {};
    }
    const DiagonalRange end_diagonals = pair.get_end_diagonals();
    const bool is_far_from_end =
        !DiagonalRange{end_diagonals.lo - (width_ / 2), end_diagonals.hi + (width_ / 2)}.contains(
            furthest_point.k);
    if (is_far_from_end && furthest_point.offset == pair.get_last_offset(furthest_point.k)) {
      return {};  // Only one long gap remains, which the best end already includes.
    }
    return update_band_width(context.penalties, state.score, furthest_point)
               ? get_centered_range(pair, furthest_point.k)
               : DiagonalRange{};
  }

  static WT_INLINE DiagonalRange get_termination_range(const Geometry& /*pair*/,
                                                       DiagonalRange window) {
    return window;
  }

 private:
  [[nodiscard]] WT_INLINE DiagonalRange get_centered_range(const Geometry& pair, int k) const {
    const DiagonalRange matrix = pair.get_diagonals().align_outward();
    const int centered =
        round_down(k - (width_ / 2) + (kDiagonalAlignment / 2), kDiagonalAlignment);
    const int lo = max(matrix.lo, min(centered, matrix.hi - width_));
    return {lo, lo + width_};
  }

  /// Shifted towards the final diagonal as far as it still contains a start diagonal.
  WT_INLINE DiagonalRange select_first_range(const WavefrontPenalties& penalties,
                                             const Geometry& pair) {
    const DiagonalRange start_diagonals = get_start_diagonals(penalties, pair, 0);
    if (pair.free_ends.query_start + pair.free_ends.target_start > width_ / 4) {
      widen();
    }
    return get_centered_range(
        pair, max(start_diagonals.lo - (width_ / 4),
                  min(pair.get_final_diagonal() / 2, start_diagonals.hi + (width_ / 4))));
  }

  /// Doubles the width if the band is stalled, and otherwise halves it. A band stalls when it loses
  /// the alignment at an indel, and recovers once it spans that indel. Returns false if the stall
  /// has timed out.
  WT_INLINE bool update_band_width(const WavefrontPenalties& penalties, int score,
                                   FurthestReachingPoint furthest_point) {
    if (min_width_ == max_width_ || score < next_check_score_) {
      return true;
    }
    const bool is_stalled =
        furthest_point.get_aligned_bases() - checked_bases_ < tuning::kMinBasesPerProgressCheck;
    width_ = is_stalled ? min(2 * width_, max_width_) : max(width_ / 2, min_width_);
    checked_bases_ = furthest_point.get_aligned_bases();
    next_check_score_ = score + (tuning::kEditsPerProgressCheck * penalties.get_min_edit_cost());
    passed_check_count_ = is_stalled ? 0 : passed_check_count_ + 1;
    if (!is_stalled) {
      last_progress_score_ = score;
      // One or two checks may pass by chance.
      current_stall_.score = passed_check_count_ > 2 ? 0 : current_stall_.score;
    } else if (current_stall_.score == 0) {
      current_stall_ = {score, furthest_point};
    } else if (score - current_stall_.score >
               max(longest_stall_scores_,
                   tuning::kLongStallEdits * penalties.get_min_edit_cost())) {
      longest_stall_scores_ = score - current_stall_.score;
      longest_stall_ = current_stall_;
    }
    return score - last_progress_score_ <=
           max(tuning::kMinStallTimeoutScores, last_progress_score_);
  }

  int max_width_;
  int min_width_;
  int width_;
  int period_;
  int next_check_score_ = 0;
  int last_progress_score_ = 0;
  int passed_check_count_ = 0;
  Stall current_stall_ = {};
  Stall longest_stall_ = {};
  int longest_stall_scores_ = 0;  ///< The duration of `longest_stall_`.
  int checked_bases_ = kNull;
};

}  // namespace wavetile::wavefront
