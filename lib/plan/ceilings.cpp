#include "plan/ceilings.hpp"

#include <algorithm>
#include <string>

#include "plan/layout.hpp"
#include "support/checked_cast.hpp"
#include "support/tuning.hpp"
#include "wavetile/errors.hpp"

namespace wavetile::plan {

bool raise_ceiling(const Model& model, std::int64_t hint, Task& task) {
  const Geometry pair = make_geometry(model, task.packed);
  const Penalties penalties = model.get_penalties();
  const bool exact = model.band_width == 0;
  const int max_penalty = get_max_penalty(model, penalties, pair);
  const int limit = exact ? get_filter_penalty_limit(model, pair.n) : max_penalty;
  const int max_ceiling = exact ? std::min(task.bound, max_penalty) : limit;
  const std::int64_t min_penalty =
      get_length_difference_cost(penalties, -pair.get_final_diagonal(),
                                 pair.free_ends.query_start + pair.free_ends.query_finish,
                                 pair.free_ends.target_start + pair.free_ends.target_finish);

  if (task.ceiling >= max_ceiling || min_penalty > max_ceiling) {
    if (max_ceiling < limit) {
      throw Error("internal error: pair " + std::to_string(task.pair) +
                  " has no alignment within its bound of " + std::to_string(max_ceiling));
    }
    if (limit < kMaxScore) {
      return false;
    }
    throw LimitError(task.pair, "its penalty exceeds the limit of " +
                                    std::to_string(std::int64_t{kMaxScore} * model.penalty_gcd));
  }

  std::int64_t ceiling =
      task.bound == kNoBound ? min_penalty + tuning::kUnboundedFirstCeiling : task.bound;
  if (!exact) {
    ceiling += (ceiling / tuning::kBandCeilingDivisor) + tuning::kBandCeilingMargin;
  }
  if (task.ceiling < 0 && hint > 0) {
    ceiling = std::min(ceiling, hint / model.penalty_gcd);
  } else if (task.ceiling >= ceiling) {
    ceiling = tuning::kCeilingGrowth * task.ceiling;
  }
  task.ceiling = checked_cast<int>(std::min<std::int64_t>(ceiling, max_ceiling));
  return true;
}

void throw_workspace_limit_error(const Model& model, const Task& task, std::int64_t bytes,
                                 std::int64_t limit_bytes) {
  const auto format_size = [](std::int64_t count) {
    constexpr std::int64_t kMebibyte = 1 << 20;
    const std::int64_t unit = count >= 16 * kMebibyte ? kMebibyte : 1024;
    return std::to_string(((count - 1) / unit) + 1) + (unit == kMebibyte ? " MiB" : " KiB");
  };
  const std::string workspace = "workspace of " + format_size(bytes) + " at score ceiling " +
                                std::to_string(std::int64_t{task.ceiling} * model.penalty_gcd) +
                                " exceeds the ";
  throw LimitError(task.pair,
                   bytes >= kElementBound * kElementBytes
                       ? workspace + "limit of 2^31 elements (8 GiB) per pair"
                       : workspace + "memory limit of " + std::to_string(limit_bytes) + " bytes");
}

}  // namespace wavetile::plan
