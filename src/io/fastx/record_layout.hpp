#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "io/sequence/span.hpp"

namespace wavetile::io {

/// Consecutive lines of equal width and spacing. The last may be shorter.
struct LineRun {
  std::int64_t first;   ///< The position, in its sequence, of the first letter.
  std::int64_t offset;  ///< Of that letter in the file.
  std::int64_t width;   ///< Letters in a line.
  std::int64_t stride;  ///< Bytes from one line to the next.
};

/// The lines of a record's bases, or of its qualities.
class SequenceLines {
 public:
  explicit SequenceLines(std::span<const LineRun> runs) : runs_(runs) {}

  [[nodiscard]] bool empty() const { return runs_.empty(); }
  /// The file offset of the letter at `position`.
  [[nodiscard]] std::int64_t get_offset(std::int64_t position) const;
  /// The file offsets from the first letter of a non-empty `span` to past its last letter.
  [[nodiscard]] Span get_extent(Span span) const {
    const LineRun& run = runs_.front();
    return span.end <= run.width ? Span{run.offset + span.begin, run.offset + span.end}
                                 : Span{get_offset(span.begin), get_offset(span.end - 1) + 1};
  }
  /// Copies the letters of `span` from `text`, which holds their extent. `out` may equal `text`.
  void copy_letters(Span span, const char* text, char* out) const;

 private:
  std::span<const LineRun> runs_;
};

/// The location of a record in its file.
struct RecordLayout {
  [[nodiscard]] Span get_name() const { return {header + name_begin, header + name_end}; }
  [[nodiscard]] Span get_comment() const { return {header + comment_begin, header + header_end}; }

  std::int64_t header = 0;  ///< The file offset of the header's marker.
  std::int64_t length = 0;  ///< The number of bases.
  // Relative to `header`.
  std::uint32_t name_begin = 0;
  std::uint32_t name_end = 0;
  std::uint32_t comment_begin = 0;
  std::uint32_t header_end = 0;
  // The runs of the qualities follow those of the bases.
  std::size_t first_run = 0;
  std::uint32_t base_run_count = 0;
  std::uint32_t quality_run_count = 0;
};

/// The locations of consecutive records.
struct FileLayout {
  [[nodiscard]] SequenceLines get_bases(const RecordLayout& record) const {
    return SequenceLines(std::span(runs).subspan(record.first_run, record.base_run_count));
  }
  [[nodiscard]] SequenceLines get_qualities(const RecordLayout& record) const {
    return SequenceLines(std::span(runs).subspan(record.first_run + record.base_run_count,
                                                 record.quality_run_count));
  }

  std::vector<RecordLayout> records;
  std::vector<LineRun> runs;
};

}  // namespace wavetile::io
