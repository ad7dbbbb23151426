#include "model/model.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "support/checked_cast.hpp"
#include "support/tuning.hpp"

namespace wavetile {
namespace {

/// The first piece wins ties, so a second piece that is never cheaper is never used.
Scoring drop_unused_gap_piece(Scoring scoring) {
  if (scoring.gap_extend2 == 0 ||
      (scoring.gap_open2 >= scoring.gap_open && scoring.gap_extend2 >= scoring.gap_extend)) {
    scoring.gap_open2 = scoring.gap_extend2 = 0;
  }
  return scoring;
}

int compute_gcd(const Scoring& scoring) {
  int gcd = scoring.mismatch;
  for (const int value :
       {scoring.gap_open, scoring.gap_extend, scoring.gap_open2, scoring.gap_extend2, scoring.match,
        scoring.ambiguous_score.value_or(0)}) {
    gcd = std::gcd(gcd, value);
  }
  return gcd;
}

int clamp_free_end(std::int64_t bases) {
  return checked_cast<int>(std::min(bases, kMaxSequenceLength));
}

std::int64_t combine_score_filters(const Options& options) {
  // Larger than any score, and small enough that sums with it do not overflow.
  constexpr std::int64_t kMaxMagnitude = std::int64_t{1} << 60;
  std::int64_t min_score = kNoMinimum;
  if (options.min_score) {
    min_score = std::clamp(*options.min_score, -kMaxMagnitude, kMaxMagnitude);
  }
  if (options.max_score) {
    min_score = std::max(min_score, -std::min(*options.max_score, kMaxMagnitude));
  }
  return min_score;
}

int select_band_width(const Band& band, const Hints& hints) {
  const std::int64_t width = band.width > 0                ? band.width
                             : hints.threads_per_block > 0 ? hints.threads_per_block
                                                           : tuning::kDefaultBandWidth;
  return checked_cast<int>(std::min<std::int64_t>(width, kMaxBandWidth));
}

/// Whether a band of `width` diagonals can give the right alignment, and save work.
bool is_band_useful(const Model& model, int width) {
  // A band covers only some of the diagonals on which an alignment may start or finish.
  if (model.free_ends.has_any() || model.is_extension()) {
    return false;
  }
  // Under a filter this strict, the mean exact wavefront is no wider than the band.
  const std::int64_t max_exact_penalty =
      std::int64_t{2} * width * model.get_penalties().get_min_extend(kI) * model.penalty_gcd;
  return model.scoring.match > 0 || model.min_score < -max_exact_penalty;
}

}  // namespace

Model make_model(const Options& options) {
  Model model{};
  model.scoring = drop_unused_gap_piece(options.scoring);
  model.penalty_gcd = compute_gcd(model.scoring);
  const FreeEnds& ends = options.free_ends;
  model.free_ends = {clamp_free_end(ends.query_end), clamp_free_end(ends.target_end),
                     clamp_free_end(ends.query_begin), clamp_free_end(ends.target_begin)};
  model.min_score = combine_score_filters(options);
  model.min_score_per_base = options.min_score_per_base
                                 ? std::llround(*options.min_score_per_base * kMillion)
                                 : kNoMinimum;
  model.algorithm = options.algorithm;
  if (const auto& extension = options.extension) {
    model.z_drop = extension->z_drop > 0 ? checked_cast<int>(extension->z_drop)
                                         : tuning::kDefaultZDropMatches * model.scoring.match;
    model.end_bonus = extension->end_bonus;
  }
  const int band_width = options.band ? select_band_width(*options.band, options.hints) : 0;
  if (options.band && options.algorithm != Algorithm::dp && is_band_useful(model, band_width)) {
    model.band_width = band_width;
    const std::int64_t period = std::min<std::int64_t>(options.band->period, kMaxScore);
    // NOLINTNEXTLINE(clang-analyzer-core.DivideZero): a valid mismatch penalty is positive
    model.band_period = checked_cast<int>((period + model.penalty_gcd - 1) / model.penalty_gcd);
  }
  // A band's score is that of its CIGAR, so it is traced even without `options.cigar`.
  model.trace = options.cigar || model.band_width > 0;
  return model;
}

}  // namespace wavetile
