#include "gpu/kernels/kernels.hpp"
#include "gpu/kernels/short_pair_agent.hpp"
#include "simd/cuda_warp.cuh"

namespace wavetile::gpu {
namespace {

template <class F>
__global__ void __launch_bounds__(plan::ShortPairPass::kBlockWarps* kWarpSize)
    short_pair(const ShortPairLaunch launch) {
  run_short_pair_agent<CudaWarp, F>(launch);
}

}  // namespace

const void* get_kernel(const ShortPairLaunch& launch) {
  return dp::with_16bit_format(launch.batch.parameters.costs, []<class F>(F) {
    return reinterpret_cast<const void*>(short_pair<F>);
  });
}

}  // namespace wavetile::gpu
