#pragma once

#include <vector>

#include "bounds/cut_context.hpp"

namespace wavetile::bounds {

/// The starts of k-mer matches that a good alignment of `region` probably uses, increasing in both
/// coordinates. One k-mer in 2^`pattern_bits` is tried, for `pattern_bits` <= 8. A heuristic.
std::vector<Point> find_kmer_chain(const CutContext& context, const Region& region,
                                   int pattern_bits);

}  // namespace wavetile::bounds
