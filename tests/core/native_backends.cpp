#include "core/backend.hpp"

namespace wavetile::test {

std::vector<Backend> get_backends() { return {Backend::cpu, Backend::gpu}; }

}  // namespace wavetile::test
