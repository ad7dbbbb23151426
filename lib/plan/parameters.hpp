#pragma once

#include "dp/costs.hpp"
#include "support/tuning.hpp"
#include "wavefront/parameters.hpp"

namespace wavetile::plan {

enum class DeviceKind : std::uint8_t { cpu, gpu };

/// A model with what both algorithms derive from it, and what they cost on one kind of device.
struct Parameters : wavefront::Parameters {
  dp::Costs costs;
  tuning::WavefrontRates wavefront_rates;
  tuning::DpRates dp_rates;

  /// The penalty per base of both sequences above which the DP's probe is the cheaper one.
  [[nodiscard]] WT_INLINE float get_max_probe_rate() const {
    return dp_rates.probe_step / wavefront_rates.probe_score;
  }
};

Parameters make_parameters(const Model& model, DeviceKind device);

}  // namespace wavetile::plan
