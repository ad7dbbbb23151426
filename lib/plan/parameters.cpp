#include "plan/parameters.hpp"

#include <algorithm>

namespace wavetile::plan {
namespace {

tuning::WavefrontRates get_wavefront_rates(const wavefront::Parameters& parameters,
                                           const tuning::DeviceRates& device) {
  tuning::WavefrontRates rates =
      parameters.variant != wavefront::PenaltyVariant::runtime ? device.fixed_penalties
      : parameters.penalties.gap_piece_count == 2              ? device.two_piece_ring
                                                               : device.one_piece_ring;
  const float depth =
      std::max(1.0F, static_cast<float>(parameters.penalties.rows) / tuning::kTypicalRingRows);
  rates.cell *= depth;
  rates.score *= depth;
  rates.probe_score *= depth;
  return rates;
}

}  // namespace

Parameters make_parameters(const Model& model, DeviceKind device) {
  const tuning::DeviceRates& rates =
      device == DeviceKind::gpu ? tuning::kGpuRates : tuning::kCpuRates;
  const wavefront::Parameters parameters = wavefront::make_parameters(model);
  const dp::Costs costs = dp::make_costs(model);
  return {parameters, costs, get_wavefront_rates(parameters, rates),
          costs.format == dp::FormatKind::one_piece    ? rates.one_piece_dp
          : costs.format == dp::FormatKind::two_pieces ? rates.two_piece_dp
                                                       : rates.wide_dp};
}

}  // namespace wavetile::plan
