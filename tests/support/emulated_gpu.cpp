// Two small GPUs that run the kernels' own source on the CPU. The environment can make them
// awkward:
//   WAVETILE_EMULATED_FAULT=N     the Nth call to a device fails
//   WAVETILE_EMULATED_START_MS=N  opening one takes that long
//   WAVETILE_EMULATED_LARGEST=N   larger allocations fail, as if another process had the memory
//   WAVETILE_EMULATED_FREE=N      so do those that would take one's total past N bytes
//   WAVETILE_EMULATED_WATCHDOG=1  it has a watchdog

#include <atomic>
#include <chrono>
#include <cstdlib>
#include <cstring>
#include <map>
#include <mutex>
#include <new>
#include <thread>
#include <vector>

#include "gpu/device.hpp"
#include "gpu/kernels/align_agent.hpp"
#include "gpu/kernels/dp_align_agent.hpp"
#include "gpu/kernels/dp_probe_agent.hpp"
#include "gpu/kernels/extension_agent.hpp"
#include "gpu/kernels/probe_agent.hpp"
#include "gpu/kernels/quick_agent.hpp"
#include "gpu/kernels/short_pair_agent.hpp"
#include "support/emulated_warp.hpp"
#include "wavetile/errors.hpp"

namespace wavetile::gpu {
namespace {

using testing::EmulatedWarp;

std::int64_t get_setting(const char* name, std::int64_t otherwise) {
  const char* value = std::getenv(name);
  return value != nullptr ? std::strtoll(value, nullptr, 10) : otherwise;
}

const plan::DeviceLimits kLimits{.name = "emulated GPU",
                                 .multiprocessors = 3,
                                 .shared_per_multiprocessor = 100 << 10,
                                 .shared_per_block = 99 << 10,
                                 .memory = 1 << 30};

plan::DeviceLimits make_limits() {
  plan::DeviceLimits limits = kLimits;
  limits.has_watchdog = get_setting("WAVETILE_EMULATED_WATCHDOG", 0) != 0;
  return limits;
}

class Faults {
 public:
  void count_call() {
    if (++calls_ == failing_) {
      throw DeviceError("CUDA failed: injected fault");
    }
  }

 private:
  std::int64_t failing_ = get_setting("WAVETILE_EMULATED_FAULT", 0);
  std::atomic<std::int64_t> calls_ = 0;
};

class Memory {
 public:
  Memory(std::int64_t largest, std::int64_t free) : largest_(largest), free_(free) {}

  Allocator allocator(Faults& faults) {
    return {[this, &faults](std::int64_t bytes) {
              faults.count_call();
              return allocate(bytes);
            },
            [this](void* block) { release(block); }};
  }

 private:
  void* allocate(std::int64_t bytes) {
    const std::scoped_lock lock(mutex_);
    if (bytes > largest_ || bytes > free_) {
      return nullptr;
    }
    const auto size = static_cast<std::size_t>(bytes);
    void* block = std::memset(operator new(size), testing::kPoisonByte, size);
    free_ -= sizes_[block] = bytes;
    return block;
  }

  void release(void* block) {
    const std::scoped_lock lock(mutex_);
    free_ += sizes_.extract(block).mapped();
    operator delete(block);
  }

  std::int64_t largest_;
  std::mutex mutex_;
  std::int64_t free_;
  std::map<void*, std::int64_t> sizes_;
};

// One thread of each kernel, as in lib/gpu/kernels/*.cu.

void run_thread(const ShortPairLaunch& launch, int* /*shared*/) {
  dp::with_16bit_format(launch.batch.parameters.costs,
                        [&]<class F>(F) { run_short_pair_agent<EmulatedWarp, F>(launch); });
}

void run_thread(const DpProbeLaunch& launch, int* shared) {
  dp::with_format(launch.batch.parameters.costs,
                  [&]<class F>(F) { run_dp_probe_agent<EmulatedWarp, F>(launch, shared); });
}

void run_thread(const ExtensionLaunch& launch, int* shared) {
  dp::with_format(launch.extension.costs,
                  [&]<class F>(F) { run_extension_agent<EmulatedWarp, F>(launch, shared); });
}

void run_thread(const DpAlignLaunch& launch, int* shared) {
  dp::with_format(launch.batch.parameters.costs,
                  [&]<class F>(F) { run_dp_align_agent<EmulatedWarp, F>(launch, shared); });
}

void run_thread(const QuickLaunch& launch, int* shared) {
  wavefront::with_penalty_source(launch.batch.parameters, launch.grid.shared,
                                 [&]<class PenaltySource>(PenaltySource) {
                                   run_quick_agent<EmulatedWarp, PenaltySource>(launch, shared);
                                 });
}

void run_thread(const ProbeLaunch& launch, int* shared) {
  wavefront::with_penalty_source(launch.batch.parameters, launch.grid.shared,
                                 [&]<class PenaltySource>(PenaltySource) {
                                   run_probe_agent<EmulatedWarp, PenaltySource>(launch, shared);
                                 });
}

void run_thread(const AlignLaunch& launch, int* shared) {
  wavefront::with_penalty_source(launch.batch.parameters, launch.grid.shared,
                                 [&]<class PenaltySource>(PenaltySource) {
                                   run_align_agent<EmulatedWarp, PenaltySource>(launch, shared);
                                 });
}

/// Commands run only when they are waited for, so that using a result too early shows.
class EmulatedStream final : public Stream {
 public:
  explicit EmulatedStream(Faults& faults) : faults_(faults) {}

  void upload(void* device, const void* host, std::int64_t bytes) override {
    queue([=] { std::memcpy(device, host, static_cast<std::size_t>(bytes)); });
  }
  void download(void* host, const void* device, std::int64_t bytes) override {
    upload(host, device, bytes);
  }
  void clear(void* device, std::int64_t bytes) override {
    queue([=] { std::memset(device, 0, static_cast<std::size_t>(bytes)); });
  }
  void launch(const KernelLaunch& kernel_launch) override {
    std::visit([this](const auto& arguments) { queue_kernel(arguments); }, kernel_launch);
  }
  void wait() override {
    for (const auto& command : std::exchange(commands_, {})) {
      command();
    }
    faults_.count_call();
  }

 private:
  void queue(std::function<void()> command) {
    faults_.count_call();
    commands_.push_back(std::move(command));
  }

  /// Its threads never synchronize, so it needs no fibers.
  void queue_kernel(const ExpandLaunch& launch) {
    queue([=] {
      const std::int64_t thread_count = std::int64_t{launch.grid.blocks} * launch.grid.threads;
      for (std::int64_t index = 0; index < std::min(launch.word_count, thread_count); ++index) {
        WarpThreads<EmulatedWarp>::expand(launch.packed, launch.table, index);
      }
    });
  }

  template <class Launch>
  void queue_kernel(const Launch& launch) {
    const Grid grid = launch.grid;
    const int max_threads = plan::kMaxWarps * kWarpSize;
    const int blocks_per_multiprocessor =
        std::min(max_threads / grid.threads,
                 kLimits.shared_per_multiprocessor / round_up(grid.get_shared_bytes() + 1024, 128));
    if (grid.blocks < 1 || grid.threads > max_threads ||
        grid.get_shared_bytes() > kLimits.shared_per_block ||
        (grid.is_cooperative &&
         grid.blocks > kLimits.multiprocessors * blocks_per_multiprocessor)) {
      throw DeviceError("the launch does not fit the emulated GPU");
    }
    queue([=] { testing::run_grid(grid, [&](int* shared) { run_thread(launch, shared); }); });
  }

  Faults& faults_;
  std::vector<std::function<void()>> commands_;
};

class EmulatedGpu final : public Gpu {
 public:
  EmulatedGpu() { faults_.count_call(); }

  [[nodiscard]] const plan::DeviceLimits& get_limits() const override { return limits_; }
  Allocator make_device_allocator() override { return device_.allocator(faults_); }
  Allocator make_pinned_allocator() override { return pinned_.allocator(faults_); }
  std::unique_ptr<Stream> make_stream() override {
    faults_.count_call();
    return std::make_unique<EmulatedStream>(faults_);
  }

 private:
  plan::DeviceLimits limits_ = make_limits();
  Faults faults_;
  Memory device_{get_setting("WAVETILE_EMULATED_LARGEST", INT64_MAX),
                 get_setting("WAVETILE_EMULATED_FREE", INT64_MAX)};
  Memory pinned_{INT64_MAX, INT64_MAX};
};

}  // namespace

int count_gpus() { return 2; }

std::unique_ptr<Gpu> open_gpu(int ordinal, const Model& /*model*/) {
  std::this_thread::sleep_for(
      std::chrono::milliseconds(get_setting("WAVETILE_EMULATED_START_MS", 0)));
  if (ordinal >= count_gpus()) {
    throw DeviceError("CUDA failed to open GPU " + std::to_string(ordinal) +
                      ": invalid device ordinal");
  }
  return std::make_unique<EmulatedGpu>();
}

}  // namespace wavetile::gpu
