#pragma once

#include <type_traits>

#include "wavefront/parameters.hpp"

// The penalty sources for which the kernels are instantiated.

namespace wavetile::wavefront {

/// Run-time penalties with one gap piece, and scratch in shared memory.
struct OnePiecePenalties {
  static constexpr bool kFixed = false;
  static WT_INLINE constexpr WavefrontPenalties get_penalties(
      const WavefrontPenalties& runtime_penalties) {
    return drop_second_piece(runtime_penalties);
  }
};

/// Whether the scratch is always shared memory. The compiler then addresses it as such, and tiles
/// can stage their bases there.
template <class PenaltySource>
inline constexpr bool kSharedScratch = !std::is_same_v<PenaltySource, RuntimePenalties>;

/// Calls `visit` with the penalty source of a launch. `shared` is whether its scratch is in shared
/// memory.
template <class Visit>
decltype(auto) with_penalty_source(const Parameters& parameters, bool shared, const Visit& visit) {
  if (parameters.uses_one_piece_ring() && shared) {
    return visit(OnePiecePenalties{});
  }
  return with_penalty_source(parameters.variant, visit);
}

}  // namespace wavetile::wavefront
