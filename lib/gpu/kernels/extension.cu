#include "gpu/kernels/extension_agent.hpp"
#include "gpu/kernels/kernels.hpp"
#include "simd/cuda_warp.cuh"

namespace wavetile::gpu {
namespace {

template <class F>
__global__ void __launch_bounds__(kWarpSize, plan::kMaxWarps)
    extension(const ExtensionLaunch launch) {
  run_extension_agent<CudaWarp, F>(launch, shared_memory);
}

}  // namespace

const void* get_kernel(const ExtensionLaunch& launch) {
  return dp::with_format(launch.extension.costs,
                         []<class F>(F) { return reinterpret_cast<const void*>(extension<F>); });
}

}  // namespace wavetile::gpu
