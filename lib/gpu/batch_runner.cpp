#include "gpu/batch_runner.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

#include "model/end_gaps.hpp"
#include "model/extension_slices.hpp"
#include "plan/task_result.hpp"
#include "support/checked_cast.hpp"
#include "support/tuning.hpp"
#include "wavefront/scratch.hpp"
#include "wavetile/errors.hpp"

namespace wavetile::gpu {

std::vector<Slice*> BatchRunner::run(std::span<Slice* const> slices) {
  declined_slices_.clear();
  {
    const auto shared_lock = shared_.lock_shared();
    run_or_bisect(slices);
  }
  if (!launches_.take_out_of_memory_flag()) {
    return declined_slices_;
  }
  // This aligner's other batches, or the quick pass's output, may have filled the GPU.
  const auto exclusive_lock = shared_.lock_exclusive();
  for (Slice* slice : slices) {
    if (std::exchange(slice->error, nullptr)) {
      shared_.batches.trim();
      shared_.quick_pass_skip_limit = kMaxScore;
      shared_.quick_pass_skip_count = std::max(shared_.quick_pass_skip_count.load(), 1);
      run_or_bisect({&slice, 1});
    }
  }
  launches_.take_out_of_memory_flag();
  return declined_slices_;
}

void BatchRunner::run_or_bisect(std::span<Slice* const> slices) {
  // The slices may have different callers, and a pair's error belongs to one of them.
  const auto isolate_slice = [&] {
    release_batch();
    if (slices.size() > 1) {
      run_or_bisect(slices.first(slices.size() / 2));
      run_or_bisect(slices.subspan(slices.size() / 2));
    }
    return slices.size() == 1;
  };
  try {
    run_batch(slices);
    release_batch();
  } catch (const PairError&) {
    if (isolate_slice()) {
      slices.front()->error = std::current_exception();
    }
  } catch (const WatchdogLimitError&) {
    if (isolate_slice()) {
      declined_slices_.push_back(slices.front());
    }
  } catch (...) {
    release_batch();
    for (Slice* slice : slices) {
      slice->error = std::current_exception();
    }
  }
}

void BatchRunner::run_batch(std::span<Slice* const> slices) {
  if (shared_.gpu->get_limits().has_watchdog &&
      std::ranges::max(slices, {}, &Slice::max_length)->max_length > tuning::kWatchdogMaxBases) {
    throw WatchdogLimitError();
  }
  // Created up front: a stream needs device memory, which workspaces may later exhaust.
  while (std::ssize(streams_) < tuning::kStreamsPerBatch) {
    streams_.push_back(shared_.gpu->make_stream());
  }
  has_pending_commands_ = true;
  if (!parameters_.is_extension()) {
    align_batch(slices);
    return;
  }
  const std::vector<Slice*> prefixes =
      extensions_.emplace(shared_, *streams_.back(), parameters_).find_prefixes(slices);
  align_batch(prefixes);
  for (std::size_t i = 0; i < slices.size(); ++i) {
    move_prefix_results(parameters_, *prefixes[i], *slices[i]);
  }
}

void BatchRunner::align_batch(std::span<Slice* const> slices) {
  Stream& stream = *streams_.back();
  DeviceBatch& batch = batch_.emplace(shared_, stream, parameters_, slices);
  PrePassRunner& pre_passes = pre_passes_.emplace(shared_, stream, batch);
  pre_passes.run(parameters_, hints_);
  if (const auto& quick = pre_passes.get_quick_pass()) {
    hooks_.on_quick_pass(*quick, pre_passes.get_path_counts().quick_pass);
  }
  read_pre_pass_results(batch, pre_passes.get_path_counts(), slices);
  const double load = static_cast<double>(hooks_.get_pending_word_count()) /
                      static_cast<double>(batch.get_word_count());
  launches_.run(batch.get_arguments(), std::max(1.0, load));
  stream.wait();
  has_pending_commands_ = false;
  scatter_cigar_ops(batch, slices);
  for (Slice* slice : slices) {
    replace_end_gaps(parameters_, *slice);
  }
}

/// Copies the results to the slices, and makes a task of each pair that is not done. `paths` counts
/// the pairs that were finished before the probe.
void BatchRunner::read_pre_pass_results(const DeviceBatch& batch, PathCounts paths,
                                        std::span<Slice* const> slices) {
  const PairResult* results = batch.get_results();
  const wavefront::WavefrontPenalties penalties = parameters_.penalties;
  int device_index = 0;
  for (Slice* slice : slices) {
    const int count = checked_cast<int>(slice->pairs.size());
    slice->counters = {};
    slice->results.clear();
    std::copy_n(results + device_index, count, slice->results.grow(count));
    for (int i = 0; i < count; ++i, ++device_index) {
      const PairResult& result = results[device_index];
      if (!result.is(PairState::done)) [[unlikely]] {
        launches_.add_task(*slice, i, device_index, result);
      } else if (paths.quick_pass > 0 && wavefront::is_counted_in_cells(penalties, result.score)) {
        slice->counters.ideal_cells += static_cast<std::int64_t>(
            plan::count_cells(parameters_, Algorithm::wavefront, slice->pairs[i], result.score));
      }
    }
  }
  paths.probe = batch.get_pair_count() - paths.quick_pass - paths.short_pair_pass -
                std::ssize(launches_.get_locations());
  slices.front()->counters.paths += paths;
  slices.front()->counters.cells += batch.get_counters().cells;
}

/// Copies each slice's operations to it, in the order of its pairs.
void BatchRunner::scatter_cigar_ops(const DeviceBatch& batch, std::span<Slice* const> slices) {
  constexpr int kPrefetchDistance = 16;
  const std::uint32_t* const pre_pass_ops = batch.get_ops();
  const std::span<const TaskLocation> locations = launches_.get_locations();
  auto location = locations.begin();
  for (Slice* slice : slices) {
    const std::span<const PairResult> results = slice->results.span();
    std::int64_t count = 0;
    for (const PairResult& result : results) {
      count += result.op_count;
    }
    slice->ops.clear();
    std::uint32_t* ops = slice->ops.grow(count + kOpsOverhang);
    slice->ops.resize(count);
    for (std::size_t i = 0; i < results.size(); ++i) {
      if (location != locations.end() && location->slice == slice &&
          std::cmp_equal(location->index, i)) {
        ops = std::copy_n(launches_.get_ops() + (location++)->first_op, results[i].op_count, ops);
      } else if (results[i].op_count > 0) {
        // Warps wrote the CIGARs in any order. Most are short, and a copy of fixed size is inlined.
        __builtin_prefetch(pre_pass_ops +
                           results[std::min(i + kPrefetchDistance, results.size() - 1)].first_op);
        const std::uint32_t* source = pre_pass_ops + results[i].first_op;
        if (results[i].op_count <= kOpsOverhang) {
          std::memcpy(ops, source, kOpsOverhang * sizeof(*ops));
        } else {
          std::copy_n(source, results[i].op_count, ops);
        }
        ops += results[i].op_count;
      }
    }
  }
}

void BatchRunner::release_batch() {
  // After an error, commands may still be using the memory that is about to be released.
  if (std::exchange(has_pending_commands_, false)) {
    for (const auto& stream : streams_) {
      try {
        stream->wait();
      } catch (const DeviceError&) {  // NOLINT(bugprone-empty-catch): the first error is reported.
      }
    }
  }
  launches_.reset();
  pre_passes_.reset();
  batch_.reset();
  extensions_.reset();
}

}  // namespace wavetile::gpu
