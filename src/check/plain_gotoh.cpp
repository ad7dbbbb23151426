#include "check/plain_gotoh.hpp"

#include <algorithm>
#include <cstddef>
#include <cstdlib>
#include <utility>
#include <vector>

#include "check/gap_scores.hpp"

namespace wavetile::check {
namespace {

struct Cell {
  std::int64_t score = kPruned;
  GapScores insertion = {kPruned, kPruned};
};

// Row i and column j hold the alignments of i query bases with j target bases.
class GotohSearch {
 public:
  GotohSearch(const Letters& query, const Letters& target, const Scoring& scoring,
              const FreeEnds& ends, std::int64_t min_score)
      : query_(query.data()),
        target_(target.data()),
        n_(query.size()),
        m_(target.size()),
        scoring_(scoring),
        ends_(ends),
        min_score_(std::max(min_score, kPruned / 2)),
        row_(static_cast<std::size_t>(m_ + 1)) {
    if (scoring_.gap_extend2 == 0) {
      scoring_.gap_open2 = scoring_.gap_open;
      scoring_.gap_extend2 = scoring_.gap_extend;
    }
  }

  std::optional<std::int64_t> run() {
    for (std::int64_t i = 0; i <= n_; ++i) {
      compute_row(i);
    }
    return best_score_;
  }

 private:
  // The rest of a path gains at most a match for each column, and pays at least the cheapest
  // extension for each diagonal between it and one on which it may end.
  [[nodiscard]] bool can_reach_min_score(std::int64_t i, std::int64_t j, std::int64_t score) const {
    const std::int64_t query_excess = (n_ - i) - (m_ - j);
    const std::int64_t gap_length = std::max<std::int64_t>(
        std::abs(query_excess) - (query_excess > 0 ? ends_.query_end : ends_.target_end), 0);
    return score + (scoring_.match * std::min(n_ - i, m_ - j)) -
               (gap_length * std::min(scoring_.gap_extend, scoring_.gap_extend2)) >=
           min_score_;
  }

  void compute_row(std::int64_t i) {
    const bool has_start = i <= ends_.query_begin && can_reach_min_score(i, 0, 0);
    const std::int64_t first = has_start || i == 0 ? 0 : first_live_;
    const std::int64_t last =
        i == 0 ? std::min(ends_.target_begin, m_) : std::max<std::int64_t>(last_live_ + 1, 0);
    first_live_ = m_ + 1;
    last_live_ = -1;
    std::int64_t diagonal = kPruned;
    std::int64_t left = kPruned;
    GapScores deletion = {kPruned, kPruned};
    for (std::int64_t j = first; j <= m_ && (j <= last || left != kPruned); ++j) {
      Cell& cell = row_[static_cast<std::size_t>(j)];
      const GapScores insertion = extend_gap(scoring_, cell.score, cell.insertion);
      deletion = extend_gap(scoring_, left, deletion);
      left = std::max({insertion[0], insertion[1], deletion[0], deletion[1]});
      if (diagonal != kPruned) {
        left = std::max(left, diagonal + score_column(scoring_, query_[i - 1], target_[j - 1]));
      }
      if ((i == 0 && j <= ends_.target_begin) || (j == 0 && has_start)) {
        left = std::max<std::int64_t>(left, 0);
      }
      if (can_reach_min_score(i, j, left)) {
        diagonal = std::exchange(cell, {left, insertion}).score;
        first_live_ = std::min(first_live_, j);
        last_live_ = j;
        update_best_score(i, j, left);
      } else {
        diagonal = std::exchange(cell, {}).score;
        left = kPruned;
      }
    }
  }

  void update_best_score(std::int64_t i, std::int64_t j, std::int64_t score) {
    if ((i == n_ && m_ - j <= ends_.target_end) || (j == m_ && n_ - i <= ends_.query_end)) {
      best_score_ = std::max(best_score_.value_or(score), score);
    }
  }

  const char* query_;
  const char* target_;
  std::int64_t n_;
  std::int64_t m_;
  Scoring scoring_;
  FreeEnds ends_;
  std::int64_t min_score_;
  std::vector<Cell> row_;  // Pruned outside [first_live_, last_live_].
  std::int64_t first_live_ = 0;
  std::int64_t last_live_ = -1;
  std::optional<std::int64_t> best_score_;
};

}  // namespace

std::optional<std::int64_t> compute_gotoh_score(const Letters& query, const Letters& target,
                                                const Scoring& scoring, const FreeEnds& free_ends,
                                                std::int64_t min_score) {
  return GotohSearch(query, target, scoring, free_ends, min_score).run();
}

}  // namespace wavetile::check
