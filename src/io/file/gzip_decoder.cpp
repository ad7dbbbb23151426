#include "io/file/gzip_decoder.hpp"

#include <isa-l/igzip_lib.h>
#include <libdeflate.h>

#include <algorithm>
#include <cstdint>
#include <new>

#include "io/file/errors.hpp"

namespace wavetile::io {
namespace {

constexpr std::string_view kGzipMagic = "\x1f\x8b";
constexpr std::size_t kBgzfHeaderBytes = 18;
constexpr std::size_t kGzipTrailerBytes = 8;
constexpr std::size_t kMaxBgzfTextBytes = 1 << 16;
// Of compressed blocks or of text. Either takes about a millisecond to decompress.
constexpr std::size_t kGzipChunkBytes = 256 << 10;

// The size of the BGZF block that starts `bytes`, or 0 if there is none (SAM specification, 4.1).
std::size_t get_bgzf_block_size(std::string_view bytes) {
  using namespace std::string_view_literals;
  constexpr char kExtraFieldFlag = 4;
  if (bytes.size() < kBgzfHeaderBytes || !bytes.starts_with(kGzipMagic) ||
      (bytes[3] & kExtraFieldFlag) == 0 || bytes.substr(10, 6) != "\6\0BC\2\0"sv) {
    return 0;
  }
  const std::size_t size =
      1U + static_cast<std::uint8_t>(bytes[16]) + (256U * static_cast<std::uint8_t>(bytes[17]));
  return size >= kBgzfHeaderBytes + kGzipTrailerBytes ? size : 0;
}

// Appends the text of `blocks` up to the first corrupt one, and returns whether there is none.
bool decompress_bgzf(std::string_view blocks, ByteBuffer& text) {
  const std::unique_ptr<libdeflate_decompressor, void (*)(libdeflate_decompressor*)> decompressor(
      libdeflate_alloc_decompressor(), libdeflate_free_decompressor);
  if (!decompressor) {
    throw std::bad_alloc();
  }
  while (!blocks.empty()) {
    const std::string_view block = blocks.substr(0, get_bgzf_block_size(blocks));
    char* const out = text.reserve_tail(kMaxBgzfTextBytes);
    std::size_t input_count = 0;
    std::size_t output_count = 0;
    if (libdeflate_gzip_decompress_ex(decompressor.get(), block.data(), block.size(), out,
                                      kMaxBgzfTextBytes, &input_count,
                                      &output_count) != LIBDEFLATE_SUCCESS ||
        input_count != block.size()) {
      return false;
    }
    text.set_end(out + output_count);
    blocks.remove_prefix(block.size());
  }
  return true;
}

class GzipDecoder final : public Decoder {
 public:
  explicit GzipDecoder(RawInput& input) : input_(&input) {}

  bool read_chunk(DecodedChunk& chunk) override {
    while (read_step(chunk)) {
    }
    chunk.lacks_end_marker = is_at_end_ && expects_end_marker_;
    return !is_at_end_;
  }

  void decode_chunk(DecodedChunk& chunk) const override {
    if (!decompress_bgzf(chunk.encoded.view(), chunk.text)) {
      throw ReadError(input_->name() + kCorruptGzipSuffix);
    }
  }

 private:
  bool read_step(DecodedChunk& chunk);
  void inflate_step(ByteBuffer& text);

  RawInput* input_;
  // Of plain gzip.
  inflate_state stream_{};
  isal_gzip_header header_{};
  bool is_inside_member_ = false;
  bool is_inside_header_ = false;
  bool has_buffered_text_ = false;  // ISA-L consumes input ahead of its output.

  bool expects_end_marker_ = false;
  bool is_at_end_ = false;
};

// Adds a BGZF block or some text of plain gzip to `chunk`, which holds only one of the two kinds.
// Returns false once the chunk is complete.
bool GzipDecoder::read_step(DecodedChunk& chunk) {
  const std::size_t chunk_bytes = chunk.encoded.size() + chunk.text.size();
  if (chunk_bytes >= kGzipChunkBytes || (chunk_bytes > 0 && !input_->wait_until_readable({}))) {
    return false;
  }
  if (is_inside_member_) {
    inflate_step(chunk.text);
    return true;
  }
  const std::string_view bytes = input_->peek(1);
  if (bytes.empty()) {
    is_at_end_ = true;
    return false;
  }
  if (bytes.front() == '\0') {
    input_->skip(std::min(bytes.find_first_not_of('\0'), bytes.size()));
    return true;
  }
  const std::size_t block_size = get_bgzf_block_size(input_->peek(kBgzfHeaderBytes));
  if ((block_size > 0 ? chunk.text : chunk.encoded).size() > 0) {
    return false;
  }
  if (block_size == 0) {
    isal_inflate_init(&stream_);
    // isal_inflate could parse the header, but forgets its flags between calls.
    stream_.crc_flag = ISAL_GZIP_NO_HDR_VER;
    header_ = {};
    is_inside_member_ = is_inside_header_ = true;
    expects_end_marker_ = false;
    return true;
  }
  // Do not hold complete blocks back while a pipe delivers the rest of this one.
  if (chunk_bytes > 0 && input_->peek(1).size() < block_size) {
    return false;
  }
  const std::string_view block = input_->peek(block_size).substr(0, block_size);
  if (block.size() < block_size) {
    throw ReadError(input_->name() + kCorruptGzipSuffix);
  }
  // The marker is a block of no text, and a block ends with the 32-bit size of its text.
  expects_end_marker_ = block.find_first_not_of('\0', block_size - 4) != std::string_view::npos;
  chunk.encoded.append(block);
  input_->skip(block_size);
  return true;
}

void GzipDecoder::inflate_step(ByteBuffer& text) {
  const bool needs_input = !has_buffered_text_;
  const std::string_view bytes = input_->peek(needs_input ? 1 : 0);
  char* const out = text.reserve_tail(kGzipChunkBytes);
  // ISA-L only reads its input.
  stream_.next_in = reinterpret_cast<std::uint8_t*>(const_cast<char*>(bytes.data()));
  stream_.avail_in = static_cast<std::uint32_t>(bytes.size());
  stream_.next_out = reinterpret_cast<std::uint8_t*>(out);
  stream_.avail_out = kGzipChunkBytes;
  int status = ISAL_DECOMP_OK;
  if (is_inside_header_) {
    status = isal_read_gzip_header(&stream_, &header_);
    is_inside_header_ = status == ISAL_END_INPUT;
  } else {
    status = isal_inflate(&stream_);
    is_inside_member_ = stream_.block_state != ISAL_BLOCK_FINISH;
  }
  input_->skip(bytes.size() - stream_.avail_in);
  text.set_end(out + (kGzipChunkBytes - stream_.avail_out));
  has_buffered_text_ = is_inside_member_ && stream_.avail_out == 0;
  if (status < 0 || (needs_input && bytes.empty())) {
    throw ReadError(input_->name() + kCorruptGzipSuffix);
  }
}

}  // namespace

std::unique_ptr<Decoder> make_gzip_decoder(RawInput& input) {
  return std::make_unique<GzipDecoder>(input);
}

bool starts_with_gzip(RawInput& input) {
  return input.peek(kGzipMagic.size()).starts_with(kGzipMagic);
}

bool has_bgzf_prefix(RawInput& input, std::string_view prefix) {
  const std::size_t block_size =
      starts_with_gzip(input) ? get_bgzf_block_size(input.peek(kBgzfHeaderBytes)) : 0;
  ByteBuffer text;
  return decompress_bgzf(input.peek(block_size).substr(0, block_size), text) &&
         text.view().starts_with(prefix);
}

}  // namespace wavetile::io
