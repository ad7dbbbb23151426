#pragma once

#include <cstdint>

#include "model/packed_pair.hpp"
#include "model/penalties.hpp"
#include "wavetile/options.hpp"

namespace wavetile {

// `int` suffices within one pair: a sequence has under 2^28 bases, so doubled offsets and sums of
// two lengths stay under 2^30, and penalties are limited to kMaxScore.
inline constexpr int kMaxScore = 1 << 30;
/// An upper bound on the penalty that is not known.
inline constexpr int kNoBound = INT32_MAX;
/// `Model::min_score` without a score filter.
inline constexpr std::int64_t kNoMinimum = INT64_MIN;
inline constexpr std::int64_t kMillion = 1'000'000;

/// The bases that an alignment may skip. The kernels align the reversed sequences, so that
/// traceback yields operations in forward order: `*_start` is the user's `*_end`, and `*_finish`
/// the user's `*_begin`.
struct ReversedFreeEnds {
  int query_start;
  int target_start;
  int query_finish;
  int target_finish;

  [[nodiscard]] WT_INLINE constexpr bool has_any() const {
    return (query_start | target_start | query_finish | target_finish) != 0;
  }
};

/// What the user asked to compute, for all pairs. Each algorithm derives its parameters from it.
struct Model {
  Scoring scoring;  ///< Without a second gap piece that is never cheaper than the first.
  int penalty_gcd;  ///< Of the fields of `scoring`: the unit of all penalties and ceilings.
  ReversedFreeEnds free_ends;
  bool trace;              ///< Whether a CIGAR is computed.
  int band_width;          ///< In diagonals; 0 for exact alignment.
  int band_period;         ///< Penalty between re-centerings of the band; 0 for the default.
  std::int64_t min_score;  ///< The score filter, in the units of `scoring`.
  std::int64_t min_score_per_base;  ///< In millionths of those; kNoMinimum without that filter.
  Algorithm algorithm;
  // In the units of `scoring`. Only the search for an extension's end reads these two; the prefixes
  // up to that end are then aligned globally, under this same model.
  int z_drop;  ///< 0 if the mode is not extension.
  int end_bonus;

  [[nodiscard]] constexpr bool is_extension() const { return z_drop > 0; }

  [[nodiscard]] WT_INLINE constexpr Penalties get_penalties() const {
    return make_penalties(scoring, penalty_gcd);
  }
  [[nodiscard]] WT_INLINE constexpr bool has_filter() const {
    return min_score != kNoMinimum || min_score_per_base != kNoMinimum;
  }
  /// The lowest score that passes the filters.
  [[nodiscard]] WT_INLINE constexpr std::int64_t get_min_score(int query_length) const {
    if (min_score_per_base == kNoMinimum) {
      return min_score;
    }
    const std::int64_t product = min_score_per_base * query_length;
    return max(min_score, (product + (product > 0 ? kMillion - 1 : 0)) / kMillion);
  }
  /// Whether the ambiguous score applies to a letter of the pair.
  [[nodiscard]] WT_INLINE constexpr bool has_ambiguous_columns(const PackedPair& pair) const {
    return pair.planes > 1 && scoring.ambiguous_score.has_value();
  }
  [[nodiscard]] WT_INLINE constexpr bool requires_dp(const PackedPair& pair) const {
    return algorithm == Algorithm::dp || has_ambiguous_columns(pair);
  }
  [[nodiscard]] WT_INLINE constexpr bool is_global_exact() const {
    return band_width == 0 && !free_ends.has_any();
  }
};

/// `options` must have passed `validate`.
Model make_model(const Options& options);

}  // namespace wavetile
