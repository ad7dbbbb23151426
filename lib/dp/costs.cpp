#include "dp/costs.hpp"

#include <algorithm>
#include <cmath>

#include "bounds/seed_heuristic.hpp"
#include "dp/letters.hpp"

namespace wavetile::dp {
namespace {

/// 16-bit cells serve if a tile's costs, and a letter with a mismatch as its limit, stay below the
/// bits of a half-precision infinity.
FormatKind select_format(const Costs& costs, int piece_count) {
  constexpr int kInfinityBits = 0x7c00;
  constexpr int kCap = Format<std::uint16_t, 1>::kCap;
  const int opening = (2 * costs.get_max_open()) + (2 * costs.steep.extend);
  const int spread =
      (costs.flat.extend * 2 * (kMaxTileCells + kLevelSteps + kGroupCells)) + opening;
  const int growth = (costs.flat.extend * kLevelSteps) + opening + costs.mismatch;
  if (spread > kCap || kCap + growth >= kInfinityBits ||
      costs.mismatch >= kInfinityBits >> kLimitShift) {
    return FormatKind::wide;
  }
  return piece_count == 2 ? FormatKind::two_pieces : FormatKind::one_piece;
}

}  // namespace

Costs make_costs(const Model& model) {
  const Penalties penalties = model.get_penalties();
  Costs costs{};
  costs.scale = penalties.match_bonus % 2 == 0 ? 1 : 2;
  costs.skip = costs.scale * penalties.match_bonus / 2;
  costs.mismatch = costs.scale * penalties.mismatch;
  const auto& ambiguous_score = model.scoring.ambiguous_score;
  costs.ambiguous = ambiguous_score
                        ? costs.scale * (model.scoring.match - *ambiguous_score) / model.penalty_gcd
                        : -1;

  Penalties symmetric = penalties;
  symmetric.mismatch = costs.mismatch;
  for (int piece = 0; piece < 2; ++piece) {
    symmetric.open[piece] *= costs.scale;
    symmetric.extend[piece][kI] = symmetric.extend[piece][kD] =
        (costs.scale * penalties.extend[piece][kI]) + costs.skip;
  }
  costs.is_steep_first = symmetric.extend[1][kI] < symmetric.extend[0][kI];
  const int flat = costs.is_steep_first ? 1 : 0;
  costs.flat = {symmetric.open[flat], symmetric.extend[flat][kI]};
  costs.steep = {symmetric.open[1 - flat], symmetric.extend[1 - flat][kI]};
  costs.format = select_format(costs, penalties.gap_piece_count);

  const SeedCosts seed_costs = get_seed_costs(symmetric, kI);
  costs.seed = seed_costs.diagonal == costs.flat.extend ? seed_costs.unmatched_seed : 0;

  // For each two bases, by mismatches alone, by mismatches and short gaps, or by gaps alone.
  const auto first_base = static_cast<double>(costs.get_gap_cost(1));
  const double unrelated =
      std::min({0.7 * costs.mismatch, 0.45 * std::sqrt(costs.mismatch * first_base),
                2.0 * costs.flat.extend});
  costs.unrelated = static_cast<int>(unrelated * kLevelSteps / 2);
  return costs;
}

}  // namespace wavetile::dp
