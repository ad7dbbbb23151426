#pragma once

#include <cstdint>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "cli/log.hpp"
#include "io/pairs/input_chunk.hpp"

namespace wavetile::cli {

/// Logs a chunk's slow pairs by their numbers in the input. A chunk is submitted before the pairs
/// ahead of it are counted, so warnings are buffered until then. Thread-safe.
class SlowPairLog {
 public:
  void add_warning(std::int64_t pair_index, std::string_view cause) {
    const std::scoped_lock lock(mutex_);
    warnings_.emplace_back(pair_index, cause);
    flush_warnings();
  }

  void set_first_pair_index(std::int64_t index) {
    const std::scoped_lock lock(mutex_);
    first_pair_index_ = index;
    flush_warnings();
  }

 private:
  void flush_warnings() {
    if (!first_pair_index_) {
      return;
    }
    const std::int64_t first_pair_index = *first_pair_index_;
    for (const auto& [pair_index, cause] : std::exchange(warnings_, {})) {
      log(LogLevel::warning,
          io::format_pair_location(nullptr, first_pair_index, pair_index) + ": " + cause);
    }
  }

  std::mutex mutex_;  // Guards all below.
  std::optional<std::int64_t> first_pair_index_;
  std::vector<std::pair<std::int64_t, std::string>> warnings_;
};

}  // namespace wavetile::cli
