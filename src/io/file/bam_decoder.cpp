#include "io/file/bam_decoder.hpp"

#include <htslib/kstring.h>
#include <htslib/sam.h>

#include <algorithm>
#include <charconv>
#include <cstdint>
#include <cstring>
#include <span>
#include <string_view>

#include "io/file/alignment_reader.hpp"
#include "io/file/bam_record.hpp"
#include "io/file/errors.hpp"
#include "io/file/gzip_decoder.hpp"

namespace wavetile::io {
namespace {

constexpr std::size_t kBamChunkBytes = 256 << 10;

void append_qualities(const bam1_t& record, ByteBuffer& text) {
  constexpr std::uint8_t kMaxQuality = '~' - '!';
  const std::span qualities(bam_get_qual(&record), static_cast<std::size_t>(record.core.l_qseq));
  char* const out = text.reserve_tail(qualities.size());
  text.set_end(std::ranges::transform(qualities, out, [&](std::uint8_t quality) {
                 return static_cast<char>('!' + std::min(quality, kMaxQuality));
               }).out);
  if (bam_is_rev(&record)) {
    std::reverse(out, out + qualities.size());
  }
}

// Appends `separator` and the shortest text that parses back to it, for each float of `bytes`.
void append_floats(std::span<const std::uint8_t> bytes, char separator, ByteBuffer& text) {
  constexpr std::size_t kMaxLength = 24;
  for (; !bytes.empty(); bytes = bytes.subspan(sizeof(float))) {
    float value = 0;
    std::memcpy(&value, bytes.data(), sizeof value);
    char* const out = text.reserve_tail(kMaxLength);
    *out = separator;
    text.set_end(std::to_chars(out + 1, out + kMaxLength, value).ptr);
  }
}

// Returns false if the tags are corrupt.
bool append_tags(const bam1_t& record, ByteBuffer& text) {
  constexpr std::ptrdiff_t kMinTagBytes = 4;
  constexpr std::ptrdiff_t kArrayHeaderBytes = 8;
  kstring_t buffer = KS_INITIALIZE;
  const std::unique_ptr<kstring_t, void (*)(kstring_t*)> owner(&buffer, ks_free);
  const std::uint8_t* tag = bam_get_aux(&record);
  const std::uint8_t* const end = record.data + record.l_data;
  while (end - tag >= kMinTagBytes) {
    const std::uint8_t* const next = sam_format_aux1(tag, tag[2], tag + 3, end, ks_clear(&buffer));
    const std::string_view formatted(buffer.s, buffer.l);
    if (next == nullptr || formatted.find('\n') != std::string_view::npos) {
      return false;
    }
    text.append("\t");
    // htslib rounds floats to six digits.
    if (tag[2] == 'f') {
      text.append(formatted.substr(0, std::string_view("XX:f").size()));
      append_floats({tag + 3, next}, ':', text);
    } else if (tag[2] == 'B' && tag[3] == 'f') {
      text.append(formatted.substr(0, std::string_view("XX:B:f").size()));
      append_floats({tag + kArrayHeaderBytes, next}, ',', text);
    } else {
      text.append(formatted);
    }
    tag = next;
  }
  return tag == end;
}

class BamDecoder final : public Decoder {
 public:
  BamDecoder(RawInput& input, int thread_count) : input_(&input), reader_(input, thread_count) {}

  [[nodiscard]] const std::string& get_header_text() const { return reader_.get_header_text(); }

  bool read_chunk(DecodedChunk& chunk) override {
    while (chunk.encoded.size() < kBamChunkBytes) {
      if (!reader_.read(*record_)) {
        return false;
      }
      if ((record_->core.flag & BAM_FUNMAP) == 0) {
        throw ReadError(input_->name() + ": record " + std::to_string(reader_.get_record_count()) +
                        " is aligned, and only unaligned BAM or CRAM can replace FASTQ; give the "
                        "file to --realign, or convert it with samtools fastq");
      }
      append_bam_record(*record_, chunk.encoded);
    }
    return true;
  }

  void decode_chunk(DecodedChunk& chunk) const override {
    for (std::span bytes(chunk.encoded.data(), chunk.encoded.size()); !bytes.empty();) {
      const bam1_t record = take_bam_record(bytes);
      if ((record.core.flag & (BAM_FSECONDARY | BAM_FSUPPLEMENTARY)) == 0) {
        append_record(record, chunk.text);
      }
    }
  }

 private:
  void append_record(const bam1_t& record, ByteBuffer& text) const {
    constexpr std::uint8_t kMissingQuality = 0xff;
    const bool has_qualities = record.core.l_qseq == 0 || *bam_get_qual(&record) != kMissingQuality;
    const std::string_view name = bam_get_qname(&record);
    const int mate = record.core.flag & (BAM_FPAIRED | BAM_FREAD1 | BAM_FREAD2);
    text.append(has_qualities ? "@" : ">");
    text.append(name);
    text.append(mate == (BAM_FPAIRED | BAM_FREAD1)   ? "/1"
                : mate == (BAM_FPAIRED | BAM_FREAD2) ? "/2"
                                                     : "");
    if (!append_tags(record, text)) {
      throw ReadError(input_->name() + ": the tags of the read '" + std::string(name) +
                      "' are corrupt");
    }
    text.append("\n");
    append_bam_bases(record, bam_is_rev(&record), text);
    if (has_qualities) {
      text.append("\n+\n");
      append_qualities(record, text);
    }
    text.append("\n");
  }

  RawInput* input_;
  AlignmentReader reader_;
  BamRecord record_ = make_bam_record();
};

}  // namespace

bool starts_with_bam_or_cram(RawInput& input) {
  // The magic number is followed by the major version.
  const std::string_view start = input.peek(input.peek(1).starts_with('C') ? 5 : 1);
  return start.starts_with("CRAM\2") || start.starts_with("CRAM\3") ||
         has_bgzf_prefix(input, "BAM\1");
}

std::unique_ptr<Decoder> make_bam_decoder(RawInput& input, int thread_count, std::string& header) {
  auto decoder = std::make_unique<BamDecoder>(input, thread_count);
  header = decoder->get_header_text();
  return decoder;
}

}  // namespace wavetile::io
