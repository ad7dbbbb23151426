#pragma once

#include "model/model.hpp"
#include "model/slice.hpp"

namespace wavetile {

/// The last step of the tie rule, on optimal alignments of any algorithm. At each end, beginning
/// first, removes the outermost gap if continuing without it to the end of a sequence is allowed by
/// the free ends and has the same score. Reads `slice.words`. Changes no global alignment.
void replace_end_gaps(const Model& model, Slice& slice);

}  // namespace wavetile
