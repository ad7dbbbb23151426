#include "gpu/kernels/align_agent.hpp"
#include "gpu/kernels/kernels.hpp"
#include "simd/cuda_warp.cuh"

namespace wavetile::gpu {
namespace {

template <class PenaltySource>
__global__ void __launch_bounds__(plan::kMaxWarps* kWarpSize, 1) align(const AlignLaunch launch) {
  run_align_agent<CudaWarp, PenaltySource>(launch, shared_memory);
}

}  // namespace

const void* get_kernel(const AlignLaunch& launch) {
  return wavefront::with_penalty_source(
      launch.batch.parameters, launch.grid.shared, []<class PenaltySource>(PenaltySource) {
        return reinterpret_cast<const void*>(align<PenaltySource>);
      });
}

}  // namespace wavetile::gpu
