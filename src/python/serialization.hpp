#pragma once

#include <nanobind/nanobind.h>

#include <cstdint>

#include "align_call.hpp"

namespace wavetile::python {

/// Returns the arguments of `deserialize_call` for `count` pairs from index `first`, as a tuple of
/// built-in types.
nanobind::tuple serialize_call(const AlignCall& call, std::int64_t first, std::int64_t count);

/// `sequences` alternates queries and targets. Throws `std::invalid_argument` if the sizes of the
/// arguments disagree.
std::unique_ptr<AlignCall> deserialize_call(bool has_cigars, const nanobind::bytes& records,
                                            const nanobind::bytes& ops,
                                            const nanobind::list& sequences);

}  // namespace wavetile::python
