#pragma once

#include <cstddef>
#include <cstdint>
#include <exception>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "io/fastx/range_scanner.hpp"
#include "io/fastx/record_scanner.hpp"
#include "io/file/text_reader.hpp"
#include "support/byte_buffer.hpp"

namespace wavetile::io {

struct Record {
  std::string_view name;     ///< The header up to its first whitespace.
  std::string_view comment;  ///< The rest of the header, without whitespace at its ends.
  std::string_view bases;
  std::string_view qualities;  ///< Empty for FASTA.
};

/// Consecutive records of a file.
struct RecordBlock {
  std::vector<Record> records;
  std::int64_t bases = 0;
  std::optional<double> progress;  ///< The fraction of a regular file up to the block's end.
  // These own the text of the records.
  ScannedRange source;
  ByteBuffer joined_lines;
};

/// Reads FASTA, FASTQ, or unaligned BAM or CRAM ahead of its consumer: a seekable file on several
/// threads, any other on two. One thread at a time may use it, but any may call `format_location`.
class RecordStream {
 public:
  RecordStream(const InputPath& path, int thread_count, std::int64_t block_bytes);
  ~RecordStream();
  RecordStream(const RecordStream&) = delete;
  RecordStream& operator=(const RecordStream&) = delete;
  RecordStream(RecordStream&&) = delete;
  RecordStream& operator=(RecordStream&&) = delete;

  [[nodiscard]] const InputFile& file() const { return reader_.file(); }

  /// Starts reading ahead. The first `next` does so otherwise.
  void start();
  /// Blocks until `next` would not wait for a pipe, and returns false if `deadline` comes first.
  [[nodiscard]] bool wait_until_readable(Deadline deadline) const;
  /// The next block, never empty, or null at the end. After the last valid record of a malformed
  /// file it throws `ReadError`.
  std::shared_ptr<const RecordBlock> next();

  /// `file:line` of a base of a record, or of its header if `position` is negative.
  [[nodiscard]] std::string format_location(const RecordBlock& block, std::size_t record_index,
                                            std::int64_t position) const;

 private:
  using BlockPointer = std::shared_ptr<RecordBlock>;

  bool read_sequentially(BlockPointer& block);

  TextReader reader_;
  int thread_count_;
  std::int64_t block_bytes_;
  std::exception_ptr error_;

  std::optional<RangeScanner> range_scanner_;  // For a seekable file.
  RecordScanner scanner_;                      // For any other.
  bool is_read_complete_ = false;
  std::unique_ptr<PrefetchPipeline<BlockPointer>> pipeline_;  // Last, as its threads use the rest.
};

}  // namespace wavetile::io
