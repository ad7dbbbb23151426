#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "io/file/decoder.hpp"
#include "io/file/errors.hpp"
#include "io/file/input_path.hpp"
#include "io/file/raw_input.hpp"
#include "support/byte_buffer.hpp"

namespace wavetile::io {

/// Whether unaligned BAM and CRAM are decoded or cause an error.
enum class BamInput : std::uint8_t { reject, convert_to_fastq };

/// The decoded bytes of a file, a pipe or `-`: plain, gzip or BGZF. Its functions throw
/// `ReadError`. `read`, `wait_until_readable` and `get_progress` are for one thread at a time.
class InputFile {
 public:
  /// Does not block on a pipe. Up to `thread_count` threads decode, ahead of `read`.
  InputFile(const InputPath& path, int thread_count, BamInput bam_input = BamInput::reject);
  ~InputFile();
  InputFile(const InputFile&) = delete;
  InputFile& operator=(const InputFile&) = delete;
  InputFile(InputFile&&) = delete;
  InputFile& operator=(InputFile&&) = delete;

  /// The name for messages.
  [[nodiscard]] const std::string& name() const { return raw_.name(); }
  /// The size on disk of a regular file.
  [[nodiscard]] std::optional<std::int64_t> size() const { return raw_.size(); }
  /// Whether this is a regular file that needs no decoding.
  [[nodiscard]] bool is_seekable() const { return is_seekable_; }
  /// A path that opens a regular file again, while this object exists.
  [[nodiscard]] std::string get_open_path() const { return raw_.get_descriptor().get_open_path(); }
  /// The fraction of a regular file that `read` has returned.
  [[nodiscard]] std::optional<double> get_progress() const;

  /// Appends at least one byte and at most `count`, or returns false at the end.
  bool read(ByteBuffer& out, std::size_t count);
  /// Blocks until `read` would not wait for a pipe, and returns false if `deadline` comes first.
  [[nodiscard]] bool wait_until_readable(Deadline deadline) const;
  /// Makes current and later reads of a pipe throw.
  void cancel() { raw_.cancel(); }

  /// Appends `count` bytes of a seekable file, or as many as precede its end.
  void read_at(ByteBuffer& out, std::int64_t offset, std::int64_t count) const {
    raw_.read_at(out, offset, count);
  }
  /// The line number, from 1, of an offset in a seekable file. It reads all preceding bytes.
  [[nodiscard]] std::int64_t get_line_number(std::int64_t offset) const;

 private:
  enum class Encoding : std::uint8_t { unknown, plain, gzip, bam };

  Encoding detect_encoding();
  void start_decoder();
  bool pop_chunk();

  InputPath path_;
  int thread_count_;
  BamInput bam_input_;
  RawInput raw_;
  Encoding encoding_ = Encoding::unknown;
  bool is_seekable_ = false;

  DecodedChunk chunk_;
  std::size_t chunk_offset_ = 0;  // Of the first unread byte of chunk_.text.
  char last_byte_ = '\n';
  std::unique_ptr<Decoder> decoder_;
  std::unique_ptr<PrefetchPipeline<DecodedChunk>> pipeline_;  // Last, as its threads use the rest.
};

/// The SAM header of BAM or CRAM, or an empty string for another format. A pipe must have been
/// made rereadable.
std::string read_sam_header(const InputPath& path);

/// Whether a regular gzip file is corrupt within its first 256 MiB of text. Unlike BGZF, gzip has
/// its checksum at the very end, so corruption often shows first as malformed text.
bool is_corrupt_gzip(const std::string& path);

}  // namespace wavetile::io
