#pragma once

#include <cstdint>

#include "model/model.hpp"
#include "model/packed_pair.hpp"
#include "tiling/diagonal_range.hpp"

namespace wavetile {

/// The longest target whose offsets fit 16 bits.
inline constexpr int kMax16BitTargetLength = 0xffff / kBitsPerBase;

/// The dynamic programming matrix of one pair: `n` query bases, `m` target bases, and the free ends
/// clamped to those.
struct Geometry {
  int n;
  int m;
  ReversedFreeEnds free_ends;

  [[nodiscard]] WT_INLINE int get_final_diagonal() const { return m - n; }
  [[nodiscard]] WT_INLINE DiagonalRange get_diagonals() const { return {negate(n), m + 1}; }
  [[nodiscard]] WT_INLINE DiagonalRange get_end_diagonals() const {
    return {get_final_diagonal() - free_ends.target_finish,
            get_final_diagonal() + free_ends.query_finish + 1};
  }
  /// The offset at which diagonal k leaves the matrix.
  [[nodiscard]] WT_INLINE int get_last_offset(int k) const {
    return kBitsPerBase * max(0, min(m, n + k));
  }
  /// Whether checkpoints hold 16-bit offsets.
  [[nodiscard]] WT_INLINE bool uses_16bit_offsets() const { return m <= kMax16BitTargetLength; }
};

WT_INLINE Geometry make_geometry(const Model& model, const PackedPair& pair) {
  const int n = pair.query_length;
  const int m = pair.target_length;
  const ReversedFreeEnds& free_ends = model.free_ends;
  return {n,
          m,
          {min(free_ends.query_start, n), min(free_ends.target_start, m),
           min(free_ends.query_finish, n), min(free_ends.target_finish, m)}};
}

/// The highest penalty that passes the score filter; negative if none does.
WT_INLINE int get_filter_penalty_limit(const Model& model, int query_length) {
  if (!model.has_filter()) {
    return kMaxScore;
  }
  const std::int64_t max_penalty =
      (std::int64_t{model.scoring.match} * query_length) - model.get_min_score(query_length);
  return max_penalty < 0
             ? -1
             : static_cast<int>(min<std::int64_t>(max_penalty / model.penalty_gcd, kMaxScore));
}

/// The highest penalty that a forward pass need reach for `pair`; negative if it is filtered out.
WT_INLINE int get_max_penalty(const Model& model, const Penalties& penalties,
                              const Geometry& pair) {
  const std::int64_t filter_limit = get_filter_penalty_limit(model, pair.n);
  if (model.band_width > 0) {
    // The filter applies to the rescored CIGAR, but a band may pay for an opening at every base of
    // a gap that it follows.
    const int max_base_cost =
        max(penalties.get_first_base_cost(0, kI), penalties.get_first_base_cost(1, kI));
    const int max_ratio = ((max_base_cost - 1) / penalties.get_min_extend(kI)) + 1;
    return static_cast<int>(min<std::int64_t>(filter_limit * max_ratio, kMaxScore));
  }
  // Two gaps align any pair. The probe's band is too narrow to find that alignment.
  return static_cast<int>(
      min(filter_limit, penalties.get_gap_cost(kD, pair.n) + penalties.get_gap_cost(kI, pair.m)));
}

/// The minimum cost of `length_difference` more query than target bases: skips, then one gap.
WT_INLINE std::int64_t get_length_difference_cost(const Penalties& penalties, int length_difference,
                                                  int query_skips, int target_skips) {
  if (length_difference <= 0) {
    return penalties.get_gap_cost(kI, negate(length_difference + target_skips));
  }
  return (std::int64_t{penalties.match_bonus} * min(length_difference, query_skips)) +
         penalties.get_gap_cost(kD, length_difference - query_skips);
}

WT_INLINE std::int64_t get_cost_from_start(const Penalties& penalties, const Geometry& pair,
                                           int k) {
  return get_length_difference_cost(penalties, negate(k), pair.free_ends.query_start,
                                    pair.free_ends.target_start);
}

WT_INLINE std::int64_t get_cost_to_end(const Penalties& penalties, const Geometry& pair, int k) {
  return get_length_difference_cost(penalties, k - pair.get_final_diagonal(),
                                    pair.free_ends.query_finish, pair.free_ends.target_finish);
}

/// The most query bases, up to `allowed`, that can be skipped at a cost of `score`.
WT_INLINE int get_max_skipped_bases(const Penalties& penalties, int allowed, int score) {
  return penalties.match_bonus == 0 ? allowed : min(allowed, score / penalties.match_bonus);
}

WT_INLINE int get_last_start_score(const Penalties& penalties, const Geometry& pair) {
  return static_cast<int>(min<std::int64_t>(
      std::int64_t{penalties.match_bonus} * pair.free_ends.query_start, kMaxScore));
}

/// The diagonals on which an alignment starts at `score`, which is at most `get_last_start_score`.
WT_INLINE DiagonalRange get_start_diagonals(const Penalties& penalties, const Geometry& pair,
                                            int score) {
  const int skipped = get_max_skipped_bases(penalties, pair.free_ends.query_start, score);
  if (score == 0) {
    return {negate(skipped), pair.free_ends.target_start + 1};
  }
  return {negate(skipped), -skipped + static_cast<int>(skipped * penalties.match_bonus == score)};
}

/// The diagonals that have a cell with a penalty of at most `score`.
WT_INLINE DiagonalRange get_reachable_diagonals(const Penalties& penalties, const Geometry& pair,
                                                int score) {
  const int skipped = get_max_skipped_bases(penalties, pair.free_ends.query_start, score);
  return {
      negate(skipped + penalties.get_max_gap_length(kD, score - (skipped * penalties.match_bonus))),
      pair.free_ends.target_start + penalties.get_max_gap_length(kI, score) + 1};
}

/// The diagonals from which an alignment can finish within `remaining_penalty`. No opening is
/// counted, as a gap may be open, so a retained cell depends only on retained cells.
WT_INLINE DiagonalRange prune_by_gap_cost(const Penalties& penalties, const Geometry& pair,
                                          int remaining_penalty) {
  const int skipped =
      get_max_skipped_bases(penalties, pair.free_ends.query_finish, remaining_penalty);
  const int gap =
      (remaining_penalty - (skipped * penalties.match_bonus)) / penalties.get_min_extend(kD);
  return {pair.get_end_diagonals().lo - (remaining_penalty / penalties.get_min_extend(kI)),
          pair.get_final_diagonal() + skipped + gap + 1};
}

/// The maximum number of CIGAR operations in an alignment with a penalty of at most `score`.
WT_INLINE int get_max_op_count(const Penalties& penalties, const Geometry& pair, int score) {
  const int bases = pair.n + pair.m;
  return min((2 * min(score / penalties.get_min_edit_cost(), bases)) + 1, bases);
}

}  // namespace wavetile
