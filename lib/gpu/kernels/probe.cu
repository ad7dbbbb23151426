#include "gpu/kernels/kernels.hpp"
#include "gpu/kernels/probe_agent.hpp"
#include "simd/cuda_warp.cuh"

namespace wavetile::gpu {
namespace {

template <class PenaltySource>
__global__ void __launch_bounds__(kWarpSize, plan::kMaxWarps) probe(const ProbeLaunch launch) {
  run_probe_agent<CudaWarp, PenaltySource>(launch, shared_memory);
}

}  // namespace

const void* get_kernel(const ProbeLaunch& launch) {
  return wavefront::with_penalty_source(
      launch.batch.parameters, launch.grid.shared, []<class PenaltySource>(PenaltySource) {
        return reinterpret_cast<const void*>(probe<PenaltySource>);
      });
}

}  // namespace wavetile::gpu
