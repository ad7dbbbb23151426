#pragma once

#include <cstdint>
#include <vector>

#include "bounds/cut_context.hpp"

namespace wavetile::bounds {

/// Consecutive matches of a guide.
struct MatchRun {
  Point begin;
  int length;
  std::int64_t cost;  ///< Of the guide before the run, skipped bases included.
};

/// A valid alignment, not necessarily optimal. Between any two of `runs`, and between a run and an
/// end of the region, some alignment costs at most the difference of their costs.
struct Guide {
  std::vector<MatchRun> runs;  ///< In order. Short ones may be left out.
  std::int64_t cost = 0;
};

/// Chains sampled k-mers and aligns greedily between them, in time linear in the region's size.
Guide find_guide(const CutContext& context, const Region& region);

}  // namespace wavetile::bounds
