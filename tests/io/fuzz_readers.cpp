#include <cstddef>
#include <cstdlib>
#include <iostream>

#include "read_result.hpp"

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  if (const auto violation = wavetile::test::check_chunk_independence({data, size})) {
    std::cerr << *violation << '\n';
    std::abort();
  }
  return 0;
}
