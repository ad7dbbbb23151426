#include "io/file/decoder.hpp"

#include <utility>

#include "io/file/errors.hpp"
#include "support/prefetch_pipeline.hpp"

namespace wavetile::io {

std::unique_ptr<PrefetchPipeline<DecodedChunk>> start_decoding(Decoder& decoder,
                                                               const RawInput& input,
                                                               int thread_count) {
  const auto read_chunk = [&decoder, &input, has_more = true](DecodedChunk& chunk) mutable {
    if (!std::exchange(has_more, false)) {
      return false;
    }
    try {
      has_more = decoder.read_chunk(chunk);
    } catch (const ReadError&) {
      chunk.error = std::current_exception();
    }
    chunk.progress = input.get_progress();
    return true;
  };
  const auto decode_chunk = [&decoder](DecodedChunk& chunk) {
    try {
      decoder.decode_chunk(chunk);
    } catch (const ReadError&) {
      chunk.error = std::current_exception();
    }
    chunk.encoded = {};
    return !chunk.error;
  };
  using Pipeline = PrefetchPipeline<DecodedChunk>;
  return std::make_unique<Pipeline>(thread_count, read_chunk,
                                    Pipeline::Stages{{StageOrder::parallel, decode_chunk}});
}

}  // namespace wavetile::io
