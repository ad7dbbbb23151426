#include "cpu/cpu_aligner.hpp"

#include <algorithm>
#include <new>

#include "dp/cpu/tile_shape.hpp"
#include "model/end_gaps.hpp"
#include "model/extension_slices.hpp"
#include "plan/extension_plan.hpp"
#include "plan/layout.hpp"
#include "support/checked_cast.hpp"
#include "support/tuning.hpp"

namespace wavetile::cpu {
namespace {

using plan::kElementBytes;

Allocator make_host_allocator() {
  static constexpr std::align_val_t kCacheLine{64};
  return {[](std::int64_t bytes) {
            return operator new(checked_cast<std::size_t>(bytes), kCacheLine, std::nothrow);
          },
          [](void* block) { operator delete(block, kCacheLine); }};
}

KernelArguments make_kernel_arguments(const plan::Parameters& parameters, const Slice& slice,
                                      const Arena::Lease& scratch,
                                      const std::atomic<bool>& is_cancel_requested) {
  int* words = reinterpret_cast<int*>(scratch.get());
  return {&parameters, slice.words.data(), words + dp::kCpuScratchWordCount + kScratchPrefixWords,
          words, &is_cancel_requested};
}

}  // namespace

CpuAligner::CpuAligner(std::int64_t ceiling_hint, std::int64_t budget)
    : kernels_(cpu::get_kernels()),
      dp_kernels_(get_dp_kernels()),
      ceiling_hint_(ceiling_hint),
      scratch_(make_host_allocator()),
      stores_(make_host_allocator(), budget) {}

Arena::Lease CpuAligner::lease_scratch(const plan::Parameters& parameters) {
  const int words = std::max(kScratchShape.get_probe_word_count(parameters.penalties),
                             kScratchShape.get_align_word_count(parameters.penalties, 1));
  auto lease = scratch_.acquire(
      (dp::kCpuScratchWordCount + kScratchPrefixWords + words + kOverhang) * kElementBytes, false);
  if (!lease) {
    throw std::bad_alloc();
  }
  return lease;
}

bool CpuAligner::align(Slice& slice, const Model& model,
                       const std::atomic<bool>& is_cancel_requested) {
  // An extension leaves `slice` unchanged until it can no longer be cancelled.
  Slice prefixes;
  Slice& aligned = model.is_extension() ? prefixes : slice;
  try {
    const plan::Parameters parameters = plan::make_parameters(model, plan::DeviceKind::cpu);
    if (model.is_extension()) {
      find_prefixes(slice, parameters, is_cancel_requested, prefixes);
    }
    align_pairs(aligned, parameters, is_cancel_requested);
  } catch (...) {
    aligned.error = std::current_exception();
  }
  if (is_cancel_requested) {
    slice.error = nullptr;
    slice.counters = {};
    return false;
  }
  if (model.is_extension()) {
    move_prefix_results(model, prefixes, slice);
  }
  return true;
}

void CpuAligner::find_prefixes(const Slice& slice, const plan::Parameters& parameters,
                               const std::atomic<bool>& is_cancel_requested, Slice& prefixes) {
  Slice unreversed;
  unreverse_pairs(slice, unreversed);
  const auto scratch = lease_scratch(parameters);
  const KernelArguments arguments =
      make_kernel_arguments(parameters, unreversed, scratch, is_cancel_requested);
  const dp::ExtensionCosts extension = dp::make_extension_costs(parameters);
  std::vector<ExtensionEnd> ends(static_cast<std::size_t>(slice.pairs.size()));
  Arena::Lease store;
  for (std::int64_t index = 0; ExtensionEnd& end : ends) {
    const PackedPair& pair = unreversed.pairs[index];
    for (int number = 0; !end.is_found(); ++number) {
      const plan::ExtensionAttempt attempt =
          plan::plan_extension_attempt(extension, std::max(pair.query_length, pair.target_length),
                                       number, stores_.get_budget(), slice.first_pair + index);
      reserve_store(attempt.word_count * kElementBytes, store);
      end = dp_kernels_.find_extension_end(arguments, pair, extension, store.get(), attempt.width);
    }
    ++index;
  }
  pack_prefixes(unreversed, ends, prefixes);
}

void CpuAligner::reserve_store(std::int64_t bytes, Arena::Lease& store) {
  if (!store || store.get_deleter().bytes < bytes) {
    store.reset();
    store = stores_.acquire(bytes, true);
    if (!store) {
      throw std::bad_alloc();
    }
  }
}

void CpuAligner::align_pairs(Slice& slice, const plan::Parameters& parameters,
                             const std::atomic<bool>& is_cancel_requested) {
  const auto scratch = lease_scratch(parameters);
  const KernelArguments arguments =
      make_kernel_arguments(parameters, slice, scratch, is_cancel_requested);
  Arena::Lease store;
  slice.results.resize(slice.pairs.size());
  slice.ops.clear();
  for (int i = 0; i < slice.pairs.size() && !is_cancel_requested.load(std::memory_order_relaxed);
       ++i) {
    const std::uint32_t* probe_ops = nullptr;
    PairResult result = probe_pair(parameters, arguments, slice.pairs[i], probe_ops);
    if (result.is(PairState::done)) {
      std::copy_n(probe_ops, result.op_count, slice.ops.grow(result.op_count));
      ++slice.counters.paths.probe;
    } else {
      plan::Task task = plan::make_task(parameters, slice, i, result.score);
      while (!is_cancel_requested &&
             plan::prepare_next_attempt(parameters, ceiling_hint_, task, result, slice)) {
        result = align_task(parameters, arguments, task, store, slice);
      }
    }
    slice.results[i] = result;
  }
  if (!is_cancel_requested) {
    replace_end_gaps(parameters, slice);
  }
}

PairResult CpuAligner::probe_pair(const plan::Parameters& parameters,
                                  const KernelArguments& arguments, const PackedPair& pair,
                                  const std::uint32_t*& ops) const {
  if (!parameters.requires_dp(pair)) {
    if (const PairResult result = kernels_.probe(arguments, pair, ops);
        !result.is(PairState::deferred)) {
      return result;
    }
  }
  return make_pair_result(PairState::bounded, dp_kernels_.probe(arguments, pair));
}

PairResult CpuAligner::align_task(const plan::Parameters& parameters,
                                  const KernelArguments& arguments, const plan::Task& task,
                                  Arena::Lease& store, Slice& slice) {
  constexpr std::int64_t kMargins = 2 * kOverhang;
  const plan::TaskShape shape = plan::get_task_shape(parameters, task);
  Footprint footprint = shape.footprint;
  const std::int64_t capacity =
      std::min(stores_.get_budget() / kElementBytes, plan::kElementBound - 1) - kMargins;
  shrink_to_capacity(footprint, capacity);
  const std::int64_t preferred_words =
      std::max(tuning::kCpuPreferredStoreWords,
               tuning::kCpuPreferredStoreLevels * footprint.level_word_count);
  const int spacing = choose_spacing(footprint, std::min(preferred_words, capacity));
  const std::int64_t words = get_store_word_count(footprint, spacing) + kMargins;
  const std::int64_t bytes = multiply_add(words, kElementBytes, 0);
  if (bytes > stores_.get_budget() || words >= plan::kElementBound) {
    plan::throw_workspace_limit_error(parameters, task, bytes, stores_.get_budget());
  }
  reserve_store(bytes, store);

  const std::int64_t first_op = slice.ops.size();
  std::uint32_t* ops = slice.ops.grow(shape.max_op_count);
  const auto align_pair = task.algorithm == Algorithm::dp ? dp_kernels_.align : kernels_.align;
  const PairResult result =
      align_pair(arguments, task.packed, task.ceiling, make_store_layout(footprint, spacing),
                 store.get() + kOverhang, ops, slice.counters.cells);
  slice.ops.resize(first_op + result.op_count);
  return result;
}

std::vector<plan::Task> CpuAligner::probe(const Slice& input, const Model& model) {
  const plan::Parameters parameters = plan::make_parameters(model, plan::DeviceKind::cpu);
  const std::atomic<bool> never = false;
  Slice prefixes;
  if (model.is_extension()) {
    find_prefixes(input, parameters, never, prefixes);
  }
  const Slice& slice = model.is_extension() ? prefixes : input;
  const auto scratch = lease_scratch(parameters);
  const KernelArguments arguments = make_kernel_arguments(parameters, slice, scratch, never);
  std::vector<plan::Task> tasks;
  for (int i = 0; i < slice.pairs.size(); ++i) {
    const std::uint32_t* probe_ops = nullptr;
    const PairResult result = probe_pair(parameters, arguments, slice.pairs[i], probe_ops);
    plan::Task task = plan::make_task(parameters, slice, i, result.score);
    if (!result.is(PairState::done) && plan::raise_ceiling(parameters, ceiling_hint_, task)) {
      tasks.push_back(task);
    }
  }
  return tasks;
}

}  // namespace wavetile::cpu
