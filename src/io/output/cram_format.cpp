#include "io/output/cram_format.hpp"

#include <htslib/hfile.h>

#include <span>
#include <string>
#include <system_error>
#include <utility>

#include "io/fastx/cram_reference.hpp"
#include "io/file/bam_record.hpp"
#include "io/file/errors.hpp"
#include "io/output/sam_records.hpp"

namespace wavetile::io {

CramFormat::CramFormat(SamHeader header, CsForm cs_form, const SequenceIndex* reference, int level,
                       int thread_count)
    : header_(std::move(header)),
      cs_form_(cs_form),
      parsed_header_(sam_hdr_parse(header_.get_text().size(), header_.get_text().data())) {
  hFILE* const stream = hdopen(memory_.duplicate_descriptor(), "w");
  require_written(parsed_header_ && stream != nullptr ? 0 : -1);
  file_.reset(hts_hopen(stream, "-", ("wc" + std::to_string(level)).c_str()));
  require_written(file_ ? 0 : -1);
  if (reference == nullptr) {
    require_written(hts_set_opt(file_.get(), CRAM_OPT_NO_REF, 1));
  } else {
    // htslib would try to download a reference that it was not given.
    for (int tid = 0; tid < sam_hdr_nref(parsed_header_.get()); ++tid) {
      if (const char* name = sam_hdr_tid2name(parsed_header_.get(), tid);
          !reference->dictionary().find(name)) {
        throw ReadError("CRAM needs every reference of the header, and '" + std::string(name) +
                        "' is not in " + reference->name());
      }
    }
    set_cram_reference(*file_, *reference);
  }
  if (thread_count > 1 && hts_set_threads(file_.get(), thread_count) != 0) {
    throw std::system_error(std::make_error_code(std::errc::resource_unavailable_try_again));
  }
}

void CramFormat::append_header(ByteBuffer& out) {
  require_written(sam_hdr_write(file_.get(), parsed_header_.get()));
  memory_.move_content(out);
}

void CramFormat::append_records(const AlignedChunk& chunk, ByteBuffer& out) const {
  for_each_sam_record(header_, cs_form_, chunk,
                      [&](const bam1_t* record) { append_bam_record(*record, out); });
}

// htslib writes finished containers from the calling thread.
void CramFormat::encode_in_order(ByteBuffer& bytes) {
  for (std::span records(bytes.data(), bytes.size()); !records.empty();) {
    const bam1_t record = take_bam_record(records);
    require_written(sam_write1(file_.get(), parsed_header_.get(), &record));
  }
  bytes.clear();
  memory_.move_content(bytes);
}

void CramFormat::append_trailer(ByteBuffer& out) {
  require_written(hts_close(file_.release()));
  memory_.move_content(out);
}

}  // namespace wavetile::io
