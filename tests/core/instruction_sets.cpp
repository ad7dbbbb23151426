// WAVETILE_TEST_SIMD=avx2 or ssse3 hides the better instruction sets from the library.

#include <gtest/gtest.h>
#include <hwy/targets.h>

#include <cstdlib>
#include <string_view>

namespace wavetile::test {
namespace {

class InstructionSets : public testing::Environment {
 public:
  void SetUp() override {
    const char* value = std::getenv("WAVETILE_TEST_SIMD");
    if (value == nullptr) {
      return;
    }
    const std::string_view name = value;
    ASSERT_TRUE(name == "avx2" || name == "ssse3") << "WAVETILE_TEST_SIMD is " << name;
    // Better sets have lower bits.
    hwy::DisableTargets((name == "avx2" ? HWY_AVX2 : HWY_SSSE3) - 1);
  }
};

const auto* const kRegistered = testing::AddGlobalTestEnvironment(new InstructionSets);

}  // namespace
}  // namespace wavetile::test
