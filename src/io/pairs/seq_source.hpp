#pragma once

#include <memory>

#include "io/file/input_path.hpp"
#include "io/pairs/source.hpp"

namespace wavetile::io {

/// The pairs of a .seq file: a `>QUERY` line, then a `<TARGET` line.
std::unique_ptr<Source> open_seq(const InputPath& path, int thread_count);

}  // namespace wavetile::io
