#include "plan/quick_pass.hpp"

#include <algorithm>

#include "support/checked_cast.hpp"
#include "support/tuning.hpp"
#include "wavefront/footprint.hpp"
#include "wavefront/gpu/tile_shape.hpp"

namespace wavetile::plan {
namespace {

/// Live rows. With no more, a level has at most one score per lane.
constexpr int kMaxRows = kWarpSize;

wavefront::QuickLayout make_quick_layout(wavefront::Parameters parameters, int max_length,
                                         int limit) {
  parameters.penalties = wavefront::add_full_level_rows(parameters.penalties);
  const int bases = std::min(max_length, kMax16BitTargetLength);
  const Geometry pair{bases, bases, {}};
  const CheckpointLayout levels =
      make_store_layout(wavefront::get_footprint(parameters, pair, limit,
                                                 wavefront::get_region(parameters, pair, limit)),
                        1)
          .checkpoints;
  const int ops = levels.end + (parameters.penalties.rows * wavefront::kProbeWidth);
  constexpr int kCacheLineWords = 32;
  return {
      levels, ops,
      round_up(ops + get_max_op_count(parameters.penalties, {max_length, max_length, {}}, limit),
               kCacheLineWords)};
}

}  // namespace

std::optional<QuickPass> plan_quick_pass(const Parameters& parameters, const Hints& hints,
                                         const DeviceLimits& device, std::int64_t pairs,
                                         int max_length) {
  const wavefront::WavefrontPenalties& penalties = parameters.penalties;
  // Under two gap pieces, the static band pass is faster on short reads, and a planned launch on
  // long ones.
  if (parameters.algorithm == Algorithm::dp || penalties.gap_piece_count == 2 ||
      penalties.rows > kMaxRows || !parameters.is_global_exact() ||
      hints.threads_per_block >= 2 * kWarpSize || pairs == 0) {
    return std::nullopt;
  }
  const int scratch_words = parameters.variant == wavefront::PenaltyVariant::runtime
                                ? penalties.rows * wavefront::kQuickTileWidth
                                : 0;
  const std::int64_t blocks = std::min<std::int64_t>(
      pairs, hints.workers > 0 ? hints.workers
                               : add_resident_count(parameters, device, Kernel::quick,
                                                    {1, scratch_words, true}, kQuickWarps)
                                     .resident);
  auto limit =
      std::min<std::int64_t>({tuning::kQuickPassMaxWidth, tuning::kQuickPassBaseWidth + pairs,
                              tuning::kQuickPassMinWidth + (max_length / 2)}) *
      penalties.get_min_extend(kI);
  if (hints.first_ceiling > 0) {
    limit = std::min(limit, hints.first_ceiling / parameters.penalty_gcd);
  }
  const std::int64_t capacity =
      std::min(tuning::kQuickPassMaxElements,
               device.memory / kElementBytes / tuning::kQuickPassMemoryDivisor);
  for (; limit >= penalties.scores_per_level; limit -= limit / 16) {
    const QuickPass pass{checked_cast<int>(limit), checked_cast<int>(blocks), scratch_words,
                         make_quick_layout(parameters, max_length, checked_cast<int>(limit))};
    if (pass.get_element_count() <= capacity) {
      return pass;
    }
  }
  return std::nullopt;
}

}  // namespace wavetile::plan
