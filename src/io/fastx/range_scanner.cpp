#include "io/fastx/range_scanner.hpp"

#include <algorithm>
#include <string>
#include <string_view>
#include <utility>

#include "io/file/errors.hpp"
#include "io/file/text.hpp"

namespace wavetile::io {
namespace {

void scan_pending(const TextReader& reader, RecordScanner& scanner) {
  if (reader.has_validated_format()) {
    scanner.scan(reader.pending(), reader.offset(), reader.is_at_end());
  }
}

// The offset of the first line in [begin, end) that starts with `marker`. `reader` starts before
// `begin`, and is left holding that line's start.
std::optional<std::int64_t> find_line(TextReader& reader, char marker, std::int64_t begin,
                                      std::int64_t end) {
  while ((begin = std::max(begin, reader.offset() + 1)) < end) {
    const std::string_view text =
        reader.pending().substr(0, static_cast<std::size_t>(end - reader.offset()));
    for (auto i = text.find(marker, static_cast<std::size_t>(begin - reader.offset()));
         i != std::string_view::npos; i = text.find(marker, i + 1)) {
      if (text[i - 1] == '\n') {
        return reader.offset() + static_cast<std::int64_t>(i);
      }
    }
    begin = std::max(begin, reader.offset() + std::ssize(text));
    if (begin >= end || reader.is_at_end()) {
      break;
    }
    reader.discard(static_cast<std::size_t>(begin - 1 - reader.offset()));
    reader.fill();
  }
  return std::nullopt;
}

}  // namespace

void read_and_scan(TextReader& reader, RecordScanner& scanner, Retain retain) {
  if (retain == Retain::names && reader.has_validated_format()) {
    reader.discard(static_cast<std::size_t>(
        std::max<std::int64_t>(scanner.get_required_offset() - reader.offset(), 0)));
  }
  reader.fill();
  scan_pending(reader, scanner);
  const std::int64_t record_begin = std::max(scanner.get_complete_end(), reader.offset());
  if (retain == Retain::text && !scanner.is_done() &&
      std::cmp_greater(reader.offset() + std::ssize(reader.pending()) - record_begin,
                       kMaxRecordBytes)) {
    scanner.set_error(record_begin, format_length_error("record"));
  }
}

RangeScanner::RangeScanner(const TextReader& file, std::int64_t range_bytes, Retain retain)
    : file_(&file), range_bytes_(range_bytes), retain_(retain) {
  TextReader reader(file, 0);
  RecordScanner scanner(0, 0);
  while (!scanner.is_done()) {
    read_and_scan(reader, scanner, Retain::names);
  }
  const auto header = static_cast<std::size_t>(scanner.get_complete_end() - reader.offset());
  if (!scanner.get_error() && reader.pending().substr(header).starts_with('@')) {
    marker_ = '@';
  }
}

bool RangeScanner::assign_range(ScannedRange& scanned) {
  scanned = {};
  scanned.range = {assigned_end_, assigned_end_ + range_bytes_};
  assigned_end_ = scanned.range.end;
  return scanned.range.begin < file_->file().size().value_or(0);
}

void RangeScanner::scan_from(TextReader reader, std::int64_t begin, ScannedRange& scanned) const {
  scanned.names = {};
  scanned.error = nullptr;
  RecordScanner scanner(begin, scanned.range.end,
                        retain_ == Retain::names ? &scanned.names : nullptr);
  try {
    if (retain_ == Retain::text) {
      reader.reserve(static_cast<std::size_t>(scanned.range.end - reader.offset()));
    }
    scan_pending(reader, scanner);
    while (!scanner.is_done()) {
      read_and_scan(reader, scanner, retain_);
    }
  } catch (const ReadError&) {
    scanned.error = std::current_exception();
  }
  scanned.begin = begin;
  scanned.end = scanner.get_complete_end();
  scanned.syntax_error = scanner.get_error();
  scanned.layout = scanner.take_layout();
  if (retain_ == Retain::text) {
    const std::size_t size = reader.pending().size();
    std::move(reader).take_last(size, scanned.text);
  }
}

void RangeScanner::scan_speculatively(ScannedRange& scanned) const {
  const auto [range_begin, range_end] = scanned.range;
  if (const std::int64_t begin = committed_end_; begin >= range_begin) {
    if (begin < range_end) {
      scan_from(TextReader(*file_, begin), begin, scanned);
    }
    return;
  }
  // A false header nearly always causes an error in its own record. The number of attempts is
  // limited because each may read far, and `commit` scans the range if all fail.
  constexpr int kMaxAttempts = 16;
  std::int64_t search_begin = range_begin;
  for (int attempt = 0; attempt < kMaxAttempts; ++attempt) {
    TextReader reader(*file_, search_begin - 1);
    const auto header = find_line(reader, marker_, search_begin, range_end);
    if (!header) {
      return;
    }
    scan_from(std::move(reader), *header, scanned);
    if (!scanned.syntax_error || !scanned.layout.records.empty()) {
      return;
    }
    search_begin = *header + 1;
  }
}

bool RangeScanner::commit(ScannedRange& scanned) {
  const std::int64_t begin = committed_end_;
  const bool is_valid = scanned.begin == begin;
  if (!is_valid) {
    const Span range = scanned.range;
    scanned = {};
    scanned.range = range;
    scanned.end = begin;
    if (begin < range.end) {
      scan_from(TextReader(*file_, begin), begin, scanned);
    }
  }
  committed_end_ = scanned.end;
  if (const auto& error = scanned.syntax_error) {
    const InputFile& file = file_->file();
    scanned.error = std::make_exception_ptr(
        ReadError(file.name() + ":" + std::to_string(file.get_line_number(error->offset)) + ": " +
                  error->cause));
  }
  return is_valid;
}

}  // namespace wavetile::io
