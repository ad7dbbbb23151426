#include "mapping/segment_builder.hpp"

#include <algorithm>
#include <limits>
#include <utility>

#include "mapping/cigar_edit.hpp"
#include "mapping/inversion_filter.hpp"

namespace wavetile::mapping {
namespace {

using io::Mapping;
using io::Segment;
using io::SegmentRole;
using io::Span;

Span shift_span(Span span, std::int64_t offset) { return {span.begin + offset, span.end + offset}; }

// `query` and `target` are in the mapping's context.
Segment make_segment(const Mapping& mapping, Span query, Span target) {
  const Span context = mapping.query_context;
  Segment segment;
  segment.mapping = &mapping;
  segment.query = mapping.is_reverse ? Span{context.end - query.end, context.end - query.begin}
                                     : shift_span(query, context.begin);
  segment.target = shift_span(target, mapping.target_context.begin);
  segment.bases = {query.get_substring(mapping.context.query),
                   target.get_substring(mapping.context.target)};
  segment.is_reverse = mapping.is_reverse;
  return segment;
}

bool is_aligned(const Mapping& mapping, const Results& results) {
  return mapping.is_mapped && results[mapping.pair_index].status == Status::aligned;
}

// The spans of the mapping's alignment in its context.
std::pair<Span, Span> get_aligned_spans(const Mapping& mapping, const Results& results) {
  const Alignment& alignment = results[mapping.pair_index];
  return {shift_span({alignment.query_begin, alignment.query_end},
                     mapping.get_query_in_context().begin),
          shift_span({alignment.target_begin, alignment.target_end},
                     mapping.get_target_in_context().begin)};
}

}  // namespace

Options make_inversion_options(const Options& options) {
  Options inversion = make_refinement_options(options);
  inversion.free_ends = {.query_end = FreeEnds::kAll, .target_end = FreeEnds::kAll};
  return inversion;
}

RefinementCounts SegmentBuilder::build_segments(io::AlignedChunk& chunk,
                                                std::int64_t first_pair_index,
                                                const SegmentOptions& options) {
  chunk.table = &chunk.input->table;
  if (chunk.table->mappings.empty()) {
    io::convert_pairs_to_mappings(*chunk.input, first_pair_index, pair_table_, pair_names_);
    chunk.table = &pair_table_;
  }
  segments_.clear();
  ops_.clear();
  counts_ = {};
  switch (options.mode) {
    case SegmentMode::whole:
      add_whole_alignments(chunk);
      break;
    case SegmentMode::pinned:
      add_pinned_alignments(chunk, options.scoring);
      break;
    case SegmentMode::refined:
      add_refined_alignments(chunk, options);
      break;
  }
  chunk.ops = options.mode == SegmentMode::whole ? chunk.results->ops() : ops_;
  assign_roles(chunk, options);
  chunk.segments = segments_;
  return counts_;
}

void SegmentBuilder::add_whole_alignments(const io::AlignedChunk& chunk) {
  for (const Mapping& mapping : chunk.table->mappings) {
    if (!is_aligned(mapping, *chunk.results)) {
      continue;
    }
    const auto [query, target] = get_aligned_spans(mapping, *chunk.results);
    if (query.size() > 0 && target.size() > 0) {
      const Alignment& alignment = (*chunk.results)[mapping.pair_index];
      Segment& segment = segments_.emplace_back(make_segment(mapping, query, target));
      segment.score = alignment.score;
      segment.op_range = {alignment.first_op, alignment.first_op + alignment.op_count};
    }
  }
}

void SegmentBuilder::add_pinned_alignments(const io::AlignedChunk& chunk, const Scoring& scoring) {
  for (const Mapping& mapping : chunk.table->mappings) {
    if (!is_aligned(mapping, *chunk.results)) {
      continue;
    }
    const auto [query, target] = mapping.context;
    Segment& segment = segments_.emplace_back(
        make_segment(mapping, {0, std::ssize(query)}, {0, std::ssize(target)}));
    segment.op_range.begin = std::ssize(ops_);
    const auto make_column = [&](std::int64_t query_index, std::int64_t target_index) {
      const bool is_match =
          io::normalize_base(mapping.context.query[static_cast<std::size_t>(query_index)]) ==
          io::normalize_base(mapping.context.target[static_cast<std::size_t>(target_index)]);
      return make_op(is_match ? Op::match : Op::mismatch, 1);
    };
    const Span inner_query = mapping.get_query_in_context();
    const Span inner_target = mapping.get_target_in_context();
    CigarAppender cigar(ops_);
    cigar.append_op(make_op(Op::insertion, inner_query.begin - 1));
    cigar.append_op(make_op(Op::deletion, inner_target.begin - 1));
    cigar.append_op(make_column(inner_query.begin - 1, inner_target.begin - 1));
    cigar.append_ops(chunk.results->ops(mapping.pair_index));
    cigar.append_op(make_column(inner_query.end, inner_target.end));
    cigar.append_op(make_op(Op::deletion, std::ssize(target) - inner_target.end - 1));
    cigar.append_op(make_op(Op::insertion, std::ssize(query) - inner_query.end - 1));
    finish_segment(segment, scoring);
  }
}

// Ends the segment's operations at the last of `ops_`, and scores them.
void SegmentBuilder::finish_segment(Segment& segment, const Scoring& scoring) const {
  segment.op_range.end = std::ssize(ops_);
  segment.score =
      score_cigar(std::span(ops_).last(static_cast<std::size_t>(segment.op_range.size())),
                  segment.bases, scoring);
}

void SegmentBuilder::add_refined_alignments(const io::AlignedChunk& chunk,
                                            const SegmentOptions& options) {
  parts_.clear();
  extender_.clear();
  inversions_.clear();
  inversion_count_ = 0;
  for (const Mapping& mapping : chunk.table->mappings) {
    if (is_aligned(mapping, *chunk.results)) {
      split_alignment(mapping, *chunk.results, options.zdrop);
    }
  }
  extender_.extend_ends(*options.extension_aligner);
  inversions_.align_pairs(*options.inversion_aligner);
  for (std::size_t i = 0; i < parts_.size(); ++i) {
    if (const auto inversion = parts_[i].inversion) {
      add_inversion(*inversion, parts_[i - 1], parts_[i], options);
    }
    add_extended_part(parts_[i], options.scoring);
  }
}

void SegmentBuilder::split_alignment(const Mapping& mapping, const Results& results,
                                     std::int64_t zdrop) {
  const auto [query, target] = get_aligned_spans(mapping, results);
  const auto ops = results.ops(mapping.pair_index);
  split_cigar(
      ops,
      {query.get_substring(mapping.context.query), target.get_substring(mapping.context.target)},
      std::min(mapping.query.size(), mapping.target.size()), zdrop, ranges_);
  if (ranges_.empty()) {
    ++counts_.unaligned_line_count;
    return;
  }
  counts_.split_line_count += ranges_.size() > 1 ? 1 : 0;
  const std::size_t first_index = parts_.size();
  for (const CigarRange& range : ranges_) {
    Part part;
    part.mapping = &mapping;
    part.query = shift_span({range.begin.query, range.end.query}, query.begin);
    part.target = shift_span({range.begin.target, range.end.target}, target.begin);
    part.ops = range.select_ops(ops);
    if (parts_.size() > first_index) {
      const Part& previous = parts_.back();
      const Pair middle{
          Span{previous.query.end, part.query.begin}.get_substring(mapping.context.query),
          Span{previous.target.end, part.target.begin}.get_substring(mapping.context.target)};
      if (is_inversion_candidate(middle)) {
        inversions_.add_pair(middle, Orientation::reverse_complemented, Orientation::forward,
                             mapping.pair_index);
        part.inversion = inversion_count_++;
      }
    }
    parts_.push_back(part);
  }
  request_extensions(parts_[first_index], parts_.back(), make_flank_limits(zdrop));
}

void SegmentBuilder::request_extensions(Part& first, Part& last, const io::FlankLimits& limits) {
  const Mapping& mapping = *first.mapping;
  const auto [query, target] = mapping.context;
  const bool includes_head = mapping.query_context.begin == 0;
  const bool includes_tail = mapping.query_context.end == mapping.query_length;
  first.left_extension = extender_.add_request(
      {.flanks = {Span{0, first.query.begin}.get_substring(query),
                  Span{0, first.target.begin}.get_substring(target)},
       .is_leftward = true,
       .includes_read_end = mapping.is_reverse ? includes_tail : includes_head,
       .pair_index = mapping.pair_index},
      limits);
  last.right_extension = extender_.add_request(
      {.flanks = {Span{last.query.end, std::ssize(query)}.get_substring(query),
                  Span{last.target.end, std::ssize(target)}.get_substring(target)},
       .is_leftward = false,
       .includes_read_end = mapping.is_reverse ? includes_head : includes_tail,
       .pair_index = mapping.pair_index},
      limits);
}

void SegmentBuilder::add_extended_part(const Part& part, const Scoring& scoring) {
  const auto get_extension = [&](std::optional<std::size_t> index) {
    return index ? extender_.get_extension(*index) : EndExtender::Extension{};
  };
  const EndExtender::Extension left = get_extension(part.left_extension);
  const EndExtender::Extension right = get_extension(part.right_extension);
  Segment& segment = segments_.emplace_back(make_segment(
      *part.mapping, {part.query.begin - left.query_length, part.query.end + right.query_length},
      {part.target.begin - left.target_length, part.target.end + right.target_length}));

  // An extension's gaps are aligned towards the part, and may be able to move into it.
  const bool has_new_gap = std::ranges::any_of(extender_.get_ops(left), is_gap) ||
                           std::ranges::any_of(extender_.get_ops(right), is_gap);
  segment.op_range.begin = std::ssize(ops_);
  joined_ops_.clear();
  CigarAppender cigar(has_new_gap ? joined_ops_ : ops_);
  cigar.append_ops(extender_.get_ops(left));
  cigar.append_op(make_op(Op::match, left.match_count));
  cigar.append_ops(part.ops);
  cigar.append_op(make_op(Op::match, right.match_count));
  cigar.append_ops(extender_.get_ops(right));
  if (has_new_gap) {
    CigarAppender(ops_).append_left_aligned(joined_ops_, segment.bases);
  }
  finish_segment(segment, scoring);
}

void SegmentBuilder::add_inversion(std::size_t index, const Part& previous, const Part& next,
                                   const SegmentOptions& options) {
  const auto ops = inversions_.get_results().ops(index);
  // The flanks are not evidence for the middle, so however short it is it needs the full score.
  split_cigar(ops, inversions_.get_pair(index), std::numeric_limits<std::int64_t>::max(),
              options.zdrop, ranges_);
  for (const CigarRange& range : ranges_) {
    const auto [begin, end] = range;
    Segment& segment = segments_.emplace_back(
        make_segment(*next.mapping, {next.query.begin - end.query, next.query.begin - begin.query},
                     shift_span({begin.target, end.target}, previous.target.end)));
    segment.is_reverse = !segment.is_reverse;
    segment.bases.query =
        Span{begin.query, end.query}.get_substring(inversions_.get_pair(index).query);
    segment.op_range.begin = std::ssize(ops_);
    CigarAppender(ops_).append_ops(range.select_ops(ops));
    finish_segment(segment, options.scoring);
    ++counts_.inversion_count;
  }
}

// The primary is the best segment of a line that is not secondary, or failing that of any line.
void SegmentBuilder::assign_roles(const io::AlignedChunk& chunk, const SegmentOptions& options) {
  const auto compute_rank = [&](const Segment& segment) {
    // Without refinement the first wins. Without a match bonus the shortest would score best.
    const std::int64_t score =
        options.mode != SegmentMode::refined ? 0
        : options.scoring.match > 0
            ? segment.score
            : score_cigar(chunk.get_ops(segment), segment.bases, kScanScoring);
    return std::pair(!segment.mapping->is_secondary, score);
  };
  std::span<Segment> remaining = segments_;
  for (const io::Read& read : chunk.table->reads) {
    const std::span<Segment> segments =
        io::take_segments(remaining, chunk.table->get_mappings(read));
    if (segments.size() < 2) {
      continue;
    }
    const Segment* primary = &*std::ranges::max_element(segments, {}, compute_rank);
    for (Segment& segment : segments) {
      const bool is_secondary =
          segment.mapping->is_secondary && segment.mapping != primary->mapping;
      segment.role = &segment == primary ? SegmentRole::primary
                     : is_secondary      ? SegmentRole::secondary
                                         : SegmentRole::supplementary;
    }
  }
}

}  // namespace wavetile::mapping
