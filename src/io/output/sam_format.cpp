#include "io/output/sam_format.hpp"

#include <htslib/kstring.h>

#include <memory>

#include "io/output/bgzf_format.hpp"
#include "io/output/fields.hpp"
#include "io/output/memory_file.hpp"
#include "io/output/sam_records.hpp"

namespace wavetile::io {

void SamFormat::append_header(ByteBuffer& out) {
  if (bam_level_) {
    append_bgzf(out, *bam_level_, [&](BGZF* file) {
      require_written(bam_hdr_write(file, header_.get_hts_header()));
    });
  } else {
    out.append(header_.get_text());
  }
}

void SamFormat::append_records(const AlignedChunk& chunk, ByteBuffer& out) const {
  if (bam_level_) {
    append_bgzf(out, *bam_level_, [&](BGZF* file) {
      for_each_sam_record(header_, cs_form_, chunk,
                          [&](const bam1_t* record) { require_written(bam_write1(file, record)); });
    });
    return;
  }
  kstring_t line = KS_INITIALIZE;
  const std::unique_ptr<kstring_t, decltype(&ks_free)> owner(&line, ks_free);
  for_each_sam_record(header_, cs_form_, chunk, [&](const bam1_t* record) {
    require_written(sam_format1(header_.get_hts_header(), record, &line));
    append_fields(out, std::string_view(line.s, line.l), "\n");
  });
}

void SamFormat::append_trailer(ByteBuffer& out) {
  if (bam_level_) {
    append_bgzf_end(out);
  }
}

}  // namespace wavetile::io
