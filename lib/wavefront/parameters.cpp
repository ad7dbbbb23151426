#include "wavefront/parameters.hpp"

#include "support/tuning.hpp"
#include "wavefront/range_policies.hpp"

namespace wavetile::wavefront {
namespace {

PenaltyVariant select_variant(const WavefrontPenalties& penalties) {
  for (const PenaltyVariant variant : {PenaltyVariant::affine_2_3_1, PenaltyVariant::edit}) {
    const auto matches = [&](auto source) { return source.get_penalties(penalties) == penalties; };
    if (with_penalty_source(variant, matches)) {
      return variant;
    }
  }
  return PenaltyVariant::runtime;
}

}  // namespace

Parameters make_parameters(const Model& model) {
  const WavefrontPenalties penalties = make_wavefront_penalties(model.get_penalties());
  Parameters parameters{model, penalties, select_variant(penalties), penalties.scores_per_level};
  if (model.band_width > 0) {
    parameters.band_width = round_band_width(model.band_width);
  }
  if (model.band_period > 0) {
    parameters.period = max(model.band_period, penalties.rows / tuning::kMaxBandRowsPerScore);
  }
  return parameters;
}

}  // namespace wavetile::wavefront
