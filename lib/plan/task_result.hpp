#pragma once

#include <cstdint>

#include "model/pair_result.hpp"
#include "model/slice.hpp"
#include "plan/cost_model.hpp"

// The steps before and between the attempts at a task, on either kind of device.

namespace wavetile::plan {

/// The task for pair `index` of `slice`, whose probe found `bound`.
Task make_task(const Parameters& parameters, const Slice& slice, int index, int bound);

/// Takes `result`, of a probe that only bounded `task` or of an attempt at it. Returns true if it
/// has prepared another attempt, which it reports to `slice` if that is expected to be slow.
/// Otherwise `result` is final: an alignment, which it counts in `slice`, or a filtered pair.
bool prepare_next_attempt(const Parameters& parameters, std::int64_t ceiling_hint, Task& task,
                          PairResult& result, Slice& slice);

}  // namespace wavetile::plan
