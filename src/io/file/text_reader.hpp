#pragma once

#include <cstddef>
#include <cstdint>
#include <exception>
#include <memory>
#include <string>
#include <string_view>

#include "io/file/input_file.hpp"
#include "support/byte_buffer.hpp"

namespace wavetile::io {

/// Consecutive bytes of a text file.
struct TextChunk {
  ByteBuffer text;
  std::int64_t offset = 0;      ///< Of `text` in the decoded file.
  std::int64_t first_line = 1;  ///< Not kept for a seekable file, where an error counts the lines.
};

/// Reads a text file sequentially, for a caller that inspects the pending text and takes chunks
/// from its start. It drops a byte order mark, and rejects binary files and overlong lines.
class TextReader {
 public:
  TextReader(const InputPath& path, int thread_count, BamInput bam_input = BamInput::reject)
      : file_(std::make_shared<InputFile>(path, thread_count, bam_input)) {}
  /// Reads the seekable file of `other` from `offset` on, independently of it, reusing `buffer`.
  TextReader(const TextReader& other, std::int64_t offset, ByteBuffer buffer = {});

  [[nodiscard]] const InputFile& file() const { return *file_; }
  /// The offset of `pending` in the decoded file.
  [[nodiscard]] std::int64_t offset() const { return pending_.offset; }
  /// Read but not yet taken. The non-const functions invalidate the view.
  [[nodiscard]] std::string_view pending() const { return pending_.text.view(); }
  /// How many pending bytes form complete lines. At the end of the file, all do.
  [[nodiscard]] std::size_t get_complete_line_bytes() const { return complete_line_bytes_; }
  [[nodiscard]] bool is_at_end() const { return is_at_end_; }
  /// Whether the check of the file's format has passed, and any byte order mark has been dropped.
  [[nodiscard]] bool has_validated_format() const { return has_validated_format_; }

  /// Adds up to `count` bytes to `pending`, blocking on a pipe, or finds the end of the file. Once
  /// it has thrown it always does, so a caller may first pass on the preceding text.
  void fill(std::size_t count = kDefaultFillBytes);
  /// Allocates for `count` pending bytes and one more `fill`.
  void reserve(std::size_t count);
  /// Moves the first `count` pending bytes into `chunk`.
  void take(std::size_t count, TextChunk& chunk);
  /// The same, from a reader that is no longer needed, without copying the remainder.
  void take_last(std::size_t count, TextChunk& chunk) &&;
  /// Drops the first `count` pending bytes.
  void discard(std::size_t count);
  /// Makes current and later reads of a pipe throw. Thread-safe.
  void cancel() { file_->cancel(); }

  /// `file:line` of the start of `part`, a view into the chunk's text. Thread-safe.
  [[nodiscard]] std::string format_location(const TextChunk& chunk, std::string_view part) const;
  /// Throws `ReadError` for the line of the pending byte at `position`.
  [[noreturn]] void throw_error(std::size_t position, const std::string& cause) const;

 private:
  static constexpr std::size_t kDefaultFillBytes = std::size_t{64} << 10U;

  void read(std::size_t count);
  void advance(std::string_view consumed);

  std::shared_ptr<InputFile> file_;
  std::exception_ptr error_;
  bool is_positioned_ = false;  // It uses `read_at`, not the file's own position.
  TextChunk pending_;
  std::size_t complete_line_bytes_ = 0;
  bool has_validated_format_ = false;
  bool is_at_end_ = false;
};

/// How far past its range a reader of part of a file reads at first, to complete its last record.
inline constexpr std::size_t kRangeOverlap = std::size_t{16} << 10U;

/// The time at which a chunk that is started now stops waiting for a slow pipe to fill it.
Deadline get_chunk_deadline();

}  // namespace wavetile::io
