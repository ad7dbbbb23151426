#include "io/output/sam_records.hpp"

#include <algorithm>
#include <array>
#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "io/file/alignment_reader.hpp"
#include "io/file/bam_record.hpp"
#include "io/file/errors.hpp"
#include "io/file/warnings.hpp"
#include "io/output/aux_fields.hpp"
#include "io/output/fields.hpp"
#include "io/output/realigned_records.hpp"
#include "io/pairs/comment_tags.hpp"
#include "io/sequence/bases.hpp"

namespace wavetile::io {
namespace {

bool is_valid_read_name(std::string_view name) {
  constexpr std::size_t kMaxLength = 254;
  return !name.empty() && name.size() <= kMaxLength && name != "*" &&
         std::ranges::all_of(name, [](char c) { return c >= '!' && c <= '~' && c != '@'; });
}

// minimap2's statistics of a chain, which say nothing about the read.
constexpr auto kChainTags =
    std::to_array<std::string_view>({"tp:A", "cm:i", "s1:i", "s2:i", "dv:f", "rl:i"});

// Whether the tag may refer to positions in the whole read, which hard clipping would invalidate.
bool is_positional_tag(std::string_view tag) {
  return tag.starts_with("MM:") || tag.starts_with("Mm:") || tag.starts_with("OQ:") ||
         tag[3] == 'B';
}

// Converts FASTQ's characters to BAM's numbers in place. Returns false if one is out of range.
bool decode_qualities(std::span<char> qualities) {
  std::uint8_t max_quality = 0;
  for (char& quality : qualities) {
    quality = static_cast<char>(quality - '!');
    max_quality = std::max(max_quality, static_cast<std::uint8_t>(quality));
  }
  return max_quality <= '~' - '!';
}

// The read's bases before and after the segment, in the target's direction.
std::pair<std::int64_t, std::int64_t> get_clip_lengths(const Segment& segment) {
  const std::int64_t head = segment.query.begin;
  const std::int64_t tail = segment.mapping->query_length - segment.query.end;
  return segment.is_reverse ? std::pair(tail, head) : std::pair(head, tail);
}

// The entry's CIGAR gives only clips and lengths, as minimap2's does, because every record of a
// read repeats the entries of all the others.
void append_sa_entry(const Segment& segment, std::int64_t edit_distance, ByteBuffer& out) {
  const auto append_op = [&](std::int64_t length, std::string_view letter) {
    if (length > 0) {
      append_fields(out, length, letter);
    }
  };
  const auto [before, after] = get_clip_lengths(segment);
  const std::int64_t column_count = std::min(segment.query.size(), segment.target.size());
  append_fields(out, segment.mapping->target_name, ",", segment.target.begin + 1,
                segment.is_reverse ? ",-," : ",+,");
  append_op(before, "S");
  append_op(column_count, "M");
  append_op(segment.query.size() - column_count, "I");
  append_op(segment.target.size() - column_count, "D");
  append_op(after, "S");
  append_fields(out, ",", segment.mapping->quality, ",", edit_distance, ";");
}

class RecordBuilder {
 public:
  RecordBuilder(const SamHeader& header, CsForm cs_form, const AlignedChunk& chunk)
      : header_(&header), cs_form_(cs_form), chunk_(&chunk) {}

  void build_records(const Read& read, std::span<const Segment> segments,
                     const std::function<void(const bam1_t*)>& visit) {
    read_ = &read;
    mapping_ = &chunk_->table->get_mappings(read).front();
    if (!is_valid_read_name(mapping_->query_name)) {
      throw mapping_->make_error(
          "SAM does not allow the read name '" + std::string(mapping_->query_name) +
          "': it must be 1 to 254 printable ASCII characters without @, and not *");
    }
    if (segments.empty()) {
      build_unmapped_record();
      visit(record_.get());
      return;
    }
    compute_differences(segments);
    for (const SegmentTags& tags : segment_tags_) {
      build_mapped_record(tags);
      visit(record_.get());
    }
  }

 private:
  struct SegmentTags {
    const Segment* segment = nullptr;
    std::int64_t edit_distance = 0;
    Span md;        // In `md_text_`.
    Span sa_entry;  // In `sa_text_`; empty for a secondary segment.
  };

  // Fills `segment_tags_`, the primary segment first.
  void compute_differences(std::span<const Segment> segments) {
    segment_tags_.clear();
    md_text_.clear();
    sa_text_.clear();
    for (const bool is_primary : {true, false}) {
      for (const Segment& segment : segments) {
        if ((segment.role == SegmentRole::primary) != is_primary) {
          continue;
        }
        SegmentTags& tags = segment_tags_.emplace_back();
        tags.segment = &segment;
        tags.md.begin = std::ssize(md_text_);
        tags.edit_distance =
            compute_md_and_nm(chunk_->get_ops(segment), segment.bases.target, md_text_);
        tags.md.end = std::ssize(md_text_);
        tags.sa_entry.begin = std::ssize(sa_text_);
        if (segment.role != SegmentRole::secondary && segments.size() > 1) {
          append_sa_entry(segment, tags.edit_distance, sa_text_);
        }
        tags.sa_entry.end = std::ssize(sa_text_);
      }
    }
  }

  void build_unmapped_record() {
    aux_.clear();
    add_input_tags();
    cigar_.clear();
    set_sequence(read_->bases, {0, mapping_->query_length}, false);
    set_record(BAM_FUNMAP, -1, -1, 0);
  }

  void build_mapped_record(const SegmentTags& tags) {
    const Segment& segment = *tags.segment;
    mapping_ = segment.mapping;
    aux_.clear();
    add_alignment_tags(tags);
    const bool has_positional_tag = add_input_tags();
    const bool is_soft_clipped = has_positional_tag || segment.role == SegmentRole::primary;

    const auto add_clip = [&](std::int64_t length) {
      if (length > 0) {  // It fits: no read is longer than the longest operation.
        cigar_.push_back(bam_cigar_gen(static_cast<std::uint32_t>(length),
                                       is_soft_clipped ? BAM_CSOFT_CLIP : BAM_CHARD_CLIP));
      }
    };
    const auto [before, after] = get_clip_lengths(segment);
    const auto ops = chunk_->get_ops(segment);
    cigar_.clear();
    add_clip(before);
    cigar_.insert(cigar_.end(), ops.begin(), ops.end());
    add_clip(after);
    if (is_soft_clipped) {
      set_sequence(segment.is_reverse ? get_reverse_complement() : read_->bases,
                   {0, mapping_->query_length}, segment.is_reverse);
    } else {
      set_sequence(segment.bases.query, segment.query, segment.is_reverse);
    }

    const std::int32_t tid = header_->find_target(mapping_->target_name, previous_target_id_);
    if (tid < 0) {
      throw mapping_->make_error("the input changed while it was being read");
    }
    const int role_flag = segment.role == SegmentRole::secondary       ? BAM_FSECONDARY
                          : segment.role == SegmentRole::supplementary ? BAM_FSUPPLEMENTARY
                                                                       : 0;
    set_record(role_flag | (segment.is_reverse ? BAM_FREVERSE : 0), tid, segment.target.begin,
               mapping_->quality);
  }

  void add_alignment_tags(const SegmentTags& tags) {
    const Segment& segment = *tags.segment;
    if (!std::in_range<std::int32_t>(segment.score)) {
      throw WriteError(mapping_->format_location() + ": the score " +
                       std::to_string(segment.score) + " does not fit in SAM's 32-bit AS tag");
    }
    aux_.add_integer("NM", tags.edit_distance);
    aux_.add_integer("AS", segment.score);
    aux_.add_string("MD", tags.md.get_substring(md_text_.view()));
    if (tags.sa_entry.size() > 0 && tags.sa_entry.size() < std::ssize(sa_text_)) {
      scratch_.clear();
      scratch_.append(Span{0, tags.sa_entry.begin}.get_substring(sa_text_.view()));
      scratch_.append(Span{tags.sa_entry.end, std::ssize(sa_text_)}.get_substring(sa_text_.view()));
      aux_.add_string("SA", scratch_.view());
    }
    if (cs_form_ != CsForm::none) {
      scratch_.clear();
      append_cs(chunk_->get_ops(segment), segment.bases, cs_form_, scratch_);
      aux_.add_string("cs", scratch_.view());
    }
  }

  // Of two tags with one name, the first is kept. Returns whether any tag is positional.
  bool add_input_tags() {
    if (const auto& read_group = header_->get_forced_read_group()) {
      aux_.add_string("RG", read_group->id);
    }
    bool has_positional_tag = false;
    const auto add_tag = [&](std::string_view tag) {
      if (!has_any_prefix(tag, kAlignmentTags) && !is_unlisted_read_group(tag) &&
          aux_.add_text_tag(tag)) {
        has_positional_tag |= is_positional_tag(tag);
      }
    };
    for_each_tag(read_->comment, add_tag);
    for_each_tag(mapping_->tags, [&](std::string_view tag) {
      if (!has_any_prefix(tag, kChainTags) && !has_any_prefix(tag, kMapperAlignmentTags)) {
        add_tag(tag);
      }
    });
    return has_positional_tag;
  }

  [[nodiscard]] bool is_unlisted_read_group(std::string_view tag) const {
    if (!tag.starts_with("RG:") || aux_.contains("RG") ||
        (tag[3] == 'Z' && header_->has_read_group(tag.substr(5)))) {
      return false;
    }
    report_warning(
        "some RG tags are dropped, as they could not be listed before the header was written; give "
        "the read group with -R, or put the reads that have one first in a -Q file");
    return true;
  }

  // Only an inversion within a forward mapping finds none in `read_`.
  std::string_view get_reverse_complement() {
    if (!read_->reverse_complement.empty()) {
      return read_->reverse_complement;
    }
    reverse_complement_.resize(read_->bases.size());
    reverse_complement(read_->bases, reverse_complement_.data());
    return reverse_complement_;
  }

  // `bases` are those of `span`, already reverse-complemented if `is_reverse`.
  void set_sequence(std::string_view bases, Span span, bool is_reverse) {
    const auto make_error = [&](const char* cause) {
      return mapping_->make_error("the read '" + std::string(mapping_->query_name) + "' " + cause);
    };
    bases_.resize(bases.size());
    if (!normalize(bases, bases_.data())) {
      throw make_error("has a byte that is not a letter");
    }
    const std::string_view qualities =
        read_->qualities.empty() ? "" : span.get_substring(read_->qualities);
    if (is_reverse) {
      qualities_.resize(qualities.size());
      reverse(qualities, qualities_.data());
    } else {
      qualities_ = qualities;
    }
    if (!decode_qualities(qualities_)) {
      throw make_error("has a quality outside ! to ~");
    }
  }

  void set_record(int flag, std::int32_t tid, std::int64_t position, std::uint8_t quality) {
    bam1_core_t core{};
    core.flag = static_cast<std::uint16_t>(flag);
    core.tid = tid;
    core.pos = position;
    core.qual = quality;
    core.mtid = -1;
    core.mpos = -1;
    if (set_bam_record(*record_, core,
                       {mapping_->query_name, cigar_, bases_,
                        qualities_.empty() ? nullptr : qualities_.data(), aux_.get_bytes()}) < 0) {
      throw WriteError(
          format_system_error(mapping_->format_location() + ": cannot build the SAM record"));
    }
  }

  const SamHeader* header_;
  CsForm cs_form_;
  const AlignedChunk* chunk_;
  BamRecord record_ = make_bam_record();
  const Read* read_ = nullptr;
  const Mapping* mapping_ = nullptr;
  std::size_t previous_target_id_ = 0;

  // Reused for each read.
  std::vector<SegmentTags> segment_tags_;
  ByteBuffer md_text_;
  ByteBuffer sa_text_;
  ByteBuffer scratch_;
  AuxFields aux_;
  std::vector<std::uint32_t> cigar_;
  std::string reverse_complement_;
  std::string bases_;
  std::string qualities_;
};

}  // namespace

void for_each_sam_record(const SamHeader& header, CsForm cs_form, const AlignedChunk& chunk,
                         const std::function<void(const bam1_t*)>& visit) {
  if (!chunk.table->reads.empty() && chunk.table->reads.front().record != nullptr) {
    for_each_realigned_record(header, cs_form, chunk, visit);
    return;
  }
  RecordBuilder builder(header, cs_form, chunk);
  std::span<const Segment> remaining = chunk.segments;
  for (const Read& read : chunk.table->reads) {
    builder.build_records(read, take_segments(remaining, chunk.table->get_mappings(read)), visit);
  }
}

}  // namespace wavetile::io
