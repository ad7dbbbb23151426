#include "gpu/device_batch.hpp"

#include <algorithm>
#include <string>

#include "support/checked_cast.hpp"

namespace wavetile::gpu {

using plan::kElementBytes;
using plan::kElementsOf;

DeviceBatch::DeviceBatch(SharedGpu& shared, Stream& stream, const plan::Parameters& parameters,
                         std::span<Slice* const> slices)
    : shared_(shared), stream_(stream), parameters_(parameters), slices_(slices) {
  for (const Slice* slice : slices) {
    pair_count_ = checked_cast<int>(pair_count_ + slice->pairs.size());
    word_count_ += slice->words.size();
    max_length_ = std::max(max_length_, slice->max_length);
    min_pair_length_ = std::min(min_pair_length_, slice->min_pair_length);
  }
}

bool DeviceBatch::allocate(int max_penalty, std::int64_t scratch_words, bool blocking) {
  const std::int64_t pairs = pair_count_;
  const int max_ops =
      get_max_op_count(parameters_.penalties, {max_length_, max_length_, {}}, max_penalty);
  const std::int64_t ops = std::min(pairs * max_ops, word_count_ * kBasesPerWord);
  std::int64_t end = 0;
  const auto append = [&](std::int64_t words) { return end += round_up(words, 4); };
  layout_.counters = append(pairs * kElementsOf<PackedPair>);
  layout_.results = append(kElementsOf<BatchCounters>);
  layout_.words = append(pairs * kElementsOf<PairResult>);
  layout_.table = append(word_count_);
  layout_.deferred_pairs = append(word_count_ * kTableWords);
  layout_.ops = append(pairs);
  layout_.scratch = append(parameters_.trace ? checked_cast<int>(ops) : 0);
  layout_.total = append(scratch_words);

  const std::int64_t bytes = layout_.total * kElementBytes;
  memory_ = shared_.batches.acquire(bytes, blocking);
  if (!memory_ && blocking) {
    throw DeviceError("cannot allocate " + std::to_string(bytes) +
                      " bytes of GPU memory for a batch of " + std::to_string(pairs) + " pairs");
  }
  return memory_ != nullptr;
}

/// Concatenates the slices on the device: first the pageable words, which are staged, then the
/// pinned.
void DeviceBatch::upload() {
  std::int64_t pageable_word_count = 0;
  for (const Slice* slice : slices_) {
    pageable_word_count += slice->has_pinned_words() ? 0 : slice->words.size();
  }
  staging_ = shared_.acquire_pinned(layout_.words + pageable_word_count);
  std::uint32_t* device = memory_.get();
  std::uint32_t* staging = staging_.get();
  auto* pair = reinterpret_cast<PackedPair*>(staging);
  std::int64_t next_pageable = 0;
  std::int64_t next_pinned = pageable_word_count;
  for (const Slice* slice : slices_) {
    std::int64_t& first_word = slice->has_pinned_words() ? next_pinned : next_pageable;
    if (slice->has_pinned_words()) {
      stream_.upload(device + layout_.words + first_word, slice->words.data(),
                     slice->words.size() * kElementBytes);
    } else {
      std::ranges::copy(slice->words.span(), staging + layout_.words + first_word);
    }
    for (PackedPair packed : slice->pairs.span()) {
      packed.first_word = checked_cast<int>(first_word + packed.first_word);
      *pair++ = packed;
    }
    first_word += slice->words.size();
  }
  std::fill(staging + layout_.counters, staging + layout_.results, 0);
  stream_.upload(device, staging, layout_.results * kElementBytes);
  if (pageable_word_count > 0) {
    stream_.upload(device + layout_.words, staging + layout_.words,
                   pageable_word_count * kElementBytes);
  }
  // The last word is padding that nothing reads.
  const std::int64_t expanded_words = word_count_ - 1;
  constexpr int kThreads = 256;
  stream_.launch(ExpandLaunch{
      {checked_cast<int>((expanded_words + kThreads - 1) / kThreads), kThreads, 0, false},
      device + layout_.words,
      device + layout_.table,
      expanded_words});
}

void DeviceBatch::clear_results() {
  stream_.clear(memory_.get() + layout_.results, (layout_.words - layout_.results) * kElementBytes);
}

void DeviceBatch::download_results() {
  stream_.wait();  // A copy queued behind the kernel would block other streams' copies.
  stream_.download(staging_.get() + layout_.counters, memory_.get() + layout_.counters,
                   (layout_.words - layout_.counters) * kElementBytes);
  stream_.wait();
}

void DeviceBatch::download_ops() {
  if (const int op_count = get_counters().ops; op_count > 0) {
    ops_ = shared_.acquire_pinned(std::int64_t{op_count} + kOpsOverhang);
    stream_.download(ops_.get(), memory_.get() + layout_.ops, op_count * kElementBytes);
  }
}

BatchKernelArguments DeviceBatch::get_arguments() const {
  return {parameters_, memory_.get() + layout_.table,
          reinterpret_cast<const PackedPair*>(memory_.get())};
}

PrePass DeviceBatch::make_pre_pass() const {
  std::uint32_t* device = memory_.get();
  return {.batch = get_arguments(),
          .grid = {},
          .pair_count = pair_count_,
          .pairs_per_claim = 0,
          .counters = reinterpret_cast<BatchCounters*>(device + layout_.counters),
          .results = reinterpret_cast<PairResult*>(device + layout_.results),
          .ops = device + layout_.ops,
          .deferred_pairs = nullptr};
}

}  // namespace wavetile::gpu
