#pragma once

#include <htslib/sam.h>

#include <functional>

#include "io/output/aligned_chunk.hpp"
#include "io/output/difference_tags.hpp"
#include "io/output/sam_header.hpp"

namespace wavetile::io {

/// Visits each `Read::record` of a chunk, with the alignment of its segment if it has one.
void for_each_realigned_record(const SamHeader& header, CsForm cs_form, const AlignedChunk& chunk,
                               const std::function<void(const bam1_t*)>& visit);

}  // namespace wavetile::io
