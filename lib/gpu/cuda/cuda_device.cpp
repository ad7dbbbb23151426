#include <cuda_runtime_api.h>

#include <algorithm>
#include <chrono>
#include <cstdlib>
#include <cstring>
#include <functional>
#include <map>
#include <mutex>
#include <string>
#include <thread>
#include <tuple>

#include "gpu/device.hpp"
#include "gpu/kernels/kernels.hpp"
#include "support/checked_cast.hpp"
#include "support/huge_pages.hpp"
#include "wavetile/errors.hpp"

namespace wavetile::gpu {
namespace {

void check(cudaError_t status, const char* action) {
  if (status == cudaErrorLaunchTimeout) {
    throw DeviceError(
        "the display's watchdog terminated a kernel; align on a GPU that drives no display, or on "
        "the CPU");
  }
  if (status != cudaSuccess) {
    throw DeviceError(std::string("CUDA failed to ") + action + ": " + cudaGetErrorString(status));
  }
}

/// Replaces cudaMallocHost, which takes ten times as long and blocks every other thread's CUDA
/// calls while it clears the pages.
cudaError_t allocate_pinned(void** memory, std::size_t bytes) {
  void* pages = std::aligned_alloc(kHugePage, round_up(bytes, kHugePage));
  if (pages == nullptr) {
    return cudaErrorMemoryAllocation;
  }
  prefer_huge_pages(pages, round_up(bytes, kHugePage));
  std::memset(pages, 0, bytes);
  const cudaError_t status = cudaHostRegister(pages, bytes, cudaHostRegisterPortable);
  if (status != cudaSuccess) {
    std::free(pages);
  }
  *memory = pages;
  return status;
}

cudaError_t free_pinned(void* memory) {
  const cudaError_t status = cudaHostUnregister(memory);
  std::free(memory);
  return status;
}

class CudaStream final : public Stream {
 public:
  CudaStream() {
    cudaStream_t stream = nullptr;
    check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), "create a stream");
    stream_.reset(stream);
  }

  void upload(void* device, const void* host, std::int64_t bytes) override {
    check(cudaMemcpyAsync(device, host, checked_cast<std::size_t>(bytes), cudaMemcpyHostToDevice,
                          stream_.get()),
          "copy to the GPU");
  }
  void download(void* host, const void* device, std::int64_t bytes) override {
    check(cudaMemcpyAsync(host, device, checked_cast<std::size_t>(bytes), cudaMemcpyDeviceToHost,
                          stream_.get()),
          "copy from the GPU");
  }
  void clear(void* device, std::int64_t bytes) override {
    check(cudaMemsetAsync(device, 0, checked_cast<std::size_t>(bytes), stream_.get()),
          "clear memory");
  }
  void launch(const KernelLaunch& kernel_launch) override {
    std::visit([this](auto arguments) { launch_kernel(arguments); }, kernel_launch);
  }
  /// Polls. cudaStreamSynchronize would spin on a core, and a blocking event delays every later
  /// kernel in its hardware queue, which other streams share.
  void wait() override {
    using namespace std::chrono;
    const auto start = steady_clock::now();
    cudaError_t status = cudaSuccess;
    while ((status = cudaStreamQuery(stream_.get())) == cudaErrorNotReady) {
      std::this_thread::sleep_for(std::min<nanoseconds>((steady_clock::now() - start) / 16, 500us));
    }
    check(status, "run a batch");
  }

 private:
  template <class Launch>
  void launch_kernel(Launch& arguments) {
    const Grid& grid = arguments.grid;
    void* pointers[] = {&arguments};
    const auto start = grid.is_cooperative ? cudaLaunchCooperativeKernel : cudaLaunchKernel;
    check(start(get_kernel(arguments), dim3(checked_cast<unsigned>(grid.blocks)),
                dim3(kWarpSize, checked_cast<unsigned>(grid.threads / kWarpSize)), pointers,
                checked_cast<std::size_t>(grid.get_shared_bytes()), stream_.get()),
          "launch a kernel");
  }

  std::unique_ptr<CUstream_st, decltype(&cudaStreamDestroy)> stream_{nullptr, cudaStreamDestroy};
};

template <class Launch>
const void* select_kernel(const plan::Parameters& parameters, bool has_shared_scratch) {
  Launch launch{};
  launch.batch.parameters = parameters;
  launch.grid.shared = has_shared_scratch;
  return get_kernel(launch);
}

const void* select_kernel(const plan::Parameters& parameters, plan::Kernel kernel,
                          bool has_shared_scratch) {
  switch (kernel) {
    case plan::Kernel::quick:
      return select_kernel<QuickLaunch>(parameters, has_shared_scratch);
    case plan::Kernel::probe:
      return select_kernel<ProbeLaunch>(parameters, has_shared_scratch);
    case plan::Kernel::dp_probe:
      return select_kernel<DpProbeLaunch>(parameters, has_shared_scratch);
    case plan::Kernel::align:
      return select_kernel<AlignLaunch>(parameters, has_shared_scratch);
    case plan::Kernel::dp_align:
      break;
  }
  return select_kernel<DpAlignLaunch>(parameters, has_shared_scratch);
}

class CudaGpu final : public Gpu {
 public:
  CudaGpu(int ordinal, const Model& model) : ordinal_(ordinal) {
    select();
    cudaDeviceProp properties{};
    check(cudaGetDeviceProperties(&properties, ordinal), "describe the GPU");
    int has_watchdog = 0;
    check(cudaDeviceGetAttribute(&has_watchdog, cudaDevAttrKernelExecTimeout, ordinal),
          "describe the GPU");
    std::size_t free = 0;
    std::size_t total = 0;
    check(cudaMemGetInfo(&free, &total), "count free memory");
    limits_ = {
        .name = properties.name,
        .compute_capability = (10 * properties.major) + properties.minor,
        .multiprocessors = properties.multiProcessorCount,
        .shared_per_multiprocessor = checked_cast<int>(properties.sharedMemPerMultiprocessor),
        .shared_per_block = checked_cast<int>(properties.sharedMemPerBlockOptin),
        // On an integrated GPU, cudaMemGetInfo counts the page cache as used.
        .memory =
            properties.integrated != 0 ? available_memory() : checked_cast<std::int64_t>(free),
        .is_integrated = properties.integrated != 0,
        .has_watchdog = has_watchdog != 0,
        .get_occupancy = std::bind_front(&CudaGpu::get_occupancy, this)};
    // This also loads the kernels, so a GPU that the build has no code for fails here.
    const plan::Parameters parameters = plan::make_parameters(model, limits_);
    for (const plan::Kernel kernel : {plan::Kernel::probe, plan::Kernel::align}) {
      allow_all_shared_memory(select_kernel(parameters, kernel, true));
    }
  }
  CudaGpu(const CudaGpu&) = delete;
  CudaGpu& operator=(const CudaGpu&) = delete;

  [[nodiscard]] const plan::DeviceLimits& get_limits() const override { return limits_; }
  Allocator make_device_allocator() override {
    Allocator device = make_allocator(cudaMalloc, cudaFree);
    device.release_synchronizes = true;
    return device;
  }
  Allocator make_pinned_allocator() override {
    Allocator pinned = make_allocator(allocate_pinned, free_pinned);
    pinned.min_block_bytes = kHugePage;
    return pinned;
  }
  std::unique_ptr<Stream> make_stream() override {
    select();
    return std::make_unique<CudaStream>();
  }

 private:
  void select() const {
    check(cudaSetDevice(ordinal_), ("open GPU " + std::to_string(ordinal_)).c_str());
  }

  void allow_all_shared_memory(const void* kernel) const {
    check(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
                               limits_.shared_per_block),
          "load the kernels");
  }

  /// Cached, as every batch is planned and a CUDA call may wait for another thread's allocation.
  int get_occupancy(const plan::Parameters& parameters, plan::Kernel kernel,
                    const plan::BlockShape& block) {
    constexpr int kDefaultMaxSharedBytes = 48 << 10;
    const void* address = select_kernel(parameters, kernel, block.shared);
    const Grid grid = make_grid(block, 1);
    const std::scoped_lock lock(occupancy_mutex_);
    int& block_count = occupancies_[{address, grid.threads, grid.get_shared_bytes()}];
    if (block_count == 0) {
      select();
      if (grid.get_shared_bytes() > kDefaultMaxSharedBytes) {
        allow_all_shared_memory(address);
      }
      check(cudaOccupancyMaxActiveBlocksPerMultiprocessor(
                &block_count, address, grid.threads,
                checked_cast<std::size_t>(grid.get_shared_bytes())),
            "query a kernel's occupancy");
    }
    return block_count;
  }

  Allocator make_allocator(cudaError_t (*allocate)(void**, std::size_t),
                           cudaError_t (*release)(void*)) {
    return {[this, allocate](std::int64_t bytes) -> void* {
              select();
              void* memory = nullptr;
              const cudaError_t status = allocate(&memory, checked_cast<std::size_t>(bytes));
              if (status == cudaErrorMemoryAllocation) {
                return nullptr;
              }
              check(status, "allocate memory");
              return memory;
            },
            release};
  }

  int ordinal_;
  plan::DeviceLimits limits_;
  std::mutex occupancy_mutex_;
  std::map<std::tuple<const void*, int, int>, int> occupancies_;
};

}  // namespace

int count_gpus() {
  int count = 0;
  const cudaError_t status = cudaGetDeviceCount(&count);
  if (status == cudaErrorInsufficientDriver || status == cudaErrorStubLibrary) {
    int driver_version = 0;
    cudaDriverGetVersion(&driver_version);
    if (driver_version == 0 || status == cudaErrorStubLibrary) {
      throw DeviceError("no NVIDIA driver is installed");
    }
    throw DeviceError("the NVIDIA driver supports CUDA " + std::to_string(driver_version / 1000) +
                      ", and this build needs CUDA " + std::to_string(CUDART_VERSION / 1000));
  }
  check(status, "find a GPU");
  return count;
}

std::unique_ptr<Gpu> open_gpu(int ordinal, const Model& model) {
  if (const int count = count_gpus(); ordinal >= count) {
    throw DeviceError("there is no GPU " + std::to_string(ordinal) + "; the GPU count is " +
                      std::to_string(count));
  }
  return std::make_unique<CudaGpu>(ordinal, model);
}

}  // namespace wavetile::gpu
