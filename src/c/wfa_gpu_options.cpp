#include "wfa_gpu_options.hpp"

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <tuple>

#include "wavetile/errors.hpp"

namespace wavetile::c {
namespace {

static_assert(WFAGPU_UNLIMITED == FreeEnds::kAll);

Device convert_device(wfagpu_device_t device) {
  switch (device) {
    case WFAGPU_DEVICE_AUTO:
      return Device::automatic;
    case WFAGPU_DEVICE_CPU:
      return Device::cpu;
    case WFAGPU_DEVICE_GPU:
      return Device::gpu;
  }
  throw OptionError("device " + std::to_string(device) + " is not a wfagpu_device_t");
}

Scoring convert_scoring(const wfa_alignment_options_t& options) {
  return {.mismatch = options.penalties.x,
          .gap_open = options.penalties.o,
          .gap_extend = options.penalties.e,
          .gap_open2 = options.gap_open2,
          .gap_extend2 = options.gap_extend2,
          .match = options.match,
          .ambiguous_score =
              options.has_ambiguous_score ? std::optional(options.ambiguous_score) : std::nullopt};
}

FreeEnds convert_free_ends(const wfagpu_free_ends_t& ends) {
  return {.query_begin = ends.query_begin,
          .query_end = ends.query_end,
          .target_begin = ends.target_begin,
          .target_end = ends.target_end};
}

}  // namespace

wfa_alignment_options_t get_default_options() {
  const Options defaults;
  wfa_alignment_options_t options{};
  set_scoring(options, defaults.scoring);
  options.gpu = defaults.gpus.front();
  options.band = BAND_NONE;
  options.max_score = WFAGPU_UNLIMITED;
  options.min_score = -WFAGPU_UNLIMITED;
  return options;
}

void set_scoring(wfa_alignment_options_t& options, const Scoring& scoring) {
  options.penalties = {.x = scoring.mismatch, .o = scoring.gap_open, .e = scoring.gap_extend};
  options.gap_open2 = scoring.gap_open2;
  options.gap_extend2 = scoring.gap_extend2;
  options.match = scoring.match;
  options.has_ambiguous_score = scoring.ambiguous_score.has_value();
  options.ambiguous_score = scoring.ambiguous_score.value_or(0);
}

void set_mode(wfa_alignment_options_t& options, std::string_view name) {
  Options named;
  wavetile::set_mode(named, name);
  const FreeEnds& ends = named.free_ends;
  options.extension = named.extension.has_value();
  options.free_ends = {.query_begin = ends.query_begin,
                       .query_end = ends.query_end,
                       .target_begin = ends.target_begin,
                       .target_end = ends.target_end};
}

Options convert_options(const wfa_alignment_options_t& options) {
  Options result;
  result.scoring = convert_scoring(options);
  result.free_ends = convert_free_ends(options.free_ends);
  result.cigar = options.compute_cigar;
  if (options.max_score != WFAGPU_UNLIMITED) result.max_score = options.max_score;
  if (options.min_score > -WFAGPU_UNLIMITED) result.min_score = options.min_score;
  if (options.min_score_per_base != 0) result.min_score_per_base = options.min_score_per_base;
  if (options.extension)
    result.extension = {.z_drop = options.z_drop, .end_bonus = options.end_bonus};
  if (options.band > 0) result.band = Band{.period = options.band, .width = options.band_width};

  result.device = convert_device(options.device);
  result.gpus.clear();
  if (options.gpu != -1) result.gpus.push_back(options.gpu);
  result.threads = options.threads;
  result.memory = options.memory;
  result.hints = {
      .first_ceiling = std::max(options.max_error, 0),
      .threads_per_block = std::max(options.threads_per_block, 0),
      .workers = options.num_workers == WFAGPU_ALL_WORKERS ? 0 : std::max(options.num_workers, 0),
      .batch_size = static_cast<std::int64_t>(std::min<std::size_t>(options.batch_size, INT64_MAX)),
  };
  return result;
}

bool are_equivalent(const wfa_alignment_options_t& a, const wfa_alignment_options_t& b) {
  const auto make_key = [](const wfa_alignment_options_t& o) {
    return std::tuple(convert_scoring(o), convert_free_ends(o.free_ends), o.compute_cigar,
                      o.max_score, o.min_score, o.min_score_per_base, o.extension, o.z_drop,
                      o.end_bonus, o.band, o.band_width, o.device, o.gpu, o.threads, o.memory,
                      o.max_error, o.threads_per_block, o.num_workers, o.batch_size);
  };
  return make_key(a) == make_key(b);
}

}  // namespace wavetile::c
