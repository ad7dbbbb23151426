#pragma once

#include <memory>

#include "cli/settings.hpp"
#include "io/output/format.hpp"
#include "io/pairs/source.hpp"

namespace wavetile::cli {

std::unique_ptr<io::Source> open_source(const Settings& settings);

std::unique_ptr<io::Format> make_format(const Settings& settings, const io::Source& source);

}  // namespace wavetile::cli
