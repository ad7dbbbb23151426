#include "gpu/kernels/dp_align_agent.hpp"
#include "gpu/kernels/kernels.hpp"
#include "simd/cuda_warp.cuh"

namespace wavetile::gpu {
namespace {

template <class F>
__global__ void __launch_bounds__(plan::kMaxWarps* kWarpSize, 1)
    dp_align(const DpAlignLaunch launch) {
  run_dp_align_agent<CudaWarp, F>(launch, shared_memory);
}

}  // namespace

const void* get_kernel(const DpAlignLaunch& launch) {
  return dp::with_format(launch.batch.parameters.costs,
                         []<class F>(F) { return reinterpret_cast<const void*>(dp_align<F>); });
}

}  // namespace wavetile::gpu
