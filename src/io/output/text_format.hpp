#pragma once

#include <cstddef>

#include "io/output/format.hpp"
#include "wavetile/options.hpp"

namespace wavetile::io {

/// WFA-GPU's format: `score<TAB>cigar` for each pair, then its sequences if `echoes_sequences`.
/// With `has_mappings` there is a line for each mapping; an unmapped one looks like a filtered
/// pair.
class TextFormat final : public Format {
 public:
  TextFormat(const Options& options, bool echoes_sequences, bool has_mappings)
      : skips_ends_(options.cigar && (options.free_ends != FreeEnds{} || options.extension)),
        echoes_sequences_(echoes_sequences),
        has_mappings_(has_mappings) {}

  [[nodiscard]] FormatNeeds get_needs() const override {
    return {.input = skips_ends_ || echoes_sequences_ || has_mappings_, .bases = echoes_sequences_};
  }
  void append_records(const AlignedChunk& chunk, ByteBuffer& out) const override;

 private:
  void append_pairs(const AlignedChunk& chunk, std::size_t begin, std::size_t end,
                    ByteBuffer& out) const;

  bool skips_ends_;
  bool echoes_sequences_;
  bool has_mappings_;
};

}  // namespace wavetile::io
