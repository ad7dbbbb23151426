#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <string>

#include "wavetile/options.hpp"

namespace wavetile::bench {

struct WarmRun {
  std::string input;  ///< A clean, uncompressed .seq file.
  Options options;
  std::size_t pairs = std::numeric_limits<std::size_t>::max();  ///< The most that are aligned.
  int repeats = 3;
  std::string scores;  ///< If set, the file that gets the first `score_count` scores.
  std::int64_t score_count = 1'000'000;
};

/// Times `Aligner::align` on pairs that are in memory, and prints one JSON object.
void time_warm_calls(const WarmRun& run);

}  // namespace wavetile::bench
