#pragma once

#include <cstdint>
#include <vector>

#include "bounds/cut_context.hpp"
#include "bounds/guide.hpp"

// Proves that every optimal alignment passes through certain matches of a guide. The proof is in
// docs/anchors.md.

namespace wavetile::bounds {

/// A point of the guide.
struct Cut {
  Point point;
  std::int64_t cost;  ///< Of the guide before `point`.
};

/// A region that is the whole pair, or lies between certified cuts.
struct Segment {
  Region region;
  std::int64_t begin_cost;  ///< Of the guide before `region.begin`.
  std::int64_t end_cost;

  /// An upper bound on the segment's optimal penalty.
  [[nodiscard]] std::int64_t get_cost() const { return end_cost - begin_cost; }
};

inline constexpr int kMaxWordPatternBits = 6;

/// Every choice is sound; it decides how much is certified, and how fast.
struct WordSettings {
  bool uses_target_words;  ///< Otherwise the words are the query's.
  int word_length;         ///< From 2 to kLoadBases.
  int pattern_bits;        ///< As in `KmerSampler`; at most kMaxWordPatternBits.
  int cut_spacing;         ///< The fewest bases between the anchors that are tested.
};

/// The bases of the other sequence in which the words of one task are counted.
int get_window_length(const CutContext& context, const Segment& segment, bool uses_target_words);

/// Points inside `segment`, in order, such that every optimal alignment of `segment.region` has a
/// match immediately before and immediately after each.
std::vector<Cut> certify_cuts(const CutContext& context, const Guide& guide, const Segment& segment,
                              const WordSettings& settings);

}  // namespace wavetile::bounds
