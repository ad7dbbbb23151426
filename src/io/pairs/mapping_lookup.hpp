#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

#include "io/fastx/sequence_index.hpp"
#include "io/pairs/mapping.hpp"
#include "wavetile/errors.hpp"

// Relates a mapping to the files that hold its sequences.
namespace wavetile::io {

/// The fetch of `mapping.target_context`. It is fastest if the target is `previous_id` or the next.
/// Throws `ReadError` if `targets` has no sequence of that name and length.
Fetch plan_target_fetch(const Mapping& mapping, const SequenceIndex& targets,
                        std::size_t previous_id);

/// Throws `ReadError` unless the mapping states `length` for that side.
void validate_length(const Mapping& mapping, Side side, std::int64_t length,
                     const std::string& file);

/// The mapping's location, and the position in its file of the base that `error` names.
std::string locate_base(const Mapping& mapping, const InputError& error,
                        const std::string& query_file, const std::string& target_file);

}  // namespace wavetile::io
