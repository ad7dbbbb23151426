#pragma once

#include <cstdint>
#include <memory>

#include "io/file/input_path.hpp"
#include "io/paf/paf_grouper.hpp"
#include "io/pairs/mapping.hpp"
#include "io/pairs/source.hpp"

namespace wavetile::io {

/// Pairs the spans that each line of a PAF file names. Each `Mapping::context` has the flanks that
/// `flank_limits` allows.
std::unique_ptr<Source> open_paf(const InputPath& paf, InputPath queries, InputPath targets,
                                 int thread_count, const PafSelection& selection,
                                 const FlankLimits& flank_limits);

}  // namespace wavetile::io
