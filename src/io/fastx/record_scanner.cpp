#include "io/fastx/record_scanner.hpp"

#include <algorithm>
#include <utility>

#include "io/file/text.hpp"

namespace wavetile::io {
namespace {

constexpr const char* kMissingSeparator = "this FASTQ record has no '+' line";
constexpr char kBomFirstByte = '\xef';

constexpr bool is_comment_marker(char first) { return first == ';' || first == '#'; }

}  // namespace

void RecordScanner::scan(std::string_view text, std::int64_t text_offset, bool is_last) {
  // The caller may have dropped a byte order mark.
  std::string_view rest =
      text.substr(static_cast<std::size_t>(std::max<std::int64_t>(cursor_ - text_offset, 0)));
  const std::int64_t text_end = text_offset + std::ssize(text);
  while (!is_done()) {
    if (line_kind_ == LineKind::none) {
      rest = trim_start(rest);
      if (rest.empty()) {
        break;
      }
      line_offset_ = text_end - std::ssize(rest);
      line_kind_ = start_line(rest.front());
      if (is_done()) {
        break;
      }
    }
    const std::string_view segment = rest.substr(0, rest.find('\n'));
    if (const std::int64_t width = std::ssize(trim_end(segment)); width > 0) {
      line_width_ = text_end - std::ssize(rest) + width - line_offset_;
    }
    rest.remove_prefix(segment.size());
    if (rest.empty() && !is_last) {
      break;
    }
    finish_line(text, text_offset);
    if (full_line_count_ > 1 && state_ == State::fasta_bases) {
      skip_regular_lines(rest, text_end);
    }
  }
  cursor_ = text_end - std::ssize(rest);
  if (is_last && !is_done()) {
    finish_file();
  }
}

// A fast path for wrapped FASTA: consumes the lines of letters that continue the last run. `rest`
// starts with a line feed before and after.
void RecordScanner::skip_regular_lines(std::string_view& rest, std::int64_t text_end) {
  const LineRun run = layout_.runs.back();
  if (run.stride != run.width + 1 ||
      text_end - std::ssize(rest) + 1 != run.offset + (full_line_count_ * run.stride)) {
    return;
  }
  const auto stride = static_cast<std::size_t>(run.stride);
  const auto is_letter = [](char byte) { return static_cast<signed char>(byte) >= 'A'; };
  std::size_t offset = 0;
  while (offset + stride < rest.size() && is_letter(rest[offset + 1]) &&
         is_letter(rest[offset + stride - 1]) && rest.find('\n', offset + 1) == offset + stride) {
    offset += stride;
  }
  const auto line_count = static_cast<std::int64_t>(offset / stride);
  full_line_count_ += line_count;
  record_.length += line_count * run.width;
  rest.remove_prefix(offset);
}

RecordScanner::LineKind RecordScanner::start_line(char first) {
  // A line of qualities may start with any marker, so only their count ends them.
  if (state_ == State::qualities) {
    return LineKind::qualities;
  }
  if (state_ == State::fastq_bases) {
    if (first == '@') {
      set_error(record_.header, kMissingSeparator);
    }
    return first == '+' ? LineKind::separator : LineKind::bases;
  }
  // After a FASTQ record, such a line is more likely to be surplus qualities.
  if (is_comment_marker(first) && state_ != State::after_fastq) {
    return LineKind::comment;
  }
  const bool is_marker = first == '>' || first == '@';
  if (state_ == State::fasta_bases) {
    // A byte order mark would hide the header behind it. The aligner rejects other non-letters.
    if (!is_marker && first != kBomFirstByte) {
      return LineKind::bases;
    }
    finish_record(line_offset_);
  }
  if (is_marker && line_offset_ >= limit_) {
    complete_end_ = line_offset_;
    state_ = State::done;
  }
  return LineKind::header;
}

void RecordScanner::finish_line(std::string_view text, std::int64_t text_offset) {
  const LineKind kind = std::exchange(line_kind_, LineKind::none);
  if (kind == LineKind::header || kind == LineKind::comment) {
    const std::int64_t begin = line_offset_ - text_offset;
    const std::string_view line = Span{begin, begin + line_width_}.get_substring(text);
    if (kind == LineKind::header && line.front() != '>' && line.front() != '@') {
      set_error(line_offset_, get_bom_size(line) > 0
                                  ? kInnerBomMessage
                                  : "expected a FASTA ('>') or FASTQ ('@') header");
    } else if (line.find('\r') != std::string_view::npos) {
      // The records after it would be read as part of the line.
      set_error(line_offset_,
                std::string(kind == LineKind::header ? "this header" : "this comment") +
                    " has a CR-only line end; save the file with LF or CRLF");
    } else if (kind == LineKind::header) {
      start_record(line);
    }
    return;
  }
  if (kind == LineKind::bases) {
    add_line(record_.length, record_.base_run_count);
    return;
  }
  if (kind == LineKind::separator) {
    state_ = State::qualities;
    full_line_count_ = 0;
  } else {
    add_line(quality_count_, record_.quality_run_count);
  }
  if (quality_count_ == record_.length) {
    finish_record(line_offset_ + line_width_);
  } else if (quality_count_ > record_.length) {
    set_error(record_.header, "this FASTQ record does not have one quality for each of its " +
                                  std::to_string(record_.length) + " bases");
  }
}

void RecordScanner::start_record(std::string_view header) {
  const std::string_view rest = trim_start(header.substr(1));
  const std::string_view name(rest.begin(), std::ranges::find_if(rest, is_whitespace));
  const std::size_t name_begin = header.size() - rest.size();
  const std::size_t comment_size = trim_start(rest.substr(name.size())).size();
  record_ = {.header = line_offset_,
             .name_begin = static_cast<std::uint32_t>(name_begin),
             .name_end = static_cast<std::uint32_t>(name_begin + name.size()),
             .comment_begin = static_cast<std::uint32_t>(header.size() - comment_size),
             .header_end = static_cast<std::uint32_t>(header.size()),
             .first_run = layout_.runs.size()};
  if (names_ != nullptr) {
    name_ = name;
  }
  quality_count_ = 0;
  full_line_count_ = 0;
  state_ = header.front() == '>' ? State::fasta_bases : State::fastq_bases;
}

void RecordScanner::add_line(std::int64_t& letter_count, std::uint32_t& run_count) {
  std::vector<LineRun>& runs = layout_.runs;
  if (full_line_count_ == 1) {
    runs.back().stride = line_offset_ - runs.back().offset;
  }
  if (full_line_count_ > 0 && line_width_ <= runs.back().width &&
      line_offset_ == runs.back().offset + (full_line_count_ * runs.back().stride)) {
    full_line_count_ = line_width_ == runs.back().width ? full_line_count_ + 1 : 0;
  } else {
    runs.push_back({letter_count, line_offset_, line_width_, line_width_});
    ++run_count;
    full_line_count_ = 1;
  }
  letter_count += line_width_;
}

void RecordScanner::finish_record(std::int64_t end) {
  layout_.records.push_back(record_);
  if (names_ != nullptr) {
    names_->push_back(name_, record_.length);
  }
  record_.first_run = layout_.runs.size();
  complete_end_ = end;
  state_ = state_ == State::qualities ? State::after_fastq : State::before_record;
}

void RecordScanner::finish_file() {
  if (state_ == State::fastq_bases || state_ == State::qualities) {
    set_error(record_.header, state_ == State::fastq_bases
                                  ? "the file ends before this FASTQ record's '+' line"
                                  : "the file ends inside this FASTQ record's qualities");
    return;
  }
  if (state_ == State::fasta_bases) {
    finish_record(cursor_);
  }
  complete_end_ = cursor_;
  state_ = State::done;
}

void RecordScanner::set_error(std::int64_t offset, std::string cause) {
  error_ = {offset, std::move(cause)};
  state_ = State::done;
}

FileLayout RecordScanner::take_layout() {
  FileLayout complete = std::exchange(layout_, {});
  const auto incomplete =
      complete.runs.begin() + static_cast<std::ptrdiff_t>(std::exchange(record_.first_run, 0));
  layout_.runs.assign(incomplete, complete.runs.end());
  complete.runs.erase(incomplete, complete.runs.end());
  return complete;
}

}  // namespace wavetile::io
