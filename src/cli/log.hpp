#pragma once

#include <cstdint>
#include <string_view>

#include "wavetile/options.hpp"

namespace wavetile::cli {

enum class Verbosity : std::uint8_t { quiet, normal, verbose };

/// Errors always show. All of these write to standard error, from any thread.
void set_verbosity(Verbosity verbosity);
void log(LogLevel level, std::string_view message);
void log_error(std::string_view message);

/// Shows a line on a terminal until the next call or the next message. Empty text clears it.
void show_status(std::string_view text);

}  // namespace wavetile::cli
