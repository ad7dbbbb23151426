#pragma once

#include <memory>
#include <string_view>

#include "io/file/decoder.hpp"
#include "io/file/raw_input.hpp"

namespace wavetile::io {

/// Decompresses concatenated gzip members, with optional zero padding after each. BGZF members
/// state their size, so they are decompressed in parallel. `input` must outlive the result.
///
/// htslib's BGZF reader is not used because it rejects padding and cannot be interrupted on a pipe.
std::unique_ptr<Decoder> make_gzip_decoder(RawInput& input);

/// Whether the input starts like gzip. It consumes nothing.
bool starts_with_gzip(RawInput& input);
/// Whether the input starts with a BGZF block whose text starts with `prefix`. It consumes nothing.
bool has_bgzf_prefix(RawInput& input, std::string_view prefix);

}  // namespace wavetile::io
