#pragma once

#include <cstdint>
#include <span>

#include "model/model.hpp"
#include "model/slice.hpp"
#include "wavetile/options.hpp"
#include "wavetile/results.hpp"

namespace wavetile::engine {

/// Applies the score filter to pairs that were finished although they fail it, and removes their
/// operations. Which pairs those are depends on the device and the hints.
void drop_filtered(const Model& model, Slice& slice);

/// Converts a slice's results to `alignments`, which has the whole batch's. With `options.cigar`,
/// copies its operations to `ops` at `first_op`.
void assemble(const Options& options, const Model& model, const Slice& slice,
              std::span<Alignment> alignments, std::span<std::uint32_t> ops, std::int64_t first_op);

}  // namespace wavetile::engine
