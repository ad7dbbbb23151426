#include <cuda.h>
#include <cuda_runtime_api.h>
#include <dlfcn.h>
#include <gtest/gtest.h>

#include <thread>

#include "api/device.hpp"
#include "support/generator.hpp"
#include "wavetile/aligner.hpp"

namespace wavetile::test {
namespace {

/// From the driver, as asking the runtime could make one. It is not linked: it may be missing.
CUcontext get_current_context() {
  static void* const driver = dlopen("libcuda.so.1", RTLD_NOW);
  const auto get = reinterpret_cast<decltype(&cuCtxGetCurrent)>(dlsym(driver, "cuCtxGetCurrent"));
  CUcontext context = nullptr;
  EXPECT_TRUE(get != nullptr && get(&context) == CUDA_SUCCESS);
  return context;
}

void expect_context_stays(CUcontext context) {
  const auto sequences = Generator(1).make_mixture(20, 2000);
  const auto pairs = make_views(sequences);
  {
    Aligner aligner(make_api_options());
    EXPECT_TRUE(aligner.warm_up());
    EXPECT_FALSE(aligner.plan(pairs).launches.empty());
    EXPECT_EQ(aligner.align(pairs).size(), aligner.submit(pairs).get().size());
    EXPECT_EQ(aligner.statistics().gpu_pairs, 2 * std::ssize(pairs));
    EXPECT_EQ(get_current_context(), context);
  }
  EXPECT_EQ(get_current_context(), context);
}

TEST(Aligner, LeavesTheCallersCudaContextAlone) {
  if (!is_gpu_required()) GTEST_SKIP() << "set WAVETILE_REQUIRE_GPU=1";
  // A new thread has no context, whatever other tests did.
  std::thread([] {
    expect_context_stays(nullptr);

    int count = 0;
    ASSERT_EQ(cudaGetDeviceCount(&count), cudaSuccess);
    ASSERT_EQ(cudaSetDevice(count - 1), cudaSuccess);
    ASSERT_NE(get_current_context(), nullptr);
    expect_context_stays(get_current_context());
    int device = -1;
    ASSERT_EQ(cudaGetDevice(&device), cudaSuccess);
    EXPECT_EQ(device, count - 1);
  }).join();
}

}  // namespace
}  // namespace wavetile::test
