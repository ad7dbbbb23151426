#pragma once

#include <cstdint>

#include "wavefront/forward_pass.hpp"
#include "wavefront/traceback_step.hpp"

namespace wavetile::wavefront {

WT_INLINE DiagonalRange get_static_band(const Geometry& pair) {
  const int lo =
      round_down((pair.get_final_diagonal() / 2) - (kProbeWidth / 2) + (kDiagonalAlignment / 2),
                 kDiagonalAlignment);
  return {lo, lo + kProbeWidth};
}

/// A penalty below this limit is optimal if found within `band`, as any path that leaves the band
/// costs at least the limit.
WT_INLINE std::int64_t get_certified_penalty_limit(const WavefrontPenalties& penalties,
                                                   const Geometry& pair, DiagonalRange band) {
  if (!band.contains(0) || !band.contains(pair.get_final_diagonal())) {
    return 0;
  }
  const auto get_cost_through = [&](int k) WT_LAMBDA {
    return get_cost_from_start(penalties, pair, k) + get_cost_to_end(penalties, pair, k);
  };
  return min(get_cost_through(band.lo - 1), get_cost_through(band.hi));
}

/// Finishes a pair if a fixed band provably holds every optimal alignment, within `score_count`
/// scores.
template <class L>
class StaticBandAligner {
 public:
  WT_INLINE StaticBandAligner(const WavefrontPenalties& penalties, const Problem& problem,
                              int* scratch, DiagonalRange band, int score_count)
      : penalties_(penalties),
        problem_(problem),
        band_(band),
        certified_limit_(static_cast<int>(min<std::int64_t>(
            score_count, get_certified_penalty_limit(penalties, problem.pair, band)))),
        table_(penalties, scratch, band, score_count, 0) {}

  /// Returns whether the pair is finished.
  WT_INLINE bool run() {
    if (certified_limit_ == 0) {
      return false;
    }
    table_.load(problem_.pair, {}, {});
    bool is_finished = false;
    while (!is_finished && table_.get_next_score() < certified_limit_) {
      table_.compute_next_score(problem_, true, best_);
      is_finished = L::any_thread(best_.get_penalty() < table_.get_next_score());
    }
    best_.key = L::reduce_min(best_.key);
    return is_finished;
  }

  /// Valid after `run` returned true.
  WT_INLINE PairResult get_result(bool trace, std::uint32_t* ops) const {
    if (!trace) {
      return make_pair_result(PairState::done, best_.get_penalty());
    }
    return trace_back<L>(penalties_, problem_.pair, best_, ops, [&](auto& traceback) WT_LAMBDA {
      trace_back_cells(penalties_, table_, 0, traceback.cursor, traceback.cigar);
      return true;
    });
  }

  /// Valid after `run` returned false. Stores the wavefronts in `words`.
  WT_INLINE ForwardState export_state(std::uint32_t* words) const {
    if (certified_limit_ == 0) {
      return {};
    }
    const ForwardState state{table_.get_next_score(), {words, band_}, best_};
    table_.save(problem_.pair, state.wavefronts, band_);
    L::sync();
    return state;
  }

 private:
  WavefrontPenalties penalties_;
  Problem problem_;
  DiagonalRange band_;
  int certified_limit_;
  WavefrontTable<L, false> table_;
  AlignmentEnd best_;
};

}  // namespace wavetile::wavefront
