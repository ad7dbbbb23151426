#pragma once

#include <functional>
#include <string>
#include <string_view>

namespace wavetile::io {

/// Sets the receiver of the process's warnings about files. Without one they are dropped.
void set_warning_handler(std::function<void(std::string_view)> handler);

/// Passes `message` to the handler, once however often a file is read. Thread-safe. Messages are
/// stored, so report a file, not each of its records.
void report_warning(const std::string& message);

}  // namespace wavetile::io
