#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>

#include "wavetile/options.hpp"

namespace wavetile::bounds {

/// A scoring as penalties that treat both sequences alike and under which a match costs 0:
/// penalty = match * (query length + target length) - 2 * score.
struct FoldedPenalties {
  struct GapPiece {
    int open;
    int extend;
  };

  int mismatch;
  std::array<GapPiece, 2> gap_pieces;  ///< A missing second piece repeats the first.
  int skip;                            ///< For each base that a free end skips.
  /// For a column with a letter other than ACGT; from 0 to `mismatch`. Unset: such a letter matches
  /// itself and mismatches every other.
  std::optional<int> ambiguous;

  [[nodiscard]] int get_min_extend() const {
    return std::min(gap_pieces[0].extend, gap_pieces[1].extend);
  }

  [[nodiscard]] std::int64_t get_gap_cost(std::int64_t length) const {
    return length == 0 ? 0
                       : std::min(gap_pieces[0].open + (length * gap_pieces[0].extend),
                                  gap_pieces[1].open + (length * gap_pieces[1].extend));
  }

  /// The mean cost of a mismatch, a one-base insertion and a one-base deletion.
  [[nodiscard]] double get_mean_edit_cost() const {
    return static_cast<double>(mismatch + (2 * get_gap_cost(1))) / 3;
  }

  /// The largest c such that every alignment costs at least c for each of its broken words plus
  /// `diagonal_cost` for each base by which the other sequence outruns the one with the words.
  /// The words are disjoint and have `word_length` bases; 0 <= `diagonal_cost` <= the least extend.
  [[nodiscard]] int get_word_cost(int diagonal_cost, int word_length) const {
    int cost = mismatch;
    for (const auto [open, extend] : gap_pieces) {
      // A gap of the other sequence's bases breaks one word. A gap of the words' own bases breaks
      // two words with 2 bases, and one more with each further `word_length` bases.
      const int own_extend = extend + diagonal_cost;
      cost = std::min(
          {cost, open + extend - diagonal_cost, (open / 2) + own_extend, word_length * own_extend});
    }
    return cost;
  }
};

inline FoldedPenalties fold_penalties(const Scoring& scoring) {
  const std::optional<int> ambiguous_score = scoring.ambiguous_score;
  const auto fold_piece = [&](int open, int extend) {
    return FoldedPenalties::GapPiece{2 * open, (2 * extend) + scoring.match};
  };
  const auto first = fold_piece(scoring.gap_open, scoring.gap_extend);
  const auto second =
      scoring.gap_extend2 > 0 ? fold_piece(scoring.gap_open2, scoring.gap_extend2) : first;
  return {.mismatch = 2 * (scoring.mismatch + scoring.match),
          .gap_pieces = {first, second},
          .skip = scoring.match,
          .ambiguous = ambiguous_score ? std::optional(2 * (scoring.match - *ambiguous_score))
                                       : std::nullopt};
}

}  // namespace wavetile::bounds
