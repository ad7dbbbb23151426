#pragma once

#include "wavefront/cpu/extension_cache.hpp"
#include "wavefront/scratch.hpp"

namespace wavetile::cpu {

/// Tiles this wide keep their ring in the first-level cache. The padding aligns rows to cache
/// lines.
inline constexpr wavefront::ScratchShape kScratchShape{.ring_width = 512,
                                                       .probe_width = wavefront::kMaxProbeWidth,
                                                       .padding = 16,
                                                       .extra_rows = 1,
                                                       .staged_words = 0};
/// Words that must be readable before and after scratch and stores, as vectors overhang the rows.
inline constexpr int kOverhang = 16;
/// Words before the scratch: the pair's ExtensionCache, then a ring's cached Diagonals.
inline constexpr int kScratchPrefixWords =
    static_cast<int>(sizeof(ExtensionCache) / sizeof(int)) + (2 * kScratchShape.ring_width);

}  // namespace wavetile::cpu
