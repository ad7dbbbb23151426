#include "gpu/kernels/kernels.hpp"
#include "simd/cuda_warp.cuh"
#include "simd/warp_threads.hpp"

namespace wavetile::gpu {
namespace {

__global__ void expand(const ExpandLaunch launch) {
  const std::int64_t warp =
      (std::int64_t{CudaWarp::get_block()} * CudaWarp::get_warp_count()) + CudaWarp::get_warp();
  const std::int64_t index = (warp * kWarpSize) + CudaWarp::get_lane();
  if (index < launch.word_count) {
    WarpThreads<CudaWarp>::expand(launch.packed, launch.table, index);
  }
}

}  // namespace

const void* get_kernel(const ExpandLaunch& /*launch*/) {
  return reinterpret_cast<const void*>(expand);
}

}  // namespace wavetile::gpu
