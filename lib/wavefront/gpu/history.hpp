#pragma once

#include <type_traits>

#include "wavefront/gpu/register_history.hpp"
#include "wavefront/gpu/ring_history.hpp"

namespace wavetile::wavefront {

/// The live wavefronts of a tile with N diagonals per lane.
template <class L, class PenaltySource, int N>
using History = std::conditional_t<PenaltySource::kFixed, RegisterHistory<L, PenaltySource, N>,
                                   RingHistory<L, N>>;

}  // namespace wavetile::wavefront
