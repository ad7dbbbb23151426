#pragma once

#include <htslib/hts.h>

#include "io/fastx/sequence_index.hpp"

namespace wavetile::io {

/// Gives a CRAM reader or writer its reference, before its first record or its header is written.
/// It does nothing for another format. The reference needs no .fai file, and none is created next
/// to it. Throws `ReadError` or `WriteError`.
void set_cram_reference(htsFile& file, const SequenceIndex& reference);

}  // namespace wavetile::io
