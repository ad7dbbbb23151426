#pragma once

#include <cstdint>
#include <vector>

#include "bounds/certifier.hpp"

namespace wavetile::bounds {

/// The host time of queueing and joining a pair that is cut, and of each of its segments.
inline constexpr double kPairNanoseconds = 10'000;
inline constexpr double kSegmentNanoseconds = 150;

/// Describes the device that will align the segments. It affects only which cuts are made.
struct CutSettings {
  /// The device's time for one cell, in nanoseconds of one host core, if the penalties were scaled
  /// so that the least gap extension is 1.
  double wavefront_cell_nanoseconds;
  double dp_cell_nanoseconds;
  /// Adjacent segments are merged while their cost stays within this many times the least gap
  /// extension, and their length within `max_merged_length`.
  int max_merged_width;
  int max_merged_length;
  /// What a region takes beyond its cells, unless it is cut down to that size: for each gap
  /// extension of its cost under the wavefront, and for each base under the DP.
  double wavefront_width_nanoseconds = 0;
  double dp_base_nanoseconds = 0;
};

/// The penalty that the difference of the lengths forces on every alignment of `region`.
double get_forced_cost(const FoldedPenalties& penalties, const Region& region);

/// The time of `region` at penalty `cost`, under the faster algorithm.
double estimate_align_nanoseconds(const FoldedPenalties& penalties, const CutSettings& settings,
                                  const Region& region, double cost);

/// The edits a base above which nothing is certified in a pair of `length` bases.
double estimate_max_edit_rate(const FoldedPenalties& penalties, int length);

/// The host time of finding the guide, one pass, and handling the segments.
constexpr double estimate_cut_nanoseconds(int length, double edit_rate) {
  return kPairNanoseconds + (length * (1 + (80 * edit_rate)));
}

/// Splits `region` at certified cuts into consecutive segments; one if no cut is worthwhile. Only
/// the first may skip bases at its begin and only the last at its end. Skippable bases that no
/// optimal alignment reaches are left out of those two.
std::vector<Segment> cut_region(const CutContext& context, const CutSettings& settings,
                                const Region& region);

}  // namespace wavetile::bounds
