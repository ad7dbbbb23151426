#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "io/output/aligned_chunk.hpp"
#include "mapping/cigar_scan.hpp"
#include "mapping/end_extender.hpp"
#include "mapping/pair_batch.hpp"
#include "support/byte_buffer.hpp"
#include "wavetile/aligner.hpp"

namespace wavetile::mapping {

enum class SegmentMode : std::uint8_t {
  whole,    ///< Each alignment is one segment.
  pinned,   ///< The same, with one column at each end, and the rest of its context as gaps.
  refined,  ///< Alignments are split, trimmed and extended, and inversions are realigned.
};

/// The options of the aligner for inversions, in a run that has `options`.
Options make_inversion_options(const Options& options);

struct SegmentOptions {
  SegmentMode mode = SegmentMode::whole;
  Scoring scoring;
  // Only for `SegmentMode::refined`.
  Aligner* extension_aligner = nullptr;  ///< Made with `make_extension_options`.
  Aligner* inversion_aligner = nullptr;  ///< Made with `make_inversion_options`.
  std::int64_t zdrop = kDefaultZdrop;
};

struct RefinementCounts {
  std::int64_t split_line_count = 0;
  std::int64_t unaligned_line_count = 0;  ///< Lines that have an alignment but no good part.
  std::int64_t inversion_count = 0;
};

/// Converts the results of a chunk to segments. It is reused, to keep its buffers.
class SegmentBuilder {
 public:
  /// Sets the `table`, `segments` and `ops` of `chunk`, which are valid until the next call.
  /// Throws `LimitError`.
  RefinementCounts build_segments(io::AlignedChunk& chunk, std::int64_t first_pair_index,
                                  const SegmentOptions& options);

 private:
  // A range of a mapping's alignment. The spans are in the mapping's context.
  struct Part {
    const io::Mapping* mapping = nullptr;
    io::Span query;
    io::Span target;
    std::span<const std::uint32_t> ops;
    std::optional<std::size_t> left_extension;
    std::optional<std::size_t> right_extension;
    std::optional<std::size_t> inversion;  // In `inversions_`, for the bases before this part.
  };

  void add_whole_alignments(const io::AlignedChunk& chunk);
  void add_pinned_alignments(const io::AlignedChunk& chunk, const Scoring& scoring);
  void add_refined_alignments(const io::AlignedChunk& chunk, const SegmentOptions& options);
  void split_alignment(const io::Mapping& mapping, const Results& results, std::int64_t zdrop);
  void request_extensions(Part& first, Part& last, const io::FlankLimits& limits);
  void add_extended_part(const Part& part, const Scoring& scoring);
  void add_inversion(std::size_t index, const Part& previous, const Part& next,
                     const SegmentOptions& options);
  void finish_segment(io::Segment& segment, const Scoring& scoring) const;
  void assign_roles(const io::AlignedChunk& chunk, const SegmentOptions& options);

  // For input that has only pairs.
  io::MappingTable pair_table_;
  io::ByteBuffer pair_names_;

  std::vector<io::Segment> segments_;
  std::vector<std::uint32_t> ops_;
  RefinementCounts counts_;

  std::vector<Part> parts_;
  EndExtender extender_;
  PairBatch inversions_;
  std::size_t inversion_count_ = 0;
  std::vector<CigarRange> ranges_;
  std::vector<std::uint32_t> joined_ops_;
};

}  // namespace wavetile::mapping
