#include "engine/device_pool.hpp"

#include <algorithm>
#include <future>
#include <numeric>

#include "engine/log.hpp"
#include "support/checked_cast.hpp"
#include "support/tuning.hpp"

namespace wavetile::engine {

std::int64_t get_gpu_budget(const Options& options, const plan::DeviceLimits& device) {
  // The free memory of an integrated GPU includes the CPU's default budget.
  const std::int64_t free =
      device.memory - (device.is_integrated ? device.memory / tuning::kFreeMemoryDivisor : 0);
  return options.memory > 0 ? options.memory : free / tuning::kFreeMemoryDivisor;
}

DevicePool::DevicePool(const Options& options, const Model& model)
    : options_(options), model_(model), ordinals_(options.gpus) {
  if (ordinals_.empty()) {
    ordinals_.resize(checked_cast<std::size_t>(gpu::count_gpus()));
    std::iota(ordinals_.begin(), ordinals_.end(), 0);
  }
  std::vector<std::future<std::unique_ptr<gpu::Gpu>>> futures;
  futures.reserve(ordinals_.size());
  for (const int ordinal : ordinals_) {
    futures.push_back(std::async(std::launch::async, gpu::open_gpu, ordinal, model));
  }
  for (std::size_t i = 0; i < ordinals_.size(); ++i) {
    std::unique_ptr<gpu::Gpu> gpu = futures[i].get();
    const std::int64_t budget =
        get_gpu_budget(options, gpu->get_limits()) / std::ranges::count(ordinals_, ordinals_[i]);
    log(options, LogLevel::debug, "GPU ", ordinals_[i], ": ", gpu->get_limits().name, ", up to ",
        budget >> 20, " MiB of workspace");
    gpus_.push_back(std::make_unique<gpu::SharedGpu>(std::move(gpu), budget));
    gpus_.back()->acquire_pinned(
        1);  // Throws if pinning is not permitted, which makes the GPU unusable.
  }
}

void DevicePool::load_kernels(const gpu::SharedGpu& gpu, const Model& model) const {
  const auto entry = std::ranges::find(gpus_, &gpu, &std::unique_ptr<gpu::SharedGpu>::get);
  // The kernels belong to the process, and stay loaded after this second handle is closed.
  gpu::open_gpu(ordinals_[entry - gpus_.begin()], model);
}

gpu::BatchRunner DevicePool::make_runner(gpu::SharedGpu& gpu, const Model& model,
                                         const std::atomic<std::int64_t>& pending_word_count) {
  return {gpu,
          model,
          options_.hints,
          {[&] { return pending_word_count / std::ssize(gpus_); },
           [this](const plan::QuickPass& pass, std::int64_t finished_pairs) {
             log(options_, LogLevel::debug, "quick pass: ", finished_pairs,
                 " pairs finished, ceiling ", std::int64_t{pass.limit} * model_.penalty_gcd, ", ",
                 pass.blocks, " blocks, ", pass.get_element_count(), " elements");
           },
           [this](const plan::Launch& launch) { log_launch(launch); }}};
}

void DevicePool::log_launch(const plan::Launch& launch) {
  const Hints& hints = options_.hints;
  const int threads = launch.block.warps * kWarpSize;
  const int blocks = launch.workers * launch.blocks_per_worker;
  const bool adjusted = (hints.threads_per_block > 0 && hints.threads_per_block != threads) ||
                        (hints.workers > 0 && hints.workers != blocks);
  const bool is_first_adjustment = adjusted && !reported_adjustment_.exchange(true);
  log(options_, is_first_adjustment ? LogLevel::info : LogLevel::debug,
      is_first_adjustment ? "hints adjusted to fit: " : "launch: ", launch.entries.size(),
      " pairs, ceiling ", std::int64_t{launch.ceiling} * model_.penalty_gcd, ", ", blocks,
      " blocks of ", threads, " threads, ", launch.blocks_per_worker,
      " a worker, checkpoint spacing ", launch.store.spacing, ", ", launch.layout.total,
      " elements, algorithm ", get_name(launch.algorithm));
}

std::int64_t DevicePool::get_peak_workspace_bytes() const {
  std::int64_t peak = 0;
  for (const auto& gpu : gpus_) {
    peak = std::max(peak, gpu->workspaces.get_peak_bytes());
  }
  return peak;
}

}  // namespace wavetile::engine
