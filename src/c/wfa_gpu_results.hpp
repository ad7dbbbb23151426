#pragma once

#include <wfa_gpu.h>

#include <span>
#include <vector>

#include "support/byte_buffer.hpp"
#include "wavetile/aligner.hpp"

namespace wavetile::c {

/// Results in the C interface's form. Their memory is kept from one batch to the next.
class ConvertedResults {
 public:
  /// The array and its CIGARs last until the next call. Throws `LimitError`.
  wfa_alignment_result_t* convert(std::span<const Pair> pairs, const Results& results, int threads);

 private:
  std::vector<wfa_alignment_result_t> results_;
  std::vector<io::ByteBuffer> cigars_;  // One for each part of the batch.
};

}  // namespace wavetile::c
