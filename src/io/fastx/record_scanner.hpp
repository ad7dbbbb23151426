#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <string_view>

#include "io/fastx/record_layout.hpp"
#include "io/sequence/name_list.hpp"

namespace wavetile::io {

/// Malformed text. Its line number is computed only if it is reported, as that reads the file.
struct SyntaxError {
  std::int64_t offset;
  std::string cause;
};

/// The FASTA and FASTQ grammar: finds the layout of records in text that arrives in pieces of any
/// size. It passes over each byte once, and needs only header and comment lines to be contiguous.
class RecordScanner {
 public:
  /// Scans from the file offset `begin`, which is between records, up to the first header at or
  /// after `limit`. If `names` is not null, each complete record's name and length are added to it.
  explicit RecordScanner(std::int64_t begin = 0,
                         std::int64_t limit = std::numeric_limits<std::int64_t>::max(),
                         NameList* names = nullptr)
      : limit_(limit), names_(names), cursor_(begin), complete_end_(begin) {}

  /// Continues with `text`, which starts at `text_offset` and includes all that was read from
  /// `get_required_offset` on. `is_last` says that the file ends with it.
  void scan(std::string_view text, std::int64_t text_offset, bool is_last);
  /// Ends the scan with an error.
  void set_error(std::int64_t offset, std::string cause);

  /// Whether it has reached the limit, the end of the file or an error.
  [[nodiscard]] bool is_done() const { return state_ == State::done; }
  [[nodiscard]] const std::optional<SyntaxError>& get_error() const { return error_; }
  /// The offset of the first byte that the next `scan` needs.
  [[nodiscard]] std::int64_t get_required_offset() const {
    return line_kind_ == LineKind::header || line_kind_ == LineKind::comment ? line_offset_
                                                                             : cursor_;
  }
  /// The offset past the last complete record. Once it is done without an error, the offset of the
  /// header at the limit, or of the end of the file.
  [[nodiscard]] std::int64_t get_complete_end() const { return complete_end_; }
  [[nodiscard]] bool has_records() const { return !layout_.records.empty(); }
  /// Removes and returns the complete records.
  FileLayout take_layout();

 private:
  enum class State : std::uint8_t {
    before_record,
    after_fastq,
    fasta_bases,
    fastq_bases,
    qualities,
    done
  };
  enum class LineKind : std::uint8_t { none, header, comment, bases, separator, qualities };

  void skip_regular_lines(std::string_view& rest, std::int64_t text_end);
  LineKind start_line(char first);
  void finish_line(std::string_view text, std::int64_t text_offset);
  void start_record(std::string_view header);
  void add_line(std::int64_t& letter_count, std::uint32_t& run_count);
  void finish_record(std::int64_t end);
  void finish_file();

  std::int64_t limit_;
  NameList* names_;
  FileLayout layout_;  // The runs include those of record_.
  std::optional<SyntaxError> error_;
  State state_ = State::before_record;
  std::int64_t cursor_;  // The offset of the first unscanned byte.
  std::int64_t complete_end_;

  // The incomplete record.
  RecordLayout record_;
  std::string name_;  // Only for names_.
  std::int64_t quality_count_ = 0;
  std::int64_t full_line_count_ = 0;  // Of the last run, or 0 if that cannot be extended.

  // The incomplete line, without whitespace at its ends.
  LineKind line_kind_ = LineKind::none;
  std::int64_t line_offset_ = 0;
  std::int64_t line_width_ = 0;
};

}  // namespace wavetile::io
