#pragma once

#include <cstdint>
#include <optional>

#include "tiling/geometry.hpp"

namespace wavetile::plan {

/// A pair that the probe did not finish.
struct Task {
  std::int64_t pair;  ///< Its index in the caller's batch, for error messages.
  PackedPair packed;
  int bound;                  ///< The probe's upper bound on the penalty, or kNoBound.
  int ceiling = -1;           ///< Of the next attempt; negative before the first.
  int device_pair_index = 0;  ///< Its index in a GPU batch.
  Algorithm algorithm = Algorithm::wavefront;  ///< The one for `ceiling`.
  /// Whether its store is sized for any sequences. If not, the DP may overflow it and run again.
  bool is_worst_case = true;
  int ambiguous_count = 0;  ///< See `dp::get_equivalent_ceiling`.
};

/// Sets `task.ceiling` for the next attempt. Returns false if the score filter drops the pair.
/// Throws LimitError if its penalty exceeds kMaxScore. `hint` is `Hints::first_ceiling`.
bool raise_ceiling(const Model& model, std::int64_t hint, Task& task);

/// Throws LimitError for a task that needs `bytes` of workspace, where the limit is `limit_bytes`.
[[noreturn]] void throw_workspace_limit_error(const Model& model, const Task& task,
                                              std::int64_t bytes, std::int64_t limit_bytes);

}  // namespace wavetile::plan
