#pragma once

#include <cstdlib>
#include <string_view>

#include "wavetile/options.hpp"

namespace wavetile::test {

inline bool is_gpu_required() {
  const char* required = std::getenv("WAVETILE_REQUIRE_GPU");
  return required != nullptr && std::string_view(required) == "1";
}

/// With CIGARs, on the GPU if one is required and otherwise on the CPU.
inline Options make_api_options() {
  Options options;
  options.cigar = true;
  options.device = is_gpu_required() ? Device::gpu : Device::cpu;
  return options;
}

}  // namespace wavetile::test
