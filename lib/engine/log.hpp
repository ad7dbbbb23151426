#pragma once

#include <sstream>

#include "wavetile/options.hpp"

namespace wavetile::engine {

template <class... Parts>
void log(const Options& options, LogLevel level, const Parts&... parts) {
  if (options.log) {
    std::ostringstream message;
    (message << ... << parts);
    options.log(level, message.view());
  }
}

}  // namespace wavetile::engine
