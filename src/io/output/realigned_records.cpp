#include "io/output/realigned_records.hpp"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "io/file/alignment_reader.hpp"
#include "io/file/bam_record.hpp"
#include "io/file/warnings.hpp"
#include "io/output/memory_file.hpp"

namespace wavetile::io {
namespace {

bool is_clip(std::uint32_t op) {
  return bam_cigar_op(op) == BAM_CSOFT_CLIP || bam_cigar_op(op) == BAM_CHARD_CLIP;
}

// `prefix` is a name and a colon, and optionally a type as SAM's text spells it. Returns whether
// the record had such a tag.
bool remove_tag(bam1_t& record, std::string_view prefix) {
  std::uint8_t* const tag = bam_aux_get(&record, &prefix.front());  // It reads two characters.
  if (tag == nullptr) {
    return false;
  }
  const auto type = static_cast<char>(*tag);
  const bool is_integer = std::string_view("cCsSiI").find(type) != std::string_view::npos;
  if (!prefix.ends_with(':') && !prefix.ends_with(is_integer ? 'i' : type)) {
    return false;
  }
  require_written(bam_aux_del(&record, tag));
  return true;
}

void set_string_tag(bam1_t& record, const char* name, std::string_view value) {
  require_written(bam_aux_update_str(&record, name, static_cast<int>(value.size()), value.data()));
}

// Copies `input` to `record`, with `ops` between its clips. `bases` is its sequence as text.
void copy_with_ops(const bam1_t& input, std::string_view bases, std::span<const std::uint32_t> ops,
                   std::vector<std::uint32_t>& cigar, bam1_t& record) {
  const std::span<const std::uint32_t> old(bam_get_cigar(&input), input.core.n_cigar);
  cigar.assign(old.begin(), std::ranges::find_if_not(old, is_clip));
  cigar.insert(cigar.end(), ops.begin(), ops.end());
  cigar.insert(cigar.end(), std::ranges::find_if_not(old.rbegin(), old.rend(), is_clip).base(),
               old.end());

  const std::string_view aux(reinterpret_cast<const char*>(bam_get_aux(&input)),
                             static_cast<std::size_t>(bam_get_l_aux(&input)));
  require_written(set_bam_record(record, input.core,
                                 {bam_get_qname(&input), cigar, bases,
                                  reinterpret_cast<const char*>(bam_get_qual(&input)), aux}));
}

void replace_alignment_tags(const Segment& segment, std::span<const std::uint32_t> ops,
                            CsForm cs_form, ByteBuffer& text, bam1_t& record) {
  for (const std::string_view prefix : kAlignmentTags) {
    if (prefix != "SA:") {  // The positions, clips and lengths of the read's records do not change.
      remove_tag(record, prefix);
    }
  }
  for (const std::string_view prefix : kMapperAlignmentTags) {
    // On a paired record, `samtools fixmate -m` writes the sum of the mate's qualities as `ms`.
    if (prefix != "ms:i" || (record.core.flag & BAM_FPAIRED) == 0) {
      remove_tag(record, prefix);
    }
  }
  text.clear();
  require_written(
      bam_aux_update_int(&record, "NM", compute_md_and_nm(ops, segment.bases.target, text)));
  require_written(bam_aux_update_int(&record, "AS", segment.score));
  set_string_tag(record, "MD", text.view());
  if (cs_form != CsForm::none) {
    text.clear();
    append_cs(ops, segment.bases, cs_form, text);
    remove_tag(record, "cs:");
    set_string_tag(record, "cs", text.view());
  }
}

}  // namespace

void for_each_realigned_record(const SamHeader& header, CsForm cs_form, const AlignedChunk& chunk,
                               const std::function<void(const bam1_t*)>& visit) {
  const BamRecord record = make_bam_record();
  std::vector<std::uint32_t> cigar;
  ByteBuffer text;
  bool has_removed_mate_cigar = false;
  std::span<const Segment> remaining = chunk.segments;
  for (const Read& read : chunk.table->reads) {
    const auto segments = take_segments(remaining, chunk.table->get_mappings(read));
    if (segments.empty()) {
      require_written(bam_copy1(record.get(), read.record) != nullptr ? 0 : -1);
    } else {
      const auto ops = chunk.get_ops(segments[0]);
      copy_with_ops(*read.record, read.bases, ops, cigar, *record);
      replace_alignment_tags(segments[0], ops, cs_form, text, *record);
    }
    // The mate's CIGAR is replaced elsewhere in the file.
    has_removed_mate_cigar |= remove_tag(*record, "MC:");
    if (const auto& read_group = header.get_forced_read_group()) {
      remove_tag(*record, "RG:");
      set_string_tag(*record, "RG", read_group->id);
    }
    visit(record.get());
  }
  if (has_removed_mate_cigar) {
    report_warning(
        "MC tags are removed, as the mates' CIGARs change; samtools markdup needs them, and "
        "samtools fixmate -m restores them");
  }
}

}  // namespace wavetile::io
