#pragma once

#include "io/output/aligned_chunk.hpp"
#include "support/byte_buffer.hpp"

namespace wavetile::io {

/// The parts of an `AlignedChunk` that a format reads. Input that is not needed is reused while it
/// is still in cache.
struct FormatNeeds {
  bool input = false;
  bool bases = false;  ///< Not only the names and lengths in the input.
  bool segments = false;
};

/// Converts results to the bytes of an output file.
class Format {
 public:
  Format() = default;
  Format(const Format&) = delete;
  Format& operator=(const Format&) = delete;
  Format(Format&&) = delete;
  Format& operator=(Format&&) = delete;
  virtual ~Format() = default;

  [[nodiscard]] virtual FormatNeeds get_needs() const = 0;

  virtual void append_header(ByteBuffer& /*out*/) {}
  /// Called from many threads, once for each chunk, even one without pairs.
  virtual void append_records(const AlignedChunk& chunk, ByteBuffer& out) const = 0;
  /// Called for the bytes of each `append_records` in input order, and may replace them.
  virtual void encode_in_order(ByteBuffer& /*bytes*/) {}
  virtual void append_trailer(ByteBuffer& /*out*/) {}
};

}  // namespace wavetile::io
