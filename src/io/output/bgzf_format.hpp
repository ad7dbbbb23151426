#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <utility>

#include "io/output/format.hpp"
#include "support/byte_buffer.hpp"

struct BGZF;

namespace wavetile::io {

/// Appends, as whole BGZF blocks, what `write` gives to htslib. Threads that each have their own
/// `out` compress in parallel, and the outputs concatenate to a valid file. Throws `WriteError`.
void append_bgzf(ByteBuffer& out, int level, const std::function<void(BGZF*)>& write);

/// Appends the empty block that ends a BGZF file.
void append_bgzf_end(ByteBuffer& out);

/// Compresses another format. BGZF is valid gzip.
class BgzfFormat final : public Format {
 public:
  BgzfFormat(std::unique_ptr<Format> plain, int level) : plain_(std::move(plain)), level_(level) {}

  [[nodiscard]] FormatNeeds get_needs() const override { return plain_->get_needs(); }
  void append_header(ByteBuffer& out) override;
  void append_records(const AlignedChunk& chunk, ByteBuffer& out) const override;
  void append_trailer(ByteBuffer& out) override;

 private:
  void append_compressed(const ByteBuffer& plain, ByteBuffer& out) const;

  std::unique_ptr<Format> plain_;
  int level_;
};

}  // namespace wavetile::io
