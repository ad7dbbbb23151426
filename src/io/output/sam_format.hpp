#pragma once

#include <optional>
#include <utility>

#include "io/output/difference_tags.hpp"
#include "io/output/format.hpp"
#include "io/output/sam_header.hpp"

namespace wavetile::io {

/// SAM records: as BAM if `bam_level`, its compression level, is set, and otherwise as text.
class SamFormat final : public Format {
 public:
  SamFormat(SamHeader header, CsForm cs_form, std::optional<int> bam_level)
      : header_(std::move(header)), cs_form_(cs_form), bam_level_(bam_level) {}

  [[nodiscard]] FormatNeeds get_needs() const override {
    return {.input = true, .bases = true, .segments = true};
  }
  void append_header(ByteBuffer& out) override;
  void append_records(const AlignedChunk& chunk, ByteBuffer& out) const override;
  void append_trailer(ByteBuffer& out) override;

 private:
  SamHeader header_;
  CsForm cs_form_;
  std::optional<int> bam_level_;
};

}  // namespace wavetile::io
