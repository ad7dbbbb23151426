#include "check/extension_end.hpp"

#include <algorithm>
#include <cstddef>
#include <deque>
#include <utility>

#include "check/gap_scores.hpp"

namespace wavetile::check {
namespace {

constexpr std::int64_t kDropPeriod = 64;
constexpr std::int64_t kDefaultZDropMatches = 200;

struct ExtensionCell {
  std::int64_t score = kPruned;
  GapScores insertion = {kPruned, kPruned};
  GapScores deletion = {kPruned, kPruned};
};

// The cells of one antidiagonal, by their number of query bases.
struct Antidiagonal {
  [[nodiscard]] std::int64_t get_end() const { return first + std::ssize(cells); }
  [[nodiscard]] ExtensionCell get_cell(std::int64_t i) const {
    return i >= first && i < get_end() ? cells[static_cast<std::size_t>(i - first)]
                                       : ExtensionCell{};
  }

  void prune_below(std::int64_t min_score) {
    const auto is_pruned = [&](const ExtensionCell& cell) { return cell.score < min_score; };
    std::ranges::replace_if(cells, is_pruned, ExtensionCell{});
    while (!cells.empty() && is_pruned(cells.back())) {
      cells.pop_back();
    }
    for (; !cells.empty() && is_pruned(cells.front()); ++first) {
      cells.pop_front();
    }
  }

  std::int64_t first = 0;
  std::deque<ExtensionCell> cells;
};

}  // namespace

ExtensionEnd find_extension_end(const Letters& query, const Letters& target, const Scoring& scoring,
                                const Extension& extension) {
  const std::int64_t z_drop =
      extension.z_drop > 0 ? extension.z_drop : kDefaultZDropMatches * scoring.match;
  ExtensionEnd end;
  std::int64_t best_score = query.size() == 0 ? extension.end_bonus : 0;
  Antidiagonal second_last;
  Antidiagonal last{.cells = {{.score = 0}}};
  for (std::int64_t d = 1; !last.cells.empty() || !second_last.cells.empty(); ++d) {
    const Antidiagonal& one = last.cells.empty() ? second_last : last;
    const Antidiagonal& other = second_last.cells.empty() ? last : second_last;
    Antidiagonal next{.first = std::max(std::min(one.first, other.first), d - target.size()),
                      .cells = {}};
    const std::int64_t last_i =
        std::min({std::max(one.get_end(), other.get_end()), query.size(), d});
    for (std::int64_t i = next.first; i <= last_i; ++i) {
      const ExtensionCell above = last.get_cell(i - 1);
      const ExtensionCell left = last.get_cell(i);
      ExtensionCell cell{.insertion = extend_gap(scoring, above.score, above.insertion),
                         .deletion = extend_gap(scoring, left.score, left.deletion)};
      cell.score = std::max(std::ranges::max(cell.insertion), std::ranges::max(cell.deletion));
      if (i > 0 && i < d) {
        cell.score = std::max(
            cell.score, second_last.get_cell(i - 1).score +
                            score_column(scoring, query.data()[i - 1], target.data()[d - i - 1]));
      }
      next.cells.push_back(cell);
      // Of equal scores, the earliest antidiagonal wins, and on it the most query bases.
      const std::int64_t score = cell.score + (i == query.size() ? extension.end_bonus : 0);
      if (score > best_score ||
          (score == best_score && end.query_length + end.target_length == d)) {
        best_score = score;
        end = {i, d - i};
      }
    }
    second_last = std::exchange(last, std::move(next));
    if (d % kDropPeriod == 0) {
      last.prune_below(best_score - z_drop);
      second_last.prune_below(best_score - z_drop);
    }
  }
  return end;
}

}  // namespace wavetile::check
