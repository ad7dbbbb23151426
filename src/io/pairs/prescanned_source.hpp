#pragma once

#include <memory>

#include "io/pairs/input_prescan.hpp"
#include "io/pairs/source.hpp"
#include "io/sequence/shard.hpp"

namespace wavetile::io {

/// Yields one shard of a source that has been prescanned and then reopened.
std::unique_ptr<Source> open_prescanned(std::unique_ptr<Source> source, InputPrescan prescan,
                                        const Shard& shard);

}  // namespace wavetile::io
