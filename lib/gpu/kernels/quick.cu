#include "gpu/kernels/kernels.hpp"
#include "gpu/kernels/quick_agent.hpp"
#include "simd/cuda_warp.cuh"

namespace wavetile::gpu {
namespace {

// Other architectures allow as few as 16 blocks per multiprocessor, and a higher bound is an error.
#if __CUDA_ARCH__ == 800 || __CUDA_ARCH__ == 900 || __CUDA_ARCH__ == 1000
constexpr int kQuickBlocks = plan::kQuickWarps;
#else
constexpr int kQuickBlocks = 16;
#endif

template <class PenaltySource>
__global__ void __launch_bounds__(kWarpSize, kQuickBlocks) quick(const QuickLaunch launch) {
  run_quick_agent<CudaWarp, PenaltySource>(launch, shared_memory);
}

}  // namespace

const void* get_kernel(const QuickLaunch& launch) {
  return wavefront::with_penalty_source(
      launch.batch.parameters, launch.grid.shared, []<class PenaltySource>(PenaltySource) {
        return reinterpret_cast<const void*>(quick<PenaltySource>);
      });
}

}  // namespace wavetile::gpu
