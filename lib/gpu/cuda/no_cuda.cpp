#include "gpu/device.hpp"
#include "wavetile/errors.hpp"

namespace wavetile::gpu {

int count_gpus() { throw DeviceError("this build has no CUDA support"); }

std::unique_ptr<Gpu> open_gpu(int /*ordinal*/, const Model& /*model*/) {
  count_gpus();
  return nullptr;
}

}  // namespace wavetile::gpu
