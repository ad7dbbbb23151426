#pragma once

#include <cstdint>

#include "model/penalties.hpp"

namespace wavetile::wavefront {

// Matrix 0 is M; then come I and D of each gap piece.
inline constexpr int kM = 0;
inline constexpr int kMaxMatrices = 5;
WT_INLINE constexpr int get_gap_matrix(int piece, int gap_type) {
  return 1 + (2 * piece) + gap_type;
}

/// The penalties, and the shape of the wavefronts and tiles that follows from them.
struct WavefrontPenalties : Penalties {
  int m_depth;           ///< How many earlier rows of M the recurrence reads.
  int rows;              ///< Rows of a checkpoint: `get_depth` of each matrix.
  int scores_per_level;  ///< Scores in a level.
  int halo;              ///< Diagonals at each edge of a tile that become invalid during a level.

  bool operator==(const WavefrontPenalties&) const = default;

  [[nodiscard]] WT_INLINE constexpr int get_matrix_count() const {
    return 1 + (2 * gap_piece_count);
  }
  [[nodiscard]] WT_INLINE constexpr int get_depth(int matrix) const {
    return matrix == kM ? m_depth : extend[(matrix - 1) / 2][(matrix - 1) % 2];
  }
  /// The rows of the gap matrices up to and including this one.
  [[nodiscard]] WT_INLINE constexpr int get_gap_rows_through(int matrix) const {
    return get_depth(1) + (matrix > 1 ? get_depth(2) : 0) + (matrix > 2 ? get_depth(3) : 0) +
           (matrix > 3 ? get_depth(4) : 0);
  }
};

/// Sets `m_depth` and `rows` from the other fields.
WT_INLINE constexpr WavefrontPenalties add_row_counts(WavefrontPenalties penalties) {
  penalties.m_depth = max(penalties.mismatch, max(penalties.get_first_base_cost(0, kD),
                                                  penalties.get_first_base_cost(1, kD)));
  penalties.rows =
      penalties.m_depth + (penalties.gap_piece_count > 0
                               ? penalties.get_gap_rows_through(penalties.get_matrix_count() - 1)
                               : 0);
  return penalties;
}

WT_INLINE constexpr WavefrontPenalties make_wavefront_penalties(const Penalties& base) {
  WavefrontPenalties penalties = add_row_counts({base, 0, 0, 0, 0});

  // A level has at least as many scores as its checkpoint has rows, so that copying does not
  // dominate, unless the halo would exceed 32.
  const int slope = penalties.get_min_extend(kI);
  penalties.scores_per_level = 16;
  while (penalties.scores_per_level < penalties.rows &&
         2 * penalties.scores_per_level <= 32 * slope) {
    penalties.scores_per_level *= 2;
  }
  penalties.halo = round_up((penalties.scores_per_level + slope - 1) / slope, 8);
  return penalties;
}

/// The same penalties without the second gap piece, in fewer rows.
WT_INLINE constexpr WavefrontPenalties drop_second_piece(WavefrontPenalties penalties) {
  penalties.gap_piece_count = 1;
  penalties.open[1] = penalties.open[0];
  penalties.extend[1][kI] = penalties.extend[0][kI];
  penalties.extend[1][kD] = penalties.extend[0][kD];
  return add_row_counts(penalties);
}

/// The same penalties, with the row counts of a `FullLevel`.
WT_INLINE constexpr WavefrontPenalties add_full_level_rows(WavefrontPenalties penalties) {
  const int gap_rows = penalties.rows - penalties.m_depth;
  penalties.m_depth = penalties.rows + penalties.scores_per_level;
  penalties.rows = penalties.m_depth + gap_rows;
  return penalties;
}

/// A penalty source with compile-time values, which lets a warp keep its wavefronts in registers.
template <int Mismatch, int Open, int Extend>
struct FixedPenalties {
  static constexpr bool kFixed = true;
  static constexpr int kRows =
      (Mismatch > Open + Extend ? Mismatch : Open + Extend) + (Open > 0 ? 2 * Extend : 0);
  static WT_INLINE constexpr WavefrontPenalties get_penalties(
      const WavefrontPenalties& /*runtime_penalties*/ = {}) {
    constexpr WavefrontPenalties kPenalties =
        make_wavefront_penalties(make_penalties({Mismatch, Open, Extend}, 1));
    return kPenalties;
  }
};

struct RuntimePenalties {
  static constexpr bool kFixed = false;
  static WT_INLINE constexpr WavefrontPenalties get_penalties(
      const WavefrontPenalties& runtime_penalties) {
    return runtime_penalties;
  }
};

enum class PenaltyVariant : std::uint8_t { affine_2_3_1, edit, runtime };

/// Calls `visit` with the penalty source of `variant`.
template <class Visit>
decltype(auto) with_penalty_source(PenaltyVariant variant, const Visit& visit) {
  switch (variant) {
    case PenaltyVariant::affine_2_3_1:
      return visit(FixedPenalties<2, 3, 1>{});
    case PenaltyVariant::edit:
      return visit(FixedPenalties<1, 0, 1>{});
    default:
      return visit(RuntimePenalties{});
  }
}

}  // namespace wavetile::wavefront
