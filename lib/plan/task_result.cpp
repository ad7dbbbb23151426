#include "plan/task_result.hpp"

#include <algorithm>
#include <cmath>
#include <string>
#include <utility>

#include "dp/ambiguous_heuristic.hpp"
#include "wavetile/errors.hpp"

namespace wavetile::plan {
namespace {

/// The most ambiguous bases of one sequence that the difference in length does not pay for.
int count_charged_ambiguous_bases(const PackedPair& pair, const std::uint32_t* words) {
  const int query_words = get_packed_word_count(pair.query_length);
  const std::int64_t plane_stride = query_words + get_packed_word_count(pair.target_length);
  const auto count_bases = [&](int first_word, int length, int other_length) {
    const auto load_word = [&](int plane, int word) {
      return words[(plane * plane_stride) + first_word + word];
    };
    return dp::count_ambiguous_bases(load_word, pair.planes, 0, length) -
           std::max(0, length - other_length);
  };
  return std::max(count_bases(0, pair.query_length, pair.target_length),
                  count_bases(query_words, pair.target_length, pair.query_length));
}

void report_if_slow(const Parameters& parameters, const Task& task, const SlowPairSink& sink) {
  const double seconds = estimate_cost(parameters, task) / 1e9;
  if (seconds <= tuning::kSlowPairSeconds || sink.handler == nullptr || !*sink.handler) {
    return;
  }
  (*sink.handler)(sink.cut_pair.value_or(task.pair),
                  std::string(sink.cut_pair ? "a segment of " : "") +
                      std::to_string(task.packed.query_length) + " query and " +
                      std::to_string(task.packed.target_length) + " target bases" +
                      " with a penalty of up to " +
                      std::to_string(std::int64_t{task.ceiling} * parameters.penalty_gcd) +
                      " may take about " + std::to_string(std::llround(seconds)) + " s" +
                      (sink.cut_pair ? "" : "; a score filter drops such pairs sooner"));
}

}  // namespace

Task make_task(const Parameters& parameters, const Slice& slice, int index, int bound) {
  Task task{slice.first_pair + index, slice.pairs[index], bound};
  if (dp::has_ambiguous_heuristic(parameters.costs, make_geometry(parameters, task.packed),
                                  task.packed.planes)) {
    task.ambiguous_count =
        count_charged_ambiguous_bases(task.packed, slice.words.data() + task.packed.first_word);
    task.is_worst_case = false;
  }
  return task;
}

bool prepare_next_attempt(const Parameters& parameters, std::int64_t ceiling_hint, Task& task,
                          PairResult& result, Slice& slice) {
  if (result.is(PairState::store_full)) {
    if (!std::exchange(task.is_worst_case, true)) {
      return true;
    }
    throw Error("internal error: the checkpoint store of pair " + std::to_string(task.pair) +
                " overflowed at score ceiling " + std::to_string(task.ceiling));
  }
  if (result.is(PairState::done)) {
    WorkCounters& counters = slice.counters;
    ++(task.algorithm == Algorithm::dp ? counters.paths.dp : counters.paths.wavefront);
    counters.ideal_cells += static_cast<std::int64_t>(
        count_cells(parameters, task.algorithm, task.packed, result.score));
    return false;
  }
  result = make_pair_result(PairState::over_ceiling);
  const bool is_first_attempt = task.ceiling < 0;
  if (!raise_ceiling(parameters, ceiling_hint, task)) {
    return false;
  }
  task.algorithm = select_algorithm(parameters, task);
  if (is_first_attempt) {
    select_trial_attempt(parameters, task);
  }
  report_if_slow(parameters, task, slice.slow_pair_sink);
  return true;
}

}  // namespace wavetile::plan
