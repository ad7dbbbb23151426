#pragma once

#include <cstdint>
#include <memory>

#include "io/file/input_path.hpp"
#include "io/pairs/source.hpp"

namespace wavetile::io {

/// Yields a `Read` with one `Mapping` for each of the first `max_record_count` records (0: all) of
/// aligned SAM, BAM or CRAM.
///
/// A mapping's context is the record's aligned spans, and its pair is what lies between the first
/// and the last column (M, = or X). Those and any gaps beyond them stay, so the record's position
/// and length do not change. A record that is unmapped, has no sequence, or has fewer than two
/// columns has no pair.
std::unique_ptr<Source> open_alignments(const InputPath& path, const InputPath& targets,
                                        int thread_count, std::int64_t max_record_count);

}  // namespace wavetile::io
