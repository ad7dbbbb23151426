#include "cli/log.hpp"

#include <spdlog/logger.h>
#include <spdlog/sinks/stdout_sinks.h>

#include <cstdio>
#include <memory>
#include <mutex>

namespace wavetile::cli {
namespace {

struct Console {
  Console() { logger.set_pattern("%n: %l: %v"); }

  void clear_status() {
    if (is_status_shown) {
      std::fputs("\r\033[K", stderr);
      is_status_shown = false;
    }
  }

  std::mutex mutex;
  spdlog::logger logger{"wavetile", std::make_shared<spdlog::sinks::stderr_sink_st>()};
  bool is_status_shown = false;
};

Console& get_console() {
  static Console instance;
  return instance;
}

void write_message(spdlog::level::level_enum level, std::string_view message) {
  const std::scoped_lock lock(get_console().mutex);
  if (get_console().logger.should_log(level)) {
    get_console().clear_status();
    get_console().logger.log(level, spdlog::string_view_t(message.data(), message.size()));
  }
}

}  // namespace

void set_verbosity(Verbosity verbosity) {
  get_console().logger.set_level(verbosity == Verbosity::quiet    ? spdlog::level::err
                                 : verbosity == Verbosity::normal ? spdlog::level::info
                                                                  : spdlog::level::debug);
}

void log(LogLevel level, std::string_view message) {
  write_message(level == LogLevel::debug  ? spdlog::level::debug
                : level == LogLevel::info ? spdlog::level::info
                                          : spdlog::level::warn,
                message);
}

void log_error(std::string_view message) { write_message(spdlog::level::err, message); }

void show_status(std::string_view text) {
  const std::scoped_lock lock(get_console().mutex);
  get_console().clear_status();
  if (!text.empty()) {
    std::fwrite(text.data(), 1, text.size(), stderr);
    get_console().is_status_shown = true;
  }
}

}  // namespace wavetile::cli
