#pragma once

#include <atomic>
#include <condition_variable>
#include <cstdint>
#include <memory>
#include <mutex>
#include <shared_mutex>
#include <span>
#include <string>
#include <utility>

#include "gpu/device.hpp"
#include "support/tuning.hpp"
#include "wavetile/errors.hpp"

namespace wavetile::gpu {

/// One GPU and what all its batches share.
struct SharedGpu {
  SharedGpu(std::unique_ptr<Gpu> device, std::int64_t workspace_budget)
      : gpu(std::move(device)),
        pinned(gpu->make_pinned_allocator()),
        pinned_slices(gpu->make_pinned_allocator(), tuning::kPinnedSliceBytes),
        batches(add_workspace_trimming(gpu->make_device_allocator())),
        workspaces(gpu->make_device_allocator(), workspace_budget) {}

  /// `memory` is the workspace budget.
  [[nodiscard]] plan::DeviceLimits get_limits() const {
    plan::DeviceLimits limits = gpu->get_limits();
    limits.memory = workspaces.get_budget();
    return limits;
  }

  Arena::Lease acquire_pinned(std::int64_t words) {
    const std::int64_t bytes = words * plan::kElementBytes;
    Arena::Lease lease = pinned.acquire(bytes, false);
    if (!lease) {
      throw DeviceError("cannot pin " + std::to_string(bytes) + " bytes of host memory");
    }
    return lease;
  }

  /// A batch holds one of these two locks while it has device memory.
  std::shared_lock<std::shared_mutex> lock_shared() {
    const std::scoped_lock queue_lock(queue_mutex_);
    return std::shared_lock(batch_mutex_);
  }
  std::unique_lock<std::shared_mutex> lock_exclusive() {
    const std::scoped_lock queue_lock(queue_mutex_);
    return std::unique_lock(batch_mutex_);
  }

  /// Limits the large plans that run concurrently by their shares of the memory. Blocks until
  /// enough slots are free; destroying the result releases them.
  std::shared_ptr<void> acquire_plan_slot(std::span<const plan::Launch> launches) {
    std::int64_t bytes = 0;
    for (const plan::Launch& launch : launches) {
      bytes += launch.get_bytes();
    }
    if (bytes < workspaces.get_budget() / tuning::kSmallPlanMemoryDivisor) {
      return {};
    }
    const int count = launches.front().slot_count;
    std::unique_lock lock(slot_mutex_);
    slot_released_.wait(lock, [&] { return free_slot_count_ >= count; });
    free_slot_count_ -= count;
    lock.unlock();
    return {nullptr, [this, count](void*) {
              const std::scoped_lock slot_lock(slot_mutex_);
              free_slot_count_ += count;
              slot_released_.notify_all();
            }};
  }

  std::unique_ptr<Gpu> gpu;
  Arena pinned;
  Arena pinned_slices;  ///< Pinned memory that slices are packed into directly.
  Arena batches;        ///< Device memory of DeviceBatch.
  Arena workspaces;     ///< Device memory of the quick pass and of planned launches.
  /// After an ineffective quick pass, this many batches skip it, except those in which its ceiling
  /// would exceed `quick_pass_skip_limit`.
  std::atomic<int> quick_pass_skip_count = 0;
  std::atomic<int> quick_pass_skip_limit = 0;
  /// The same for the wavefront's probe.
  std::atomic<int> probe_skip_count = 0;

 private:
  /// Makes a failed allocation free the idle workspaces and retry, as a batch that waits for other
  /// batches may need the memory of their workspaces too.
  Allocator add_workspace_trimming(Allocator device) {
    device.allocate = [this, allocate = std::move(device.allocate)](std::int64_t bytes) {
      if (void* block = allocate(bytes)) {
        return block;
      }
      workspaces.trim();
      return allocate(bytes);
    };
    return device;
  }

  std::mutex queue_mutex_;  ///< Keeps shared lockers from starving an exclusive one.
  std::shared_mutex batch_mutex_;
  // GCC 12's std::counting_semaphore can miss a release.
  std::mutex slot_mutex_;
  std::condition_variable slot_released_;
  int free_slot_count_ = tuning::kPlanSlots;
};

}  // namespace wavetile::gpu
