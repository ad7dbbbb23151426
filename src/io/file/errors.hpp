#pragma once

#include <cerrno>
#include <stdexcept>
#include <string>
#include <system_error>

namespace wavetile::io {

/// An input is missing, unreadable or malformed. The message starts with `file:line: ` or `file: `.
class ReadError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// The output cannot be created or written.
class WriteError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

inline constexpr const char* kCorruptGzipSuffix = ": the compressed file is truncated or corrupt";
inline constexpr const char* kMissingEndMarkerSuffix =
    ": the BGZF end-of-file marker is missing, so the file may be truncated";

/// `name: ` and the description of an `errno` value.
inline std::string format_system_error(const std::string& name, int error = errno) {
  return name + ": " + std::generic_category().message(error);
}

}  // namespace wavetile::io
