#include "gpu/kernels/dp_probe_agent.hpp"
#include "gpu/kernels/kernels.hpp"
#include "simd/cuda_warp.cuh"

namespace wavetile::gpu {
namespace {

template <class F>
__global__ void __launch_bounds__(kWarpSize, plan::kMaxWarps) dp_probe(const DpProbeLaunch launch) {
  run_dp_probe_agent<CudaWarp, F>(launch, shared_memory);
}

}  // namespace

const void* get_kernel(const DpProbeLaunch& launch) {
  return dp::with_format(launch.batch.parameters.costs,
                         []<class F>(F) { return reinterpret_cast<const void*>(dp_probe<F>); });
}

}  // namespace wavetile::gpu
