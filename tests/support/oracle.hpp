#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "wavetile/aligner.hpp"

namespace wavetile::test {

/// The optimal alignment that the tie rule in docs/scoring.md selects.
struct Optimum {
  Alignment alignment{};
  std::vector<std::uint32_t> ops;
};

/// A letter as it is compared: upper case, with U as T.
char normalize_letter(char letter);

/// The score of a column of two normalized letters.
int score_column(const Scoring& scoring, char query, char target);

/// The cost of one gap of `length` bases.
std::int64_t get_gap_cost(const Scoring& scoring, std::int64_t length);

/// Gotoh's dynamic programming, in scores. It takes time and bytes of about length times penalty.
Optimum run_oracle(const Pair& pair, const Scoring& scoring, const FreeEnds& free_ends = {});

/// The same for many pairs, on every core.
std::vector<Optimum> run_oracle(std::span<const Pair> pairs, const Scoring& scoring,
                                const FreeEnds& free_ends = {});

}  // namespace wavetile::test
