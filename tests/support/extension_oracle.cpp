#include "support/extension_oracle.hpp"

#include <algorithm>
#include <array>
#include <cstdint>
#include <limits>
#include <vector>

namespace wavetile::test {

namespace {

using Score = std::int64_t;
constexpr Score kUnreachable = std::numeric_limits<Score>::min() / 4;
constexpr std::size_t kDropInterval = 64;

/// The best scores of a pair of prefixes: in all, and ending in a gap of each piece on each side.
struct PrefixScores {
  Score best = kUnreachable;
  std::array<Score, 2> query_gap = {kUnreachable, kUnreachable};
  std::array<Score, 2> target_gap = {kUnreachable, kUnreachable};
};

}  // namespace

Optimum run_extension_oracle(const Pair& pair, const Scoring& scoring, const Extension& extension) {
  const std::size_t n = pair.query.size();
  const std::size_t m = pair.target.size();
  const Score z_drop = extension.z_drop > 0 ? extension.z_drop : Score{200} * scoring.match;
  const std::array<Score, 2> open = {scoring.gap_open, scoring.gap_open2};
  const std::array<Score, 2> extend = {scoring.gap_extend, scoring.gap_extend2};
  const std::size_t piece_count = scoring.gap_extend2 > 0 ? 2 : 1;

  // The last three antidiagonals, by query position.
  std::array<std::vector<PrefixScores>, 3> antidiagonals;
  antidiagonals.fill(std::vector<PrefixScores>(n + 1));
  antidiagonals[0][0].best = 0;
  Score best_score = n == 0 ? extension.end_bonus : 0;
  Pair best_prefixes;
  for (std::size_t d = 1; d <= n + m; ++d) {
    auto& current = antidiagonals[d % 3];
    auto& previous = antidiagonals[(d + 2) % 3];
    const auto& before_previous = antidiagonals[(d + 1) % 3];
    std::ranges::fill(current, PrefixScores{});
    // By descending query position, so that the first of equal scores wins.
    for (std::size_t j = d - std::min(d, n); j <= std::min(d, m); ++j) {
      const std::size_t i = d - j;
      PrefixScores& cell = current[i];
      if (i > 0 && j > 0) {
        cell.best =
            before_previous[i - 1].best + score_column(scoring, normalize_letter(pair.query[i - 1]),
                                                       normalize_letter(pair.target[j - 1]));
      }
      for (std::size_t piece = 0; piece < piece_count; ++piece) {
        if (i > 0) {
          const PrefixScores& source = previous[i - 1];
          cell.query_gap[piece] =
              std::max(source.query_gap[piece], source.best - open[piece]) - extend[piece];
        }
        if (j > 0) {
          const PrefixScores& source = previous[i];
          cell.target_gap[piece] =
              std::max(source.target_gap[piece], source.best - open[piece]) - extend[piece];
        }
        cell.best = std::max({cell.best, cell.query_gap[piece], cell.target_gap[piece]});
      }
      if (const Score score = cell.best + (i == n ? extension.end_bonus : 0); score > best_score) {
        best_score = score;
        best_prefixes = {pair.query.substr(0, i), pair.target.substr(0, j)};
      }
    }
    if (d % kDropInterval == 0) {
      const auto is_dropped = [&](const PrefixScores& cell) {
        return cell.best < best_score - z_drop;
      };
      std::ranges::replace_if(current, is_dropped, PrefixScores{});
      std::ranges::replace_if(previous, is_dropped, PrefixScores{});
    }
  }
  return run_oracle(best_prefixes, scoring);
}

}  // namespace wavetile::test
