#include "wavetile/options.hpp"

#include <cmath>
#include <string>

#include "wavetile/errors.hpp"

namespace wavetile {
namespace {

void require_range(const char* name, std::int64_t value, std::int64_t min_value,
                   std::int64_t max_value = INT64_MAX) {
  if (value < min_value || value > max_value) {
    const std::string range = max_value == INT64_MAX ? "at least " + std::to_string(min_value)
                                                     : "from " + std::to_string(min_value) +
                                                           " to " + std::to_string(max_value);
    throw OptionError(std::string(name) + " must be " + range + ", not " + std::to_string(value));
  }
}

}  // namespace

void validate(const Options& options) {
  constexpr int kMaxThreads = 4096;
  const Scoring& scoring = options.scoring;
  require_range("the mismatch penalty", scoring.mismatch, 1, kMaxPenalty);
  require_range("the gap opening penalty", scoring.gap_open, 0, kMaxPenalty);
  require_range("the gap extension penalty", scoring.gap_extend, 1, kMaxPenalty);
  require_range("the second gap opening penalty", scoring.gap_open2, 0, kMaxPenalty);
  require_range("the second gap extension penalty", scoring.gap_extend2,
                scoring.gap_open2 != 0 ? 1 : 0, kMaxPenalty);
  require_range("the match bonus", scoring.match, 0, kMaxPenalty);
  if (scoring.ambiguous_score) {
    require_range("the ambiguous score", *scoring.ambiguous_score, -scoring.mismatch,
                  scoring.match);
  }
  // Written so that NaN fails.
  if (const double ratio = options.min_score_per_base.value_or(0);
      !(std::abs(ratio) <= kMaxPenalty)) {
    throw OptionError("the minimum score per base must be from " + std::to_string(-kMaxPenalty) +
                      " to " + std::to_string(kMaxPenalty) + ", not " + std::to_string(ratio));
  }

  const FreeEnds& ends = options.free_ends;
  for (const std::int64_t bases :
       {ends.query_begin, ends.query_end, ends.target_begin, ends.target_end}) {
    require_range("a free end", bases, 0);
  }
  if (options.extension) {
    require_range("the Z-drop", options.extension->z_drop, 0, Extension::kMaxZDrop);
    require_range("the end bonus", options.extension->end_bonus, 0, kMaxPenalty);
    if (scoring.match == 0) {
      throw OptionError("extension needs a match bonus, as otherwise the empty alignment is best");
    }
    if (ends != FreeEnds{}) {
      throw OptionError("extension cannot be used with free ends");
    }
  }
  if (options.max_score) {
    require_range("the maximum score", *options.max_score, 0);
    if (scoring.match > 0) {
      throw OptionError("a maximum score cannot be used with a match bonus; use a minimum score");
    }
  }
  if (options.band) {
    require_range("the band's period", options.band->period, 0);
    require_range("the band's width", options.band->width, 0);
  }

  for (const int ordinal : options.gpus) {
    require_range("a GPU's number", ordinal, 0);
  }
  require_range("the number of threads", options.threads, 0, kMaxThreads);
  require_range("the memory cap", options.memory, 0);
  require_range("the first score ceiling", options.hints.first_ceiling, 0);
  require_range("the threads per block", options.hints.threads_per_block, 0);
  require_range("the number of workers", options.hints.workers, 0);
  require_range("the batch size", options.hints.batch_size, 0);
}

std::string_view version() { return WAVETILE_VERSION; }

}  // namespace wavetile
