#pragma once

#include <memory>
#include <string>

#include "io/file/decoder.hpp"
#include "io/file/raw_input.hpp"

namespace wavetile::io {

/// Whether the input starts like BAM or CRAM. It consumes nothing.
bool starts_with_bam_or_cram(RawInput& input);

/// Converts unaligned BAM or CRAM to FASTQ, or to FASTA for a read without qualities. A record's
/// tags become its header's comment, in SAM's spelling and separated by tabs. The names of paired
/// reads get the suffix /1 or /2. Stores the SAM header in `header`. `input` must outlive the
/// result.
std::unique_ptr<Decoder> make_bam_decoder(RawInput& input, int thread_count, std::string& header);

}  // namespace wavetile::io
