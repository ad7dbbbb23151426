#pragma once

#include <cstdint>
#include <vector>

namespace wavetile::test {

enum class Backend : std::uint8_t { cpu, emulated, gpu };

/// The backends of this program, which depend on what it is linked with.
std::vector<Backend> get_backends();

}  // namespace wavetile::test
