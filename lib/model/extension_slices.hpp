#pragma once

#include <span>

#include "model/model.hpp"
#include "model/slice.hpp"

// The host's steps of extension alignment: a device finds each pair's end, and then aligns the
// prefixes up to that end globally.

namespace wavetile {

/// Packs the pairs of `slice` into `output` in the user's direction, as the search reads them.
void unreverse_pairs(const Slice& slice, Slice& output);

/// Packs the prefixes of `unreversed` up to `ends` into `output`, as any pairs are packed.
void pack_prefixes(const Slice& unreversed, std::span<const ExtensionEnd> ends, Slice& output);

/// Gives `slice` the error or the results of its aligned `prefixes`, and shortens its pairs to
/// those. It applies the score filter, which may depend on the whole query's length.
void move_prefix_results(const Model& model, Slice& prefixes, Slice& slice);

}  // namespace wavetile
