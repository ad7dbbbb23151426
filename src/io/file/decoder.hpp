#pragma once

#include <exception>
#include <memory>
#include <optional>

#include "io/file/raw_input.hpp"
#include "support/byte_buffer.hpp"

namespace wavetile::io {

template <class Chunk>
class PrefetchPipeline;

/// Consecutive bytes of a decoded input.
struct DecodedChunk {
  ByteBuffer encoded;  ///< The decoder's input for `text`, until it is decoded.
  ByteBuffer text;
  std::exception_ptr error;        ///< The `ReadError` that follows `text`, if any.
  std::optional<double> progress;  ///< The fraction of a regular file up to its end.
  bool lacks_end_marker = false;   ///< It is the last chunk of BGZF that has no end-of-file marker.
};

/// Turns a compressed or binary input into text, in two pipeline stages.
class Decoder {
 public:
  Decoder() = default;
  Decoder(const Decoder&) = delete;
  Decoder& operator=(const Decoder&) = delete;
  Decoder(Decoder&&) = delete;
  Decoder& operator=(Decoder&&) = delete;
  virtual ~Decoder() = default;

  /// The sequential stage: fills an empty chunk, and returns false if it is the last. If it throws
  /// `ReadError`, the chunk keeps what precedes the error.
  virtual bool read_chunk(DecodedChunk& chunk) = 0;
  /// The parallel stage: appends the text of `encoded`. If it throws `ReadError`, the chunk keeps
  /// the text that precedes the error.
  virtual void decode_chunk(DecodedChunk& chunk) const = 0;
};

/// Runs `decoder`, which reads `input`, on up to `thread_count` threads. Both must outlive the
/// result.
std::unique_ptr<PrefetchPipeline<DecodedChunk>> start_decoding(Decoder& decoder,
                                                               const RawInput& input,
                                                               int thread_count);

}  // namespace wavetile::io
