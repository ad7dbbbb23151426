#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "io/pairs/input_chunk.hpp"
#include "io/pairs/mapping.hpp"
#include "io/sequence/span.hpp"
#include "wavetile/results.hpp"

namespace wavetile::io {

enum class SegmentRole : std::uint8_t { primary, supplementary, secondary };

/// One aligned part of a mapping, which becomes one PAF line or SAM record. It has at least one
/// base of each sequence.
struct Segment {
  const Mapping* mapping = nullptr;
  Span query;  ///< On the read's own strand.
  Span target;
  /// The bases of the two spans. The query is reverse-complemented if `is_reverse`.
  Pair bases;
  bool is_reverse = false;  ///< Differs from the mapping's strand for an inversion.
  SegmentRole role = SegmentRole::primary;
  std::int64_t score = 0;
  Span op_range;  ///< In `AlignedChunk::ops`.
};

/// The input of a `Format`.
struct AlignedChunk {
  [[nodiscard]] std::span<const std::uint32_t> get_ops(const Segment& segment) const {
    return ops.subspan(static_cast<std::size_t>(segment.op_range.begin),
                       static_cast<std::size_t>(segment.op_range.size()));
  }

  const Results* results = nullptr;
  const InputChunk* input = nullptr;  ///< May be null without `FormatNeeds::input`.

  // Only with `FormatNeeds::segments`.
  const MappingTable* table = nullptr;
  /// Ordered by mapping. A mapping may have any number; a `Read` that has any has one primary.
  std::span<const Segment> segments;
  std::span<const std::uint32_t> ops;
};

/// Removes from `segments` those that belong to `mappings`, which are next, and returns them.
template <class Element>
std::span<Element> take_segments(std::span<Element>& segments, std::span<const Mapping> mappings) {
  std::size_t count = 0;
  while (count < segments.size() && segments[count].mapping <= &mappings.back()) {
    ++count;
  }
  const std::span<Element> taken = segments.first(count);
  segments = segments.subspan(count);
  return taken;
}

}  // namespace wavetile::io
