#pragma once

#include <memory>

#include "io/fastx/sequence_index.hpp"
#include "io/file/alignment_reader.hpp"
#include "io/output/difference_tags.hpp"
#include "io/output/format.hpp"
#include "io/output/memory_file.hpp"
#include "io/output/sam_header.hpp"

namespace wavetile::io {

/// CRAM. Its containers span chunks, so one htslib encoder, with its own threads, takes the records
/// in order.
class CramFormat final : public Format {
 public:
  /// Without `reference` the file stores every base.
  CramFormat(SamHeader header, CsForm cs_form, const SequenceIndex* reference, int level,
             int thread_count);

  [[nodiscard]] FormatNeeds get_needs() const override {
    return {.input = true, .bases = true, .segments = true};
  }
  void append_header(ByteBuffer& out) override;
  void append_records(const AlignedChunk& chunk, ByteBuffer& out) const override;
  void encode_in_order(ByteBuffer& bytes) override;
  void append_trailer(ByteBuffer& out) override;

 private:
  SamHeader header_;
  CsForm cs_form_;
  MemoryFile memory_;
  std::unique_ptr<sam_hdr_t, HtsDeleter> parsed_header_;
  std::unique_ptr<htsFile, HtsDeleter> file_;
};

}  // namespace wavetile::io
