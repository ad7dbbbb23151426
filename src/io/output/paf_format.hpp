#pragma once

#include "io/output/difference_tags.hpp"
#include "io/output/format.hpp"

namespace wavetile::io {

/// PAF with the CIGAR in `cg:Z`: a line for each segment, or an unmapped line for a mapping that
/// has none.
class PafFormat final : public Format {
 public:
  explicit PafFormat(CsForm cs_form) : cs_form_(cs_form) {}

  [[nodiscard]] FormatNeeds get_needs() const override {
    return {.input = true, .bases = cs_form_ != CsForm::none, .segments = true};
  }
  void append_records(const AlignedChunk& chunk, ByteBuffer& out) const override;

 private:
  CsForm cs_form_;
};

}  // namespace wavetile::io
