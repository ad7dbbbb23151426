#pragma once

#include "gpu/launch.hpp"

namespace wavetile::gpu {

// The address, for cudaLaunchKernel, of the kernel that takes `launch` as its one argument. Blocks
// have kWarpSize threads in x and one warp per y.
const void* get_kernel(const ExpandLaunch& launch);
const void* get_kernel(const QuickLaunch& launch);
const void* get_kernel(const ShortPairLaunch& launch);
const void* get_kernel(const ProbeLaunch& launch);
const void* get_kernel(const DpProbeLaunch& launch);
const void* get_kernel(const ExtensionLaunch& launch);
const void* get_kernel(const AlignLaunch& launch);
const void* get_kernel(const DpAlignLaunch& launch);

}  // namespace wavetile::gpu
