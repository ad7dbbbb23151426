#include "plan/device_limits.hpp"

#include <algorithm>

#include "plan/layout.hpp"
#include "support/checked_cast.hpp"

namespace wavetile::plan {
namespace {

int get_model_occupancy(const DeviceLimits& device, const BlockShape& block) {
  constexpr std::int64_t kAllocationUnit = 128;
  const std::int64_t bytes = block.shared ? block.scratch_words * kElementBytes : 0;
  return checked_cast<int>(device.shared_per_multiprocessor /
                           round_up(bytes + kReservedSharedBytes, kAllocationUnit));
}

tuning::ArchitectureFactors get_architecture_factors(int compute_capability) {
  if (compute_capability < 80) {
    return tuning::kSm75Factors;
  }
  if (compute_capability < 90) {
    return tuning::kSm80Factors;
  }
  return compute_capability < 110 ? tuning::kDpxFactors : tuning::kSm120Factors;
}

}  // namespace

BlockShape add_resident_count(const Parameters& parameters, const DeviceLimits& device,
                              Kernel kernel, BlockShape block, int max_warps) {
  const int occupancy = device.get_occupancy ? device.get_occupancy(parameters, kernel, block)
                                             : get_model_occupancy(device, block);
  block.resident = device.multiprocessors * std::clamp(occupancy, 1, max_warps / block.warps);
  return block;
}

Parameters make_parameters(const Model& model, const DeviceLimits& device) {
  Parameters parameters = make_parameters(model, DeviceKind::gpu);
  const float size_factor =
      tuning::kReferenceMultiprocessors / static_cast<float>(device.multiprocessors);
  const tuning::ArchitectureFactors factors = get_architecture_factors(device.compute_capability);

  tuning::WavefrontRates& wavefront = parameters.wavefront_rates;
  wavefront.cell *= size_factor * factors.wavefront;
  wavefront.score *= size_factor;
  wavefront.probe_score *= size_factor;

  // 32-bit cells use no DPX instruction.
  const float dp_factor =
      size_factor * (parameters.costs.format == dp::FormatKind::wide ? 1 : factors.dp);
  parameters.dp_rates.cell *= dp_factor;
  parameters.dp_rates.step *= dp_factor;
  parameters.dp_rates.probe_step *= dp_factor;
  return parameters;
}

}  // namespace wavetile::plan
