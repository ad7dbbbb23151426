#pragma once

#include <algorithm>

#include "plan/ceilings.hpp"
#include "plan/parameters.hpp"
#include "support/generator.hpp"

namespace wavetile::test {

inline plan::Parameters make_gpu_parameters(const Options& options) {
  return plan::make_parameters(make_model(options), plan::DeviceKind::gpu);
}

inline plan::Parameters make_traced_parameters(Options options = {}) {
  options.cigar = true;
  return make_gpu_parameters(options);
}

inline plan::Task make_task(int query_length, int target_length, int ceiling) {
  return {0, {0, query_length, target_length, 1}, kNoBound, ceiling};
}

/// From 1 to 2^bits, with each order of magnitude as likely as any other.
inline int draw_log_uniform(Generator& random, int bits) {
  return random.draw_integer(1, 1 << random.draw_integer(0, bits));
}

/// Penalties up to their limit, with free ends half of the time and a band a quarter of it.
inline Options make_random_options(Generator& random) {
  Options options;
  const int kind = random.draw_integer(0, 3);
  if (kind == 1) {
    options.scoring = random.make_scoring();
  } else if (kind == 2) {
    for (int* penalty :
         {&options.scoring.mismatch, &options.scoring.gap_open, &options.scoring.gap_extend,
          &options.scoring.gap_open2, &options.scoring.gap_extend2, &options.scoring.match}) {
      *penalty = std::min(draw_log_uniform(random, 11), kMaxPenalty);
    }
  }
  if (random.draw_integer(0, 1) == 0)
    options.free_ends = random.make_free_ends(draw_log_uniform(random, 14));
  if (random.draw_integer(0, 3) == 0) {
    options.band = {draw_log_uniform(random, 8) - 1, draw_log_uniform(random, 15) - 1};
  }
  options.cigar = random.draw_integer(0, 3) > 0;
  return options;
}

}  // namespace wavetile::test
