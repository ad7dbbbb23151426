#pragma once

#include <atomic>
#include <cstdint>
#include <exception>
#include <optional>

#include "io/fastx/record_layout.hpp"
#include "io/fastx/record_scanner.hpp"
#include "io/file/text_reader.hpp"
#include "io/sequence/name_list.hpp"
#include "io/sequence/span.hpp"

namespace wavetile::io {

/// What a scan keeps besides the layout.
enum class Retain : std::uint8_t {
  text,   ///< All text of the records, whose size is therefore limited.
  names,  ///< Only names and lengths, so memory does not depend on the size of a record or a line.
};

/// The records whose headers start in a range of a file.
struct ScannedRange {
  Span range;
  std::int64_t begin = -1;  ///< The offset at which the scan started, or -1 if there was no scan.
  std::int64_t end = -1;    ///< The offset of the next header, or of the end of the file.
  FileLayout layout;
  TextChunk text;  ///< With `Retain::text`.
  NameList names;  ///< With `Retain::names`.
  // What follows the records, if not a header or the end of the file.
  std::optional<SyntaxError> syntax_error;
  std::exception_ptr error;
};

/// Reads once from `reader` and scans what it has added. With `Retain::text`, a record that is too
/// large ends the scan with an error. Throws `ReadError`.
void read_and_scan(TextReader& reader, RecordScanner& scanner, Retain retain);

/// Scans a seekable FASTA or FASTQ file in ranges, as three pipeline stages. A line of qualities
/// can look like a header, so each range is first scanned speculatively, from its first plausible
/// header. That result is kept only if the preceding range ends exactly there.
class RangeScanner {
 public:
  /// `file` must outlive it. Throws `ReadError` if the file is not text.
  RangeScanner(const TextReader& file, std::int64_t range_bytes, Retain retain);

  /// Sequential: resets `scanned` to the next range, or returns false at the end.
  bool assign_range(ScannedRange& scanned);
  /// Parallel: scans speculatively.
  void scan_speculatively(ScannedRange& scanned) const;
  /// Sequential: makes `scanned` correct, with any error in its `error`. Returns false if the
  /// speculative result was replaced.
  bool commit(ScannedRange& scanned);

 private:
  void scan_from(TextReader reader, std::int64_t begin, ScannedRange& scanned) const;

  const TextReader* file_;
  std::int64_t range_bytes_;
  Retain retain_;
  char marker_ = '>';  // Of the file's first header.
  std::int64_t assigned_end_ = 0;
  std::atomic<std::int64_t> committed_end_ = 0;
};

}  // namespace wavetile::io
