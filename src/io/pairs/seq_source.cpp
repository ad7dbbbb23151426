#include "io/pairs/seq_source.hpp"

#include <algorithm>
#include <utility>

#include "io/file/errors.hpp"
#include "io/file/text.hpp"
#include "io/file/text_reader.hpp"

namespace wavetile::io {
namespace {

constexpr std::size_t kNone = std::string_view::npos;

struct SeqChunk : InputChunk {
  TextChunk lines;
  // In a seekable file, the chunk has the pairs that start in this range.
  std::int64_t begin = 0;
  std::int64_t end = 0;
};

// Whether a chunk may start at a line whose first byte is `first`. It may at a malformed line, so
// that a file of another format is rejected without reading further.
constexpr bool can_start_chunk(char first) { return first != '<' && !is_whitespace(first); }

// The first chunk boundary that follows a line end at or after `from`.
std::size_t find_next_boundary(std::string_view text, std::size_t from) {
  for (std::size_t end = text.find('\n', from); end != kNone && end + 1 < text.size();
       end = text.find('\n', end + 1)) {
    if (can_start_chunk(text[end + 1])) {
      return end + 1;
    }
  }
  return kNone;
}

// The last chunk boundary in `lines`, or 0.
std::size_t find_last_boundary(std::string_view lines) {
  while (!lines.empty()) {
    const std::size_t start = lines.substr(0, lines.size() - 1).rfind('\n') + 1;
    if (lines[start] == '<') {
      return lines.size();
    }
    if (start > 0 && can_start_chunk(lines[start])) {
      return start;
    }
    lines = lines.substr(0, start);
  }
  return 0;
}

std::string_view take_nonblank_line(std::string_view& text) {
  std::string_view line;
  while (line.empty() && !text.empty()) {
    line = take_line(text);
  }
  return line;
}

class SeqSource : public Source {
 public:
  explicit SeqSource(TextReader reader) : reader_(std::move(reader)) {}

  [[nodiscard]] std::unique_ptr<InputChunk> create_chunk() const override {
    return std::make_unique<SeqChunk>();
  }

  [[nodiscard]] std::string locate_error(const InputChunk& chunk,
                                         const InputError& error) const override {
    const Pair& pair = chunk.pairs.at(static_cast<std::size_t>(error.pair()));
    return reader_.format_location(static_cast<const SeqChunk&>(chunk).lines,
                                   error.side() == Side::query ? pair.query : pair.target);
  }

 protected:
  [[nodiscard]] TextReader& get_reader() { return reader_; }
  [[nodiscard]] const TextReader& get_reader() const { return reader_; }

  void parse_pairs(SeqChunk& chunk, std::size_t start) const {
    std::string_view text = chunk.lines.text.view().substr(start);
    for (std::string_view query = take_nonblank_line(text); !query.empty();
         query = take_nonblank_line(text)) {
      const std::string_view target = take_nonblank_line(text);
      if (!query.starts_with('>') || !target.starts_with('<')) {
        throw ReadError(reader_.format_location(chunk.lines, query) + ": " +
                        describe_malformed_line(query));
      }
      chunk.pairs.push_back({.query = query.substr(1), .target = target.substr(1)});
    }
  }

 private:
  static const char* describe_malformed_line(std::string_view line) {
    if (get_bom_size(line) > 0) {
      return kInnerBomMessage;
    }
    if (is_whitespace(line.front())) {
      return "this line starts with a blank, not with '>' (query) or '<' (target)";
    }
    switch (line.front()) {
      case '>':
        return "this '>' query line is not followed by a '<' target line; if the file is FASTA "
               "(query, target, query, ...), add --interleaved";
      case '<':
        return "this '<' target line does not follow a '>' query line";
      case '@':
        return "this is FASTQ, not .seq; if it holds query, target, query, ..., add --interleaved";
      default:
        return "unknown format: each line of a .seq file starts with '>' (query) or '<' (target); "
               "for FASTA or FASTQ use -Q and -T, and for PAF --paf";
    }
  }

  TextReader reader_;
};

// A regular, uncompressed file: each thread reads its own range and finds the pairs in it.
class SeqFile : public SeqSource {
 public:
  using SeqSource::SeqSource;

  bool read_next_chunk(InputChunk& chunk, std::int64_t byte_count) override {
    auto& range = static_cast<SeqChunk&>(chunk);
    range.begin = next_offset_;
    range.end = next_offset_ = std::min(next_offset_ + byte_count, get_file_size());
    return range.begin < range.end;
  }

  void parse_chunk(InputChunk& chunk) const override {
    auto& range = static_cast<SeqChunk&>(chunk);
    // The byte before the range shows whether a line starts with it.
    const std::int64_t offset = std::max<std::int64_t>(range.begin - 1, 0);
    TextReader text(get_reader(), offset, std::move(range.lines.text));
    text.fill(static_cast<std::size_t>(range.end - offset) + kRangeOverlap);
    const auto last =
        static_cast<std::size_t>(std::max<std::int64_t>(range.end - 1 - text.offset(), 0));
    const std::size_t start = range.begin == 0 ? 0 : find_next_boundary(text.pending(), 0);
    const bool has_pair = start <= last;
    const std::size_t end = has_pair ? read_to_boundary(text, last) : 0;
    std::move(text).take_last(end, range.lines);
    parse_pairs(range, has_pair ? start : 0);
  }

  [[nodiscard]] std::optional<double> get_progress() const override {
    return static_cast<double>(next_offset_) / static_cast<double>(get_file_size());
  }

 private:
  [[nodiscard]] std::int64_t get_file_size() const {
    return get_reader().file().size().value_or(0);
  }

  static std::size_t read_to_boundary(TextReader& text, std::size_t from) {
    std::size_t boundary = find_next_boundary(text.pending(), from);
    while (boundary == kNone && !text.is_at_end()) {
      const std::size_t searched = text.pending().size();
      if (searched > from + kMaxRecordBytes) {
        text.throw_error(from, format_length_error("pair"));
      }
      text.fill();
      boundary = find_next_boundary(text.pending(), std::max(from + 1, searched) - 1);
    }
    return std::min(boundary, text.pending().size());
  }

  std::int64_t next_offset_ = 0;
};

// A pipe or a compressed file: one thread at a time reads and splits it, and all parse.
class SeqStream : public SeqSource {
 public:
  using SeqSource::SeqSource;

  bool read_next_chunk(InputChunk& chunk, std::int64_t byte_count) override {
    TextReader& text = get_reader();
    const Deadline deadline = get_chunk_deadline();
    std::size_t boundary = 0;
    std::size_t searched = 0;
    try {
      while (!text.is_at_end() && (boundary == 0 || (std::cmp_less(boundary, byte_count) &&
                                                     text.file().wait_until_readable(deadline)))) {
        if (searched - boundary > kMaxRecordBytes) {
          text.throw_error(boundary, format_length_error("pair"));
        }
        text.fill();
        const std::string_view lines =
            text.pending().substr(0, text.get_complete_line_bytes()).substr(searched);
        if (const std::size_t found = find_last_boundary(lines); found > 0) {
          boundary = searched + found;
        } else if (!lines.empty() && can_start_chunk(lines.front())) {
          boundary = searched;
        }
        searched = text.get_complete_line_bytes();
      }
    } catch (const ReadError&) {
      if (boundary == 0) {  // Otherwise the next call throws it again.
        throw;
      }
    }
    if (text.is_at_end()) {
      boundary = text.pending().size();
    }
    text.take(boundary, static_cast<SeqChunk&>(chunk).lines);
    return boundary > 0;
  }

  void parse_chunk(InputChunk& chunk) const override {
    parse_pairs(static_cast<SeqChunk&>(chunk), 0);
  }

  [[nodiscard]] std::optional<double> get_progress() const override {
    return get_reader().file().get_progress();
  }
};

}  // namespace

std::unique_ptr<Source> open_seq(const InputPath& path, int thread_count) {
  TextReader reader(path, thread_count);
  if (reader.file().is_seekable()) {
    return std::make_unique<SeqFile>(std::move(reader));
  }
  return std::make_unique<SeqStream>(std::move(reader));
}

}  // namespace wavetile::io
