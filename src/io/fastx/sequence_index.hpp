#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "io/fastx/record_layout.hpp"
#include "io/file/input_path.hpp"
#include "io/file/text_reader.hpp"
#include "io/sequence/dictionary.hpp"
#include "io/sequence/span.hpp"
#include "support/byte_buffer.hpp"

namespace wavetile::io {

enum class Field : std::uint8_t { comment, bases, qualities };

/// How to treat a name that occurs twice in a file.
enum class DuplicateNames : std::uint8_t { reject, accept_if_same_bases, accept };

/// A request for a span of one field of a record.
struct Fetch {
  std::size_t id;
  Field field;
  Span span;
  std::int64_t buffer_offset = 0;  ///< Of its letters, once fetched.

  [[nodiscard]] std::string_view get_view(std::string_view buffer) const {
    return Span{buffer_offset, buffer_offset + span.size()}.get_substring(buffer);
  }
};

/// Random access to the records of a FASTA or FASTQ file, whose letters stay on disk. A pipe, a
/// compressed file or unaligned BAM is spooled to a temporary file first. Its functions throw
/// `ReadError`, and are thread-safe.
class SequenceIndex {
 public:
  /// `range_bytes` is the size of the ranges that the threads scan; 0 chooses it.
  SequenceIndex(const InputPath& path, int thread_count,
                DuplicateNames duplicates = DuplicateNames::reject, std::int64_t range_bytes = 0);

  [[nodiscard]] const std::string& name() const { return reader_.file().name(); }
  [[nodiscard]] const SequenceDictionary& dictionary() const { return dictionary_; }
  [[nodiscard]] bool has_qualities(std::size_t id) const {
    return get_layout(id).second->quality_run_count > 0;
  }
  /// The length of the record's `Field::comment`.
  [[nodiscard]] std::int64_t get_comment_length(std::size_t id) const {
    return get_layout(id).second->get_comment().size();
  }

  /// A path that opens the uncompressed text, while the index exists.
  [[nodiscard]] std::string get_open_path() const { return reader_.file().get_open_path(); }
  /// The location of a record's bases in that text.
  [[nodiscard]] std::span<const LineRun> get_base_runs(std::size_t id) const {
    const auto [range, record] = get_layout(id);
    return std::span(range->runs).subspan(record->first_run, record->base_run_count);
  }

  /// Appends the letters to `out`, with other bytes between them. Spans that are adjacent in the
  /// file are read together.
  void fetch(std::span<Fetch> fetches, ByteBuffer& out) const;

  /// Throws if the file has a name twice and `duplicates` does not accept it.
  void validate_duplicates(DuplicateNames duplicates) const;
  /// Ignores case, and reads U as T.
  [[nodiscard]] bool have_same_bases(std::size_t first_id, std::size_t second_id) const;

 private:
  [[nodiscard]] std::pair<const FileLayout*, const RecordLayout*> get_layout(std::size_t id) const;
  [[nodiscard]] SequenceLines get_lines(const Fetch& fetch) const;
  [[nodiscard]] Span get_extent(const Fetch& fetch) const;

  TextReader reader_;
  SequenceDictionary dictionary_;
  std::vector<FileLayout> ranges_;
  std::vector<std::size_t> first_ids_;  // Of each range.
};

/// The cause to report for a name that occurs twice in a file.
std::string format_duplicate_name_error(std::string_view name);

}  // namespace wavetile::io
