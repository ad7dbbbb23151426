#include "cli/exit.hpp"

#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <mutex>
#include <new>
#include <string_view>
#include <system_error>

#include "cli/log.hpp"
#include "io/file/errors.hpp"
#include "io/file/output_file.hpp"
#include "wavetile/errors.hpp"

namespace wavetile::cli {
namespace {

// Terminates with the same signal, so that the shell reports it.
extern "C" void discard_output_and_reraise(int signal) {
  io::OutputFile::discard_all();
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

[[noreturn]] void exit_with_code(ExitCode code, std::string_view message) {
  io::OutputFile::discard_all();
  log_error(message);
  std::_Exit(static_cast<int>(code));
}

}  // namespace

void install_signal_handlers() {
  // Batch schedulers end a job with the user signals. An ignored signal, as under nohup, stays so.
  for (const int signal :
       {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGALRM, SIGXCPU, SIGABRT}) {
    if (std::signal(signal, discard_output_and_reraise) == SIG_IGN) {
      std::signal(signal, SIG_IGN);
    }
  }
  std::signal(SIGPIPE, discard_output_and_reraise);
  std::signal(SIGXFSZ, SIG_IGN);  // The write then fails, with a cause to report.
}

void exit_with_error(const std::exception_ptr& error) {
  static std::mutex first_failure;
  const std::scoped_lock lock(first_failure);
  try {
    std::rethrow_exception(error);
  } catch (const OptionError& cause) {
    exit_with_code(ExitCode::usage, cause.what());
  } catch (const io::ReadError& cause) {
    exit_with_code(ExitCode::input, cause.what());
  } catch (const io::WriteError& cause) {
    exit_with_code(ExitCode::output, cause.what());
  } catch (const DeviceError& cause) {
    exit_with_code(ExitCode::device, cause.what());
  } catch (const PairLimitError& cause) {
    exit_with_code(ExitCode::limit, cause.what());
  } catch (const std::bad_alloc&) {
    exit_with_code(ExitCode::limit, "out of memory");
  } catch (const std::system_error& cause) {
    if (cause.code() == std::errc::resource_unavailable_try_again) {
      exit_with_code(ExitCode::limit,
                     "cannot start a thread: lower -j, or raise ulimit -u and ulimit -v");
    }
    exit_with_code(ExitCode::internal, cause.what());
  } catch (const std::exception& cause) {
    exit_with_code(ExitCode::internal, cause.what());
  }
}

}  // namespace wavetile::cli
