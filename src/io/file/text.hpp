#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "wavetile/options.hpp"

namespace wavetile::io {

/// The longest sequence, plus a marker and trailing whitespace.
inline constexpr std::size_t kMaxLineBytes = kMaxSequenceLength + 4096;
/// The longest pair or record, including qualities and line ends.
inline constexpr std::size_t kMaxRecordBytes = 4 * kMaxLineBytes;

constexpr bool is_whitespace(char c) { return c == ' ' || c == '\t' || c == '\r' || c == '\n'; }

constexpr std::string_view trim_end(std::string_view text) {
  while (!text.empty() && is_whitespace(text.back())) {
    text.remove_suffix(1);
  }
  return text;
}

constexpr std::string_view trim_start(std::string_view text) {
  while (!text.empty() && is_whitespace(text.front())) {
    text.remove_prefix(1);
  }
  return text;
}

/// Removes the first line from `text`, and returns it without its line end and trailing whitespace.
constexpr std::string_view take_line(std::string_view& text) {
  const std::string_view line = text.substr(0, text.find('\n'));
  text.remove_prefix(std::min(line.size() + 1, text.size()));
  return trim_end(line);
}

/// Removes the first tab-separated field from `text`, and returns it.
constexpr std::string_view take_field(std::string_view& text) {
  const std::string_view field = text.substr(0, text.find('\t'));
  text.remove_prefix(std::min(field.size() + 1, text.size()));
  return field;
}

std::int64_t count_newlines(std::string_view text);

/// The length of a UTF-8 byte order mark at the start of `text`, or 0.
std::size_t get_bom_size(std::string_view text);

/// Throws `ReadError` if the first bytes of a file identify an unsupported format.
void validate_text_format(std::string_view start, const std::string& name);

/// The likely cause of a non-letter in a sequence, as a suffix for a message; often empty.
std::string describe_invalid_byte(char byte);

inline constexpr const char* kInnerBomMessage =
    "a byte order mark inside the file, as joining files leaves; remove it";

/// The cause to report when a "line", "pair" or "record" exceeds its limit.
std::string format_length_error(std::string_view what);

}  // namespace wavetile::io
