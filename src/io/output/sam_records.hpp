#pragma once

#include <htslib/sam.h>

#include <functional>

#include "io/output/aligned_chunk.hpp"
#include "io/output/difference_tags.hpp"
#include "io/output/sam_header.hpp"

namespace wavetile::io {

/// Builds a chunk's records in order: for each read its primary or unmapped record, then one for
/// each other segment; or each input record, realigned. Throws `ReadError` for a read that SAM does
/// not allow.
void for_each_sam_record(const SamHeader& header, CsForm cs_form, const AlignedChunk& chunk,
                         const std::function<void(const bam1_t*)>& visit);

}  // namespace wavetile::io
