#include "engine/cutting_stage.hpp"

#include <algorithm>
#include <functional>
#include <limits>
#include <utility>

#include "cpu/packer.hpp"
#include "engine/share_work.hpp"
#include "support/tuning.hpp"

namespace wavetile::engine {
namespace {

using bounds::Point;
using bounds::Segment;

static_assert(kSequencePadding * sizeof(std::uint32_t) >= bounds::kPlanePaddingBytes);
constexpr std::int64_t kUnlimitedWords = std::numeric_limits<std::int64_t>::max();

Model remove_free_ends_and_filters(Model model) {
  model.free_ends = {};
  model.min_score = model.min_score_per_base = kNoMinimum;
  return model;
}

/// A view of the only pair of `slice`.
bounds::SequencePair view_packed_pair(const Slice& slice, bool ambiguous_never_matches) {
  constexpr std::int64_t kWordBytes = sizeof(std::uint32_t);
  const PackedPair& pair = slice.pairs[0];
  const auto* query = reinterpret_cast<const std::uint8_t*>(slice.words.data() + pair.first_word);
  const std::int64_t query_bytes = kWordBytes * get_packed_word_count(pair.query_length);
  const std::int64_t stride =
      query_bytes + (kWordBytes * get_packed_word_count(pair.target_length));
  return {{query, stride, pair.planes, pair.query_length},
          {query + query_bytes, stride, pair.planes, pair.target_length},
          ambiguous_never_matches};
}

/// The text of `region`, whose coordinates are reversed.
Pair get_text(const Pair& pair, const bounds::Region& region) {
  const Point size = region.get_size();
  return {pair.query.substr(pair.query.size() - region.end.query, size.query),
          pair.target.substr(pair.target.size() - region.end.target, size.target)};
}

/// Fills `groups`, except for their slices, and returns the index of each one's first segment, then
/// the segment count. A slow segment gets a group of its own, so that it delays no others.
std::vector<std::size_t> group_segments(const CutPolicy& policy, std::span<const Segment> segments,
                                        plan::DeviceKind device,
                                        std::vector<SegmentGroup>& groups) {
  const double max_nanoseconds = device == plan::DeviceKind::gpu
                                     ? tuning::kGpuSegmentGroupNanoseconds
                                     : tuning::kCpuSegmentGroupNanoseconds;
  std::vector<std::size_t> offsets;
  std::int64_t base_count = 0;
  for (std::size_t index = 0; index < segments.size(); ++index) {
    const bounds::Region& region = segments[index].region;
    const double nanoseconds = policy.estimate_cpu_nanoseconds(segments[index]);
    if (groups.empty() || groups.back().free_ends.has_any() || !region.is_global() ||
        groups.back().cpu_nanoseconds + nanoseconds > max_nanoseconds ||
        base_count >= tuning::kSliceWords * kBasesPerWord ||
        index - offsets.back() >= tuning::kMaxSlicePairs) {
      const ReversedFreeEnds free_ends{region.begin_skips.query, region.begin_skips.target,
                                       region.end_skips.query, region.end_skips.target};
      groups.push_back({nullptr, free_ends, 0});
      offsets.push_back(index);
      base_count = 0;
    }
    groups.back().cpu_nanoseconds += nanoseconds;
    base_count += region.get_size().query + region.get_size().target;
  }
  offsets.push_back(segments.size());
  return offsets;
}

CutCounts count_segments(std::span<const Segment> segments) {
  constexpr int kLongSegmentLength = 16'384;  // As `CutCounts` documents.
  CutCounts counts{.pairs = 1, .segments = std::ssize(segments)};
  for (const Segment& segment : segments) {
    const int length = segment.region.get_size().query;
    counts.bases += length;
    counts.long_segment_bases += length > kLongSegmentLength ? length : 0;
  }
  return counts;
}

}  // namespace

CuttingStage::CuttingStage(const Options& options, const Model& model, SlicePool& slice_pool)
    : model_(model),
      global_model_(remove_free_ends_and_filters(model)),
      policy_(options, model, get_thread_count(options)),
      slice_pool_(slice_pool),
      max_table_bytes_(options.memory > 0 ? options.memory / get_thread_count(options)
                                          : tuning::kMaxAnchorTableBytes) {}

/// From the user's beginning. Empty if the pair is better aligned whole.
std::vector<Segment> CuttingStage::find_segments(const Slice& slice, plan::DeviceKind device,
                                                 ThreadPool& pool) const {
  const bounds::FoldedPenalties& penalties = policy_.get_penalties();
  const bounds::CutContext context{
      .pair = view_packed_pair(slice, penalties.ambiguous.has_value()),
      .penalties = penalties,
      .parallel_for = [&](int count, const auto& body) { share_work(pool, count, body); },
      .max_table_bytes = max_table_bytes_};
  const bounds::Region whole =
      policy_.make_region({context.pair.query.length, context.pair.target.length});
  std::vector<Segment> segments = bounds::cut_region(context, policy_.get_settings(device), whole);
  if (!policy_.accepts(whole, segments, device)) {
    return {};
  }
  std::ranges::reverse(segments);
  return segments;
}

std::shared_ptr<SegmentedPair> CuttingStage::cut_pair(const Pair& pair, std::int64_t pair_index,
                                                      plan::DeviceKind device, ThreadPool& pool,
                                                      Slice& slice) const {
  const auto pack_pairs = [&](std::span<const Pair> pairs, Slice& output) {
    std::size_t base_count = 0;
    for (const Pair& text : pairs) {
      base_count += text.query.size() + text.target.size() + (2 * kBasesPerWord);
    }
    output.reserve(std::ssize(pairs),
                   static_cast<std::int64_t>(base_count / kBasesPerWord) + (3 * kSequencePadding));
    cpu::pack_slice(cpu::get_kernels(), pairs, pair_index, kUnlimitedWords, output);
  };
  try {
    pack_pairs({&pair, 1}, slice);
  } catch (const InputError&) {
    return nullptr;  // Packing it in order reports an earlier pair's error first.
  }
  const std::vector<Segment> segments = find_segments(slice, device, pool);
  if (segments.empty()) {
    return nullptr;
  }

  const auto segmented = std::make_shared<SegmentedPair>();
  segmented->pair_index = pair_index;
  segmented->whole = slice.pairs[0];
  const Point size{segmented->whole.query_length, segmented->whole.target_length};
  const Point trimmed_begin = size - segments.front().region.end;
  segmented->trimmed_begin = trimmed_begin.query - trimmed_begin.target;
  segmented->trimmed_query_bases = trimmed_begin.query + segments.back().region.begin.query;
  segmented->counts = count_segments(segments);

  std::vector<SegmentGroup>& groups = segmented->groups;
  const std::vector<std::size_t> offsets = group_segments(policy_, segments, device, groups);
  groups.front().slice = &slice;
  for (SegmentGroup& group : std::span(groups).subspan(1)) {
    group.slice = segmented->later_slices.emplace_back(slice_pool_.acquire()).get();
  }
  const auto pack_group = [&](std::size_t group) {
    std::vector<Pair> texts(offsets[group + 1] - offsets[group]);
    for (std::size_t index = 0; index < texts.size(); ++index) {
      texts[index] = get_text(pair, segments[offsets[group] + index].region);
    }
    pack_pairs(texts, *groups[group].slice);
  };
  const auto group_count = static_cast<int>(groups.size());
  const int task_count =
      std::clamp(size.get_min() / tuning::kSegmentPackingTaskLength, 1, group_count);
  share_work(pool, task_count, [&](int task) {
    for (int group = task; group < group_count; group += task_count) {
      pack_group(group);
    }
  });
  return segmented;
}

void CuttingStage::enqueue(const std::shared_ptr<SegmentedPair>& pair, Scheduler& scheduler,
                           const Completion& completion) const {
  const Completion joining = make_completion([this, pair, completion] { pair->join(model_); });
  std::vector<QueuedSlice> entries;
  for (const SegmentGroup& group : pair->groups) {
    if (!group.free_ends.has_any()) {
      entries.push_back({.slice = group.slice,
                         .completion = joining,
                         .model = &get_segment_model(),
                         .pair_count = entries.empty() ? 1 : 0,
                         .cpu_nanoseconds = group.cpu_nanoseconds});
    }
  }
  bool is_pair_counted = !entries.empty();
  for (const SegmentGroup& group : pair->groups) {
    if (group.free_ends.has_any()) {
      Model end_model = global_model_;
      end_model.free_ends = group.free_ends;
      scheduler.post_to_cpu(*group.slice, end_model, std::exchange(is_pair_counted, true) ? 0 : 1,
                            joining);
    }
  }
  // The slowest first, so that the threads finish together.
  std::ranges::sort(entries, std::greater(), &QueuedSlice::cpu_nanoseconds);
  scheduler.record_cuts(pair->counts);
  scheduler.enqueue(entries);
  pair->is_queued = true;
}

}  // namespace wavetile::engine
