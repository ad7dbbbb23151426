#pragma once

#include "support/portable.hpp"

namespace wavetile {

/// Cuts the scores into levels of at most `scores_per_level`, with a cut at each multiple of
/// `period`.
struct LevelSchedule {
  int scores_per_level;
  int period;

  [[nodiscard]] WT_INLINE bool is_regular() const { return period == scores_per_level; }
  [[nodiscard]] WT_INLINE int get_levels_per_period() const {
    return (period + scores_per_level - 1) / scores_per_level;
  }
  [[nodiscard]] WT_INLINE int get_level(int score) const {
    return is_regular()
               ? score / scores_per_level
               : (score / period * get_levels_per_period()) + (score % period / scores_per_level);
  }
  [[nodiscard]] WT_INLINE int get_first_score(int level) const {
    return is_regular() ? level * scores_per_level
                        : (level / get_levels_per_period() * period) +
                              (level % get_levels_per_period() * scores_per_level);
  }
  [[nodiscard]] WT_INLINE int get_score_count_from(int score) const {
    return is_regular() ? scores_per_level : min(scores_per_level, period - (score % period));
  }
};

}  // namespace wavetile
