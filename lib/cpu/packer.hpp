#pragma once

#include <cstdint>
#include <span>

#include "cpu/kernels.hpp"
#include "model/slice.hpp"
#include "wavetile/aligner.hpp"

namespace wavetile::cpu {

/// Packs a prefix of `pairs` into `slice`: at least one pair, and more while the worst case fits in
/// `max_words`. `first_pair` is the index of `pairs[0]` in the caller's batch. Throws InputError.
void pack_slice(const Kernels& kernels, std::span<const Pair> pairs, std::int64_t first_pair,
                std::int64_t max_words, Slice& slice);

}  // namespace wavetile::cpu
