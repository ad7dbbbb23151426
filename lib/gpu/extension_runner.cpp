#include "gpu/extension_runner.hpp"

#include <algorithm>
#include <memory>
#include <string>

#include "model/extension_slices.hpp"
#include "plan/extension_plan.hpp"
#include "support/checked_cast.hpp"

namespace wavetile::gpu {

namespace {

/// Before the ends, in words, which keeps them aligned.
constexpr int kCounterWords = 4;

std::vector<Slice*> get_addresses(std::vector<Slice>& slices) {
  std::vector<Slice*> addresses(slices.size());
  std::ranges::transform(slices, addresses.begin(), [](Slice& slice) { return &slice; });
  return addresses;
}

std::int64_t get_staging_word_count(int pair_count) {
  return kCounterWords + (std::int64_t{pair_count} * plan::kElementsOf<ExtensionEnd>);
}

}  // namespace

std::vector<Slice*> ExtensionRunner::find_prefixes(std::span<Slice* const> slices) {
  unreversed_.resize(slices.size());
  prefixes_.resize(slices.size());
  for (std::size_t i = 0; i < slices.size(); ++i) {
    unreverse_pairs(*slices[i], unreversed_[i]);
  }
  const std::vector<Slice*> inputs = get_addresses(unreversed_);
  batch_ = std::make_unique<DeviceBatch>(shared_, stream_, parameters_, inputs);
  DeviceBatch& batch = *batch_;
  // The counter and the ends take the place of the probe's scratch.
  const std::int64_t word_count = get_staging_word_count(batch.get_pair_count());
  batch.allocate(0, word_count, true);
  batch.upload();
  staging_ = shared_.acquire_pinned(word_count);
  auto* const first_end = reinterpret_cast<ExtensionEnd*>(staging_.get() + kCounterWords);
  std::uninitialized_fill_n(first_end, batch.get_pair_count(), ExtensionEnd{});

  // Each attempt searches for all the ends that are not yet found.
  const dp::ExtensionCosts extension = dp::make_extension_costs(parameters_);
  int attempt = 0;
  const ExtensionEnd* ends = first_end;
  for (std::size_t i = 0; i < slices.size(); ++i) {
    const std::int64_t count = slices[i]->pairs.size();
    for (std::int64_t index = 0; index < count; ++index) {
      while (!ends[index].is_found()) {
        run_attempt(extension, attempt++, slices[i]->first_pair + index);
      }
    }
    pack_prefixes(unreversed_[i], {ends, ends + count}, prefixes_[i]);
    ends += count;
  }
  stream_.wait();
  batch_.reset();
  return get_addresses(prefixes_);
}

/// `pair_index` is the pair that an error names.
void ExtensionRunner::run_attempt(const dp::ExtensionCosts& extension, int number,
                                  std::int64_t pair_index) {
  const plan::DeviceLimits limits = shared_.get_limits();
  const int pair_count = batch_->get_pair_count();
  const auto [width, block_word_count] = plan::plan_extension_attempt(
      extension, batch_->get_max_length(), number, limits.memory, pair_index);
  // The kernel has the launch bounds and the shared memory of the DP's probe.
  const plan::BlockShape block = plan::plan_dp_probe_block(parameters_, limits);
  const std::int64_t block_bytes = block_word_count * plan::kElementBytes;
  auto block_count = std::min<std::int64_t>(
      {pair_count, block.resident,
       std::min(limits.memory, plan::kElementBound * plan::kElementBytes - 1) / block_bytes});
  for (;; block_count /= 2) {
    workspace_ = shared_.workspaces.acquire(block_count * block_bytes, true);
    if (workspace_) {
      break;
    }
    if (block_count == 1) {
      throw DeviceError("cannot allocate " + std::to_string(block_bytes) +
                        " bytes of GPU memory for an extension");
    }
  }

  std::uint32_t* device = batch_->get_scratch();
  const std::int64_t bytes = get_staging_word_count(pair_count) * plan::kElementBytes;
  std::fill_n(staging_.get(), kCounterWords, 0);
  stream_.upload(device, staging_.get(), bytes);
  stream_.launch(
      ExtensionLaunch{batch_->get_arguments(), make_grid(block, block_count), extension, pair_count,
                      width, block_word_count, reinterpret_cast<int*>(device),
                      reinterpret_cast<ExtensionEnd*>(device + kCounterWords), workspace_.get()});
  stream_.wait();  // A copy queued behind the kernel would block other streams' copies.
  stream_.download(staging_.get(), device, bytes);
  stream_.wait();
  workspace_.reset();
}

}  // namespace wavetile::gpu
