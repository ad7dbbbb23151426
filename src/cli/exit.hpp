#pragma once

#include <cstdint>
#include <exception>
#include <stdexcept>
#include <string>

#include "wavetile/errors.hpp"

namespace wavetile::cli {

enum class ExitCode : std::uint8_t {
  success = 0,
  internal = 1,
  usage = 2,      ///< `OptionError`
  input = 3,      ///< `io::ReadError`
  output = 4,     ///< `io::WriteError`
  device = 5,     ///< `DeviceError`
  limit = 6,      ///< `PairLimitError`, `std::bad_alloc`
  incorrect = 7,  ///< `--check` found a wrong result.
};

/// A `LimitError` that names its pair as the user does, not by its index in a batch.
class PairLimitError : public std::runtime_error {
 public:
  PairLimitError(const std::string& location, const LimitError& error)
      : std::runtime_error(location + ": " + error.cause()) {}
};

/// Makes the signals that end the process remove unfinished output first.
void install_signal_handlers();

/// Logs the error, removes unfinished output and ends the process, from any thread. It waits for no
/// other thread, as one may be blocked on a pipe or be inside a failed device.
[[noreturn]] void exit_with_error(const std::exception_ptr& error);

}  // namespace wavetile::cli
