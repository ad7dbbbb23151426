#include "io/output/paf_format.hpp"

#include <string>
#include <string_view>

#include "io/file/text.hpp"
#include "io/output/fields.hpp"
#include "wavetile/cigar.hpp"

namespace wavetile::io {
namespace {

// A line cannot have a name twice, so `cg` and a requested `cs` replace a tag of any type.
bool is_replaced_tag(std::string_view tag, CsForm cs_form) {
  return has_any_prefix(tag, kAlignmentTags) || has_any_prefix(tag, kMapperAlignmentTags) ||
         tag.starts_with("cg:") || (cs_form != CsForm::none && tag.starts_with("cs:"));
}

void append_input_tags(const Mapping& mapping, bool is_inversion, CsForm cs_form, ByteBuffer& out) {
  for (std::string_view tags = mapping.tags; !tags.empty();) {
    const std::string_view tag = take_field(tags);
    if (is_inversion && tag.starts_with("tp:A:")) {
      out.append(mapping.is_secondary ? "\ttp:A:i" : "\ttp:A:I");  // minimap2's types for it.
    } else if (!tag.empty() && !is_replaced_tag(tag, cs_form)) {
      append_fields(out, "\t", tag);
    }
  }
}

void append_segment(const Segment& segment, std::span<const std::uint32_t> ops, CsForm cs_form,
                    ByteBuffer& out) {
  const Mapping& mapping = *segment.mapping;
  if (mapping.target_name.empty() || mapping.target_name == "*") {
    throw mapping.make_error("PAF does not allow the target name '" +
                             std::string(mapping.target_name) + "'");
  }
  std::int64_t match_count = 0;
  std::int64_t column_count = 0;
  for (const std::uint32_t op : ops) {
    match_count += op_kind(op) == Op::match ? op_length(op) : 0;
    column_count += op_length(op);
  }
  append_fields(out, mapping.query_name, "\t", mapping.query_length, "\t", segment.query.begin,
                "\t", segment.query.end, segment.is_reverse ? "\t-\t" : "\t+\t",
                mapping.target_name, "\t", mapping.target_length, "\t", segment.target.begin, "\t",
                segment.target.end, "\t", match_count, "\t", column_count, "\t", mapping.quality,
                "\tNM:i:", column_count - match_count, "\tAS:i:", segment.score);
  append_input_tags(mapping, segment.is_reverse != mapping.is_reverse, cs_form, out);
  out.append("\tcg:Z:");
  out.set_end(write_sam_cigar(out.reserve_tail(max_cigar_size(ops.size())), ops));
  if (cs_form != CsForm::none) {
    out.append("\tcs:Z:");
    append_cs(ops, segment.bases, cs_form, out);
  }
  out.append("\n");
}

}  // namespace

void PafFormat::append_records(const AlignedChunk& chunk, ByteBuffer& out) const {
  std::span<const Segment> remaining = chunk.segments;
  for (const Mapping& mapping : chunk.table->mappings) {
    if (mapping.query_name.empty()) {
      throw mapping.make_error("PAF does not allow a query without a name");
    }
    const std::span<const Segment> segments = take_segments(remaining, {&mapping, 1});
    for (const Segment& segment : segments) {
      append_segment(segment, chunk.get_ops(segment), cs_form_, out);
    }
    if (!mapping.is_mapped) {
      append_fields(out, mapping.columns, mapping.tags.empty() ? "" : "\t", mapping.tags, "\n");
    } else if (segments.empty()) {
      append_fields(out, mapping.query_name, "\t", mapping.query_length,
                    "\t0\t0\t*\t*\t0\t0\t0\t0\t0\t0");
      append_input_tags(mapping, false, cs_form_, out);
      out.append("\n");
    }
  }
}

}  // namespace wavetile::io
