#pragma once

#include "tiling/geometry.hpp"
#include "tiling/store_plan.hpp"
#include "wavefront/parameters.hpp"

namespace wavetile::wavefront {

/// The cells under a ceiling: about ceiling^2 / 2 for penalties 2,3,1 and equal lengths.
struct Region {
  double cells;
  double max_width;
};

Region get_region(const Parameters& parameters, const Geometry& pair, int ceiling);

Footprint get_footprint(const Parameters& parameters, const Geometry& pair, int ceiling,
                        const Region& region);

}  // namespace wavetile::wavefront
