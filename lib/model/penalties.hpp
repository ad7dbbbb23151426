#pragma once

#include <cstdint>

#include "support/portable.hpp"
#include "wavetile/options.hpp"

namespace wavetile {

// Diagonal k = j - i, for query position i and target position j. Gap types have WFA's names:
// I is a base only in the target (k increases), and D a base only in the query (k decreases).
inline constexpr int kI = 0;
inline constexpr int kD = 1;

/// A scoring as costs to minimize, divided by their greatest common divisor. A match costs 0, and
/// each query base that is not matched forfeits the bonus, so that
/// score = penalty_gcd * (match_bonus * query_length - penalty).
/// Device code must index the arrays with constants only, or they leave the registers.
struct Penalties {
  int mismatch;
  int gap_piece_count;  ///< Pieces that need gap matrices: 0 for linear gaps.
  int open[2];          ///< By piece. An absent second piece repeats the first.
  int extend[2][2];     ///< By piece and gap type.
  int match_bonus;      ///< Also the cost of a query base that a free end skips.

  bool operator==(const Penalties&) const = default;

  [[nodiscard]] WT_INLINE constexpr bool has_piece(int piece) const {
    return piece == 0 || gap_piece_count == 2;
  }
  [[nodiscard]] WT_INLINE constexpr int get_first_base_cost(int piece, int gap_type) const {
    return open[piece] + extend[piece][gap_type];
  }
  [[nodiscard]] WT_INLINE constexpr int get_min_extend(int gap_type) const {
    return min(extend[0][gap_type], extend[1][gap_type]);
  }
  [[nodiscard]] WT_INLINE constexpr int get_min_edit_cost() const {
    return min(mismatch, min(get_first_base_cost(0, kI), get_first_base_cost(1, kI)));
  }
  [[nodiscard]] WT_INLINE constexpr std::int64_t get_gap_cost(int gap_type,
                                                              std::int64_t length) const {
    return length <= 0 ? 0
                       : min(open[0] + (length * extend[0][gap_type]),
                             open[1] + (length * extend[1][gap_type]));
  }
  /// The length of the longest gap that costs at most `score`.
  [[nodiscard]] WT_INLINE constexpr int get_max_gap_length(int gap_type, int score) const {
    const int first = (score - open[0]) / extend[0][gap_type];
    return max(0,
               gap_piece_count == 2 ? max(first, (score - open[1]) / extend[1][gap_type]) : first);
  }
};

/// `gcd` divides every field of `scoring`.
WT_INLINE constexpr Penalties make_penalties(const Scoring& scoring, int gcd) {
  const bool has_second_piece = scoring.gap_extend2 > 0;
  Penalties penalties{};
  penalties.match_bonus = scoring.match / gcd;
  penalties.mismatch = (scoring.mismatch / gcd) + penalties.match_bonus;
  penalties.gap_piece_count = has_second_piece ? 2 : static_cast<int>(scoring.gap_open > 0);
  penalties.open[0] = scoring.gap_open / gcd;
  penalties.open[1] = (has_second_piece ? scoring.gap_open2 : scoring.gap_open) / gcd;
  penalties.extend[0][kI] = scoring.gap_extend / gcd;
  penalties.extend[1][kI] = (has_second_piece ? scoring.gap_extend2 : scoring.gap_extend) / gcd;
  penalties.extend[0][kD] = penalties.extend[0][kI] + penalties.match_bonus;
  penalties.extend[1][kD] = penalties.extend[1][kI] + penalties.match_bonus;
  return penalties;
}

}  // namespace wavetile
