#include <hwy/targets.h>

#include <utility>

#include "cpu/kernels.hpp"
#include "wavetile/errors.hpp"

namespace wavetile::cpu {

// Each is simd_kernels.hpp or dp_kernels.hpp, compiled with that set's flags.
extern const Kernels kBaseline;
extern const DpKernels kDpBaseline;
#ifdef __x86_64__
extern const Kernels kAvx2;
extern const DpKernels kDpAvx2;
extern const Kernels kAvx512;
extern const DpKernels kDpAvx512;
#endif

namespace {

std::pair<const Kernels*, const DpKernels*> select_kernels() {
#ifdef __x86_64__
  const auto supported = hwy::SupportedTargets();
  // Ice Lake, Zen 4 and later. AVX-512 without VBMI2's funnel shift uses the AVX2 kernels.
  if ((supported & HWY_AVX3_DL) != 0) {
    return {&kAvx512, &kDpAvx512};
  }
  if ((supported & HWY_AVX2) != 0) {
    return {&kAvx2, &kDpAvx2};
  }
  if ((supported & HWY_SSSE3) == 0) {
    throw DeviceError(
        "this CPU lacks SSSE3, which wavetile requires; in a virtual machine, choose the CPU model "
        "host or x86-64-v2");
  }
#endif
  return {&kBaseline, &kDpBaseline};
}

/// Cached, as CPUID takes tens of microseconds in a virtual machine.
const auto& get_selected_kernels() {
  static const auto kernels = select_kernels();
  return kernels;
}

}  // namespace

const Kernels& get_kernels() { return *get_selected_kernels().first; }
const DpKernels& get_dp_kernels() { return *get_selected_kernels().second; }

}  // namespace wavetile::cpu
