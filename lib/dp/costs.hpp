#pragma once

#include <cstdint>

#include "tiling/geometry.hpp"

// The DP minimises a cost in which a match is free and both sequences are charged alike: a match
// bonus A becomes A / 2 for each base that is not matched. Its recurrence then has the same gap
// costs on both sides.

namespace wavetile::dp {

/// The highest ceiling, in the DP's units.
inline constexpr int kMaxCeiling = 1 << 30;
/// Costs saturate here. It is above every ceiling, and a tile's range more still fits an int.
inline constexpr int kMaxCost = kMaxCeiling + (1 << 28);

struct GapPiece {
  int open;
  int extend;

  [[nodiscard]] WT_INLINE constexpr std::int64_t get_cost(std::int64_t length) const {
    return open + (length * extend);
  }
};

/// The cells of tiles and checkpoints: 16 bits with one or two gap pieces, or 32 bits with two.
enum class FormatKind : std::uint8_t { one_piece, two_pieces, wide };

struct Costs {
  int mismatch;
  int ambiguous;   ///< Of a column with a letter other than ACGT; negative if letters just compare.
  GapPiece flat;   ///< The piece with the cheaper extension.
  GapPiece steep;  ///< The other one, or the same again.
  int skip;        ///< Of a base in a free end.
  int scale;       ///< Cost for each unit of the model's penalty: 2 if the bonus is odd, else 1.
  int seed;        ///< The least that an unmatched seed adds to the cost of a change of diagonal.
  int unrelated;   ///< About what random DNA costs for each 64 antidiagonals.
  FormatKind format;
  bool is_steep_first;  ///< Whether `steep` is the user's first piece, which wins ties.

  [[nodiscard]] WT_INLINE constexpr int get_max_open() const { return max(flat.open, steep.open); }
  [[nodiscard]] WT_INLINE constexpr std::int64_t get_gap_cost(std::int64_t length) const {
    return length <= 0 ? 0 : min(flat.get_cost(length), steep.get_cost(length));
  }
  /// Of leaving `length` bases of one sequence unaligned at an end, of which `free_length` may be
  /// skipped.
  [[nodiscard]] WT_INLINE constexpr std::int64_t get_overhang_cost(int length,
                                                                   int free_length) const {
    return (std::int64_t{skip} * min(length, free_length)) + get_gap_cost(length - free_length);
  }
};

/// The costs of `model`.
Costs make_costs(const Model& model);

/// Whether a column of the pair can cost something other than 0 or a mismatch: one before a free
/// end, or one with an ambiguous letter.
WT_INLINE bool needs_limits(const Costs& costs, const Geometry& pair, int plane_count) {
  return pair.free_ends.has_any() || (costs.ambiguous >= 0 && plane_count > 1);
}

/// The cost of an alignment of `pair` that has `penalty`.
WT_INLINE std::int64_t convert_to_cost(const Costs& costs, const Geometry& pair, int penalty) {
  return (std::int64_t{costs.scale} * penalty) +
         (std::int64_t{costs.skip} * pair.get_final_diagonal());
}

/// The same for a ceiling, which it keeps within -1 and kMaxCeiling.
WT_INLINE int get_cost_ceiling(const Costs& costs, const Geometry& pair, int penalty) {
  return static_cast<int>(
      max<std::int64_t>(-1, min<std::int64_t>(convert_to_cost(costs, pair, penalty), kMaxCeiling)));
}

/// The inverse of convert_to_cost, rounded down.
WT_INLINE std::int64_t convert_to_penalty(const Costs& costs, const Geometry& pair, int cost) {
  return (cost - (std::int64_t{costs.skip} * pair.get_final_diagonal())) >> (costs.scale - 1);
}

/// The cost of the first cell of diagonal k.
WT_INLINE std::int64_t get_start_cost(const Costs& costs, const Geometry& pair, int k) {
  return k > 0 ? costs.get_overhang_cost(k, pair.free_ends.target_start)
               : costs.get_overhang_cost(negate(k), pair.free_ends.query_start);
}

/// The cost of finishing from the last cell of diagonal k.
WT_INLINE std::int64_t get_finish_cost(const Costs& costs, const Geometry& pair, int k) {
  const int difference = k - pair.get_final_diagonal();
  return difference > 0 ? costs.get_overhang_cost(difference, pair.free_ends.query_finish)
                        : costs.get_overhang_cost(negate(difference), pair.free_ends.target_finish);
}

/// The diagonals that an alignment of at most `ceiling` can visit, with a margin of two a side.
WT_INLINE DiagonalRange get_band(const Costs& costs, const Geometry& pair, int ceiling) {
  const std::int64_t extend = costs.flat.extend;
  // The furthest diagonal on one side, given the free bases and the final diagonal on that side.
  const auto get_reach = [&](int free_start, int free_finish, int final_diagonal,
                             int length) WT_LAMBDA {
    const std::int64_t start = (extend - costs.skip) * free_start;
    const std::int64_t finish = ((extend - costs.skip) * free_finish) + (extend * final_diagonal);
    const std::int64_t reach =
        min(min(ceiling + start, ceiling + finish), (ceiling + start + finish) / 2) / extend;
    return static_cast<int>(max<std::int64_t>(min<std::int64_t>(reach, length), -kMaxCeiling)) + 2;
  };
  const ReversedFreeEnds& free = pair.free_ends;
  return {negate(get_reach(free.query_start, free.target_finish, pair.n - pair.m, pair.n)),
          get_reach(free.target_start, free.query_finish, pair.m - pair.n, pair.m) + 1};
}

}  // namespace wavetile::dp
