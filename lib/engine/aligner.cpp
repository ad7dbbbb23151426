#include "wavetile/aligner.hpp"

#include <algorithm>
#include <optional>
#include <utility>

#include "cpu/packer.hpp"
#include "engine/cutting_stage.hpp"
#include "engine/log.hpp"
#include "engine/plan_summary.hpp"
#include "engine/result_collector.hpp"
#include "engine/scheduler.hpp"
#include "engine/slice_pool.hpp"
#include "model/model.hpp"
#include "support/checked_cast.hpp"
#include "support/tuning.hpp"

namespace wavetile {
namespace {

using engine::Slices;

std::int64_t count_bases(std::span<const Pair> pairs) {
  std::int64_t bases = 0;
  for (const Pair& pair : pairs) {
    bases += std::ssize(pair.query) + std::ssize(pair.target);
  }
  return bases;
}

/// What `pack` leaves for its caller to queue.
struct PackedWork {
  std::vector<Slice*> whole_slices;
  std::vector<std::shared_ptr<engine::SegmentedPair>> cut_pairs;
};

struct PackSettings {
  std::int64_t cpu_slice_words;  ///< The size of a slice while no GPU is in use.
  /// The device to cut pairs for. Unset: the one that the scheduler expects to use.
  std::optional<plan::DeviceKind> device = std::nullopt;
  /// If set, each slice is queued with it as soon as it is packed.
  const Completion* completion = nullptr;
  bool allows_pinning = false;  ///< Requires `completion`.
  bool allows_cutting = true;
  const SlowPairHandler* on_slow_pair = nullptr;  ///< Null: the log.
};

void log_slow_pair(const Options& options, std::int64_t pair, std::string_view description) {
  engine::log(options, LogLevel::warning, "pair at index ", pair, ": ", description);
}

Options validate_and_return(Options options) {
  validate(options);
  return options;
}

}  // namespace

class Aligner::Impl {
 public:
  explicit Impl(Options options)
      : options_(validate_and_return(std::move(options))),
        model_(make_model(options_)),
        cutting_(options_, model_, slice_pool_),
        scheduler_(options_, model_) {}

  [[nodiscard]] const Options& options() const { return options_; }
  engine::Scheduler& get_scheduler() { return scheduler_; }

  void align(std::span<const Pair> pairs, Results& results) {
    const std::int64_t count = std::ssize(pairs);
    if (is_tiny(pairs)) {
      Slices slices;
      pack(pairs, 0, {.cpu_slice_words = tuning::kSliceWords, .allows_cutting = false}, slices);
      align_on_calling_thread(slices);
      collect(std::move(slices), count, results);
      return;
    }
    // Each part is queued as soon as it is packed, so packing and aligning overlap.
    const std::int64_t share = count / scheduler_.get_pool().size();
    const std::int64_t part_pairs = std::clamp<std::int64_t>(
        std::max(share / tuning::kMaxPartsPerThread,
                 std::min<std::int64_t>(share / tuning::kMinPartsPerThread, tuning::kMinPartPairs)),
        1, tuning::kMaxSlicePairs);
    const std::int64_t parts = (count + part_pairs - 1) / part_pairs;
    engine::ResultCollector collector(options_, model_, results, count, parts);
    run_and_wait([&](const Completion& completion) {
      const Completion producer = scheduler_.register_producer();
      scheduler_.get_pool().for_each(parts, [&](std::int64_t part) {
        collector.collect_ready();
        const std::int64_t first = part * part_pairs;
        const auto part_range =
            pairs.subspan(checked_cast<std::size_t>(first),
                          checked_cast<std::size_t>(std::min(part_pairs, count - first)));
        const Completion part_completion =
            make_completion([&, part, completion] { collector.finish(part); });
        // A single part runs on the caller's thread, which must make no CUDA call.
        pack(part_range, first,
             {.cpu_slice_words = tuning::kCpuSliceWords,
              .completion = &part_completion,
              .allows_pinning = parts > 1},
             collector.get_slices(part));
      });
    });
    collector.collect_remaining(&scheduler_.get_pool());
  }

  std::future<Results> submit(std::span<const Pair> pairs, SlowPairHandler on_slow_pair) {
    struct Call {
      Slices slices;
      std::promise<Results> promise;
      SlowPairHandler on_slow_pair;
    };
    const Completion producer = scheduler_.register_producer();
    const auto call = std::make_shared<Call>();
    call->on_slow_pair = std::move(on_slow_pair);
    const bool tiny = is_tiny(pairs);
    PackedWork work = pack(pairs, 0,
                           {.cpu_slice_words = get_words_per_thread(pairs),
                            .allows_cutting = !tiny,
                            .on_slow_pair = call->on_slow_pair ? &call->on_slow_pair : nullptr},
                           call->slices);
    std::future<Results> future = call->promise.get_future();
    const auto finish = [this, call, tiny, count = std::ssize(pairs)] {
      try {
        if (tiny) {
          align_on_calling_thread(call->slices);
        }
        Results results;
        collect(std::move(call->slices), count, results);
        call->promise.set_value(std::move(results));
      } catch (...) {
        call->promise.set_exception(std::current_exception());
      }
    };
    const Completion completion =
        make_completion([this, finish] { scheduler_.get_pool().post(finish, true); });
    if (!tiny) {
      enqueue(work, completion);
    }
    return future;
  }

  PlanSummary plan(std::span<const Pair> pairs) {
    plan::DeviceLimits limits;
    limits.memory = engine::get_gpu_budget(options_, limits);
    limits = scheduler_.wait_for_gpu().value_or(limits);

    Slices slices;
    PackedWork work = pack(pairs, 0, {get_words_per_thread(pairs), plan::DeviceKind::gpu}, slices);
    // Segments with a free end are in no launch, as the CPU aligns them.
    const Model& segment_model = cutting_.get_segment_model();
    std::vector<Slice*> segment_slices;
    CutCounts cuts;
    for (const auto& pair : work.cut_pairs) {
      cuts += pair->counts;
      for (const engine::SegmentGroup& group : pair->groups) {
        if (!group.free_ends.has_any()) {
          (&segment_model == &model_ ? work.whole_slices : segment_slices).push_back(group.slice);
        }
      }
    }
    PlanSummary summary = plan_slices(work.whole_slices, model_, limits);
    if (!segment_slices.empty()) {
      engine::append_plan(plan_slices(segment_slices, segment_model, limits), summary);
    }
    summary.cuts = cuts;
    return summary;
  }

 private:
  PlanSummary plan_slices(std::span<Slice* const> slices, const Model& model,
                          const plan::DeviceLimits& limits) {
    std::vector<std::vector<plan::Task>> probed(slices.size());
    scheduler_.get_pool().for_each(std::ssize(slices), [&](std::int64_t index) {
      const auto i = checked_cast<std::size_t>(index);
      probed[i] = scheduler_.get_cpu_aligner().probe(*slices[i], model);
    });
    std::vector<plan::Task> tasks;
    std::int64_t pair_count = 0;
    int max_length = 0;
    int min_pair_length = INT32_MAX;
    for (std::size_t i = 0; i < slices.size(); ++i) {
      tasks.insert(tasks.end(), probed[i].begin(), probed[i].end());
      pair_count += slices[i]->pairs.size();
      max_length = std::max(max_length, slices[i]->max_length);
      min_pair_length = std::min(min_pair_length, slices[i]->min_pair_length);
    }
    return engine::summarize_plan(model, options_.hints, limits, pair_count, max_length,
                                  min_pair_length, std::move(tasks));
  }

  [[nodiscard]] bool is_tiny(std::span<const Pair> pairs) const {
    return std::ssize(pairs) <= tuning::kMaxSlicePairs && scheduler_.is_tiny(count_bases(pairs));
  }

  /// The words per slice that give each of the pool's threads a part of `pairs`.
  [[nodiscard]] std::int64_t get_words_per_thread(std::span<const Pair> pairs) {
    return std::clamp(count_bases(pairs) / kBasesPerWord / scheduler_.get_pool().size(),
                      tuning::kMinSliceWords, tuning::kSliceWords);
  }

  [[nodiscard]] const SlowPairHandler* get_slow_pair_handler(const PackSettings& settings) const {
    return settings.on_slow_pair != nullptr ? settings.on_slow_pair : &log_slow_pair_;
  }

  /// Appends `pairs` to `slices`, packed, with one slice for each pair that is cut. `first_pair` is
  /// the index of the first in its call. Returns what it has not queued.
  PackedWork pack(std::span<const Pair> pairs, std::int64_t first_pair,
                  const PackSettings& settings, Slices& slices) {
    PackedWork work;
    std::optional<plan::DeviceKind> device = settings.device;
    engine::SlicePool::Handle cut_slice;
    std::shared_ptr<engine::SegmentedPair> cut_pair;
    const auto try_cutting = [&, &policy = cutting_.get_policy()](const Pair& pair) {
      if (!policy.may_cut(std::max(pair.query.size(), pair.target.size()))) {
        return false;
      }
      const plan::DeviceKind kind =
          device ? *device : device.emplace(scheduler_.get_expected_device());
      if (!policy.is_candidate(pair, kind)) {
        return false;
      }
      cut_slice = cut_slice ? std::move(cut_slice) : slice_pool_.acquire();
      cut_pair = cutting_.cut_pair(pair, first_pair + (&pair - pairs.data()), kind,
                                   scheduler_.get_pool(), *cut_slice);
      return cut_pair != nullptr;
    };
    while (!pairs.empty()) {
      const auto cut =
          settings.allows_cutting ? std::ranges::find_if(pairs, try_cutting) : pairs.end();
      pack_whole({pairs.begin(), cut}, first_pair, settings, slices, work);
      if (cut == pairs.end()) {
        break;
      }
      for (const engine::SegmentGroup& group : cut_pair->groups) {
        group.slice->slow_pair_sink = {get_slow_pair_handler(settings), cut_pair->pair_index};
      }
      slices.push_back(std::exchange(cut_slice, {}));
      work.cut_pairs.push_back(std::exchange(cut_pair, {}));
      if (settings.completion != nullptr) {
        enqueue(work, *settings.completion);
      }
      first_pair += cut + 1 - pairs.begin();
      pairs = {cut + 1, pairs.end()};
    }
    return work;
  }

  void pack_whole(std::span<const Pair> pairs, std::int64_t first_pair,
                  const PackSettings& settings, Slices& slices, PackedWork& work) {
    const std::int64_t base_words = count_bases(pairs) / kBasesPerWord;
    const bool use_pinned = settings.allows_pinning && base_words > tuning::kMinPinnedWords;
    while (!pairs.empty()) {
      engine::SlicePool::Handle slice = slice_pool_.acquire();
      if (auto block =
              use_pinned ? scheduler_.acquire_pinned(tuning::kPinnedSliceWords) : nullptr) {
        slice->pin_words(std::move(block));
      }
      const std::int64_t max_words = slice->has_pinned_words() ? tuning::kPinnedSliceWords
                                     : scheduler_.uses_gpu()   ? tuning::kSliceWords
                                                               : settings.cpu_slice_words;
      const std::int64_t max_pairs =
          std::min({tuning::kMaxSlicePairs, scheduler_.get_max_batch_pairs(), std::ssize(pairs)});
      // Growing incrementally would touch three times as many new pages.
      slice->reserve(max_pairs, std::min(max_words, 2 * (base_words + std::ssize(pairs))));
      cpu::pack_slice(scheduler_.get_cpu_aligner().get_kernels(),
                      pairs.first(checked_cast<std::size_t>(max_pairs)), first_pair, max_words,
                      *slice);
      slice->slow_pair_sink = {get_slow_pair_handler(settings)};
      first_pair += slice->pairs.size();
      pairs = pairs.subspan(checked_cast<std::size_t>(slice->pairs.size()));
      work.whole_slices.push_back(slices.emplace_back(std::move(slice)).get());
      if (settings.completion != nullptr) {
        enqueue(work, *settings.completion);
      }
    }
  }

  void align_on_calling_thread(const Slices& slices) {
    for (const auto& slice : slices) {
      scheduler_.align_on_calling_thread(*slice, model_, slice->pairs.size());
    }
  }

  /// Runs on the calling thread.
  void collect(Slices slices, std::int64_t pairs, Results& results) const {
    engine::ResultCollector collector(options_, model_, results, pairs, 1);
    collector.get_slices(0) = std::move(slices);
    collector.finish(0);
    collector.collect_remaining(nullptr);
  }

  /// Empties `work`.
  void enqueue(PackedWork& work, const Completion& completion) {
    std::vector<engine::QueuedSlice> entries;
    for (Slice* slice : std::exchange(work.whole_slices, {})) {
      entries.push_back({slice, completion, &model_, slice->pairs.size()});
    }
    if (!entries.empty()) {
      scheduler_.enqueue(entries);
    }
    for (const auto& pair : std::exchange(work.cut_pairs, {})) {
      cutting_.enqueue(pair, scheduler_, completion);
    }
  }

  Options options_;
  SlowPairHandler log_slow_pair_ = std::bind_front(log_slow_pair, std::cref(options_));
  Model model_;
  engine::SlicePool slice_pool_;
  engine::CuttingStage cutting_;
  engine::Scheduler
      scheduler_;  ///< Last, so that its threads are joined before the members above are destroyed.
};

Aligner::Aligner(Options options) : impl_(std::make_unique<Impl>(std::move(options))) {}
Aligner::~Aligner() = default;
Aligner::Aligner(Aligner&& other) noexcept = default;
Aligner& Aligner::operator=(Aligner&& other) noexcept = default;

Results Aligner::align(std::span<const Pair> pairs) {
  Results results;
  align(pairs, results);
  return results;
}

void Aligner::align(std::span<const Pair> pairs, Results& results) { impl_->align(pairs, results); }
std::future<Results> Aligner::submit(std::span<const Pair> pairs, SlowPairHandler on_slow_pair) {
  return impl_->submit(pairs, std::move(on_slow_pair));
}
PlanSummary Aligner::plan(std::span<const Pair> pairs) { return impl_->plan(pairs); }
bool Aligner::warm_up() { return impl_->get_scheduler().wait_for_gpu().has_value(); }
Statistics Aligner::statistics() const { return impl_->get_scheduler().get_statistics(); }
const Options& Aligner::options() const { return impl_->options(); }

}  // namespace wavetile
