#include "core/backend.hpp"

namespace wavetile::test {

std::vector<Backend> backends() { return {Backend::emulated}; }

}  // namespace wavetile::test
