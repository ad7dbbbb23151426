#include "io/file/input_file.hpp"

#include <algorithm>
#include <filesystem>
#include <utility>

#include "io/file/alignment_reader.hpp"
#include "io/file/bam_decoder.hpp"
#include "io/file/gzip_decoder.hpp"
#include "io/file/text.hpp"
#include "io/file/warnings.hpp"
#include "support/prefetch_pipeline.hpp"

namespace wavetile::io {

InputFile::InputFile(const InputPath& path, int thread_count, BamInput bam_input)
    : path_(path), thread_count_(thread_count), bam_input_(bam_input), raw_(path) {
  if (raw_.size()) {
    encoding_ = detect_encoding();
    is_seekable_ = encoding_ == Encoding::plain;
  }
}

InputFile::~InputFile() { cancel(); }

InputFile::Encoding InputFile::detect_encoding() {
  if (starts_with_bam_or_cram(raw_)) {
    if (bam_input_ == BamInput::convert_to_fastq) {
      return Encoding::bam;
    }
    throw ReadError(name() + ": the file is BAM or CRAM; give unaligned reads to -Q, and aligned " +
                    "reads to --realign");
  }
  return starts_with_gzip(raw_) ? Encoding::gzip : Encoding::plain;
}

void InputFile::start_decoder() {
  std::string header;
  decoder_ = encoding_ == Encoding::bam ? make_bam_decoder(raw_, thread_count_, header)
                                        : make_gzip_decoder(raw_);
  if (!path_.is_rereadable()) {
    path_.history->piped_sam_header = std::move(header);
  }
  pipeline_ = start_decoding(*decoder_, raw_, thread_count_);
}

// Returns false at the end.
bool InputFile::pop_chunk() {
  if (chunk_.error) {
    std::rethrow_exception(chunk_.error);
  }
  std::optional<DecodedChunk> chunk = pipeline_->pop();
  if (!chunk) {
    return false;
  }
  chunk_ = std::move(*chunk);
  chunk_offset_ = 0;
  if (chunk_.text.size() > 0) {
    last_byte_ = chunk_.text.view().back();
  }
  // Text that ends inside a line shows that whole blocks are missing.
  if (chunk_.lacks_end_marker && (chunk_.error || last_byte_ != '\n')) {
    chunk_.error = std::make_exception_ptr(ReadError(name() + kCorruptGzipSuffix));
  } else if (chunk_.lacks_end_marker) {
    report_warning(name() + kMissingEndMarkerSuffix);
  }
  return true;
}

std::optional<double> InputFile::get_progress() const {
  return pipeline_ && chunk_.progress ? chunk_.progress : raw_.get_progress();
}

bool InputFile::read(ByteBuffer& out, std::size_t count) {
  if (encoding_ == Encoding::unknown) {
    encoding_ = detect_encoding();
  }
  char* const start = out.reserve_tail(count);
  if (encoding_ == Encoding::plain) {
    count = raw_.read({start, count});
  } else {
    if (!pipeline_) {
      start_decoder();
    }
    while (chunk_offset_ == chunk_.text.size() && pop_chunk()) {
    }
    count = chunk_.text.view().copy(start, count, chunk_offset_);
    chunk_offset_ += count;
  }
  out.set_end(start + count);
  if (path_.on_read) {
    path_.on_read({start, count});
  }
  return count > 0;
}

bool InputFile::wait_until_readable(Deadline deadline) const {
  if (!pipeline_) {
    return raw_.wait_until_readable(deadline);
  }
  return size() || chunk_offset_ < chunk_.text.size() || pipeline_->wait_until(deadline);
}

std::int64_t InputFile::get_line_number(std::int64_t offset) const {
  constexpr std::int64_t kStepBytes = 1 << 20;
  std::int64_t line = 1;
  ByteBuffer text;
  for (std::int64_t start = 0; start < offset; start += kStepBytes) {
    text.clear();
    read_at(text, start, std::min(kStepBytes, offset - start));
    line += count_newlines(text.view());
  }
  return line;
}

std::string read_sam_header(const InputPath& path) {
  if (path.copy || !path.is_rereadable()) {
    return path.history->piped_sam_header;
  }
  RawInput input(path);
  return starts_with_bam_or_cram(input) ? AlignmentReader(input, 1).get_header_text() : "";
}

bool is_corrupt_gzip(const std::string& path) {
  constexpr std::size_t kMaxTextBytes = 256 << 20;
  constexpr std::size_t kStepBytes = 1 << 20;
  std::error_code ignored;
  if (!std::filesystem::is_regular_file(path, ignored)) {
    return false;
  }
  try {
    InputFile file(path, 1);
    ByteBuffer text;
    for (std::size_t total = 0;
         total < kMaxTextBytes && !file.is_seekable() && file.read(text, kStepBytes);
         text.clear()) {
      total += text.size();
    }
  } catch (const ReadError& error) {
    return std::string_view(error.what()).ends_with(kCorruptGzipSuffix);
  }
  return false;
}

}  // namespace wavetile::io
