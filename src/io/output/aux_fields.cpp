#include "io/output/aux_fields.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cctype>
#include <charconv>
#include <cstddef>
#include <utility>

namespace wavetile::io {
namespace {

static_assert(std::endian::native == std::endian::little, "BAM is little-endian");

template <class Number>
void append_binary(Number value, ByteBuffer& out) {
  const auto bytes = std::bit_cast<std::array<char, sizeof(Number)>>(value);
  out.append({bytes.data(), bytes.size()});
}

// Returns whether all of `text` is a number in the range of `Number`.
template <class Number>
bool parse_number(std::string_view text, Number& value) {
  if (text.starts_with('+')) {
    text.remove_prefix(1);
  }
  const auto result = std::from_chars(text.data(), text.data() + text.size(), value);
  return result.ec == std::errc{} && result.ptr == text.data() + text.size();
}

// `text` has a comma before each element.
template <class Number>
bool append_elements(std::string_view text, ByteBuffer& out) {
  append_binary(static_cast<std::uint32_t>(std::ranges::count(text, ',')), out);
  while (text.starts_with(',')) {
    const auto* const end = std::find(text.begin() + 1, text.end(), ',');
    Number value{};
    if (!parse_number({text.begin() + 1, end}, value)) {
      return false;
    }
    append_binary(value, out);
    text = {end, text.end()};
  }
  return text.empty();
}

}  // namespace

bool AuxFields::contains(std::string_view name) const {
  return std::ranges::any_of(
      offsets_, [&](std::size_t offset) { return bytes_.view().substr(offset, 2) == name; });
}

void AuxFields::clear() {
  bytes_.clear();
  offsets_.clear();
}

void AuxFields::start_field(std::string_view name, char type) {
  offsets_.push_back(bytes_.size());
  bytes_.append(name);
  append_binary(type, bytes_);
}

void AuxFields::add_integer(std::string_view name, std::int64_t value) {
  const auto try_type = [&]<class Number>(char type, Number /*tag*/) {
    if (std::in_range<Number>(value)) {
      start_field(name, type);
      append_binary(static_cast<Number>(value), bytes_);
    }
    return std::in_range<Number>(value);
  };
  if (!try_type('C', std::uint8_t{}) && !try_type('c', std::int8_t{}) &&
      !try_type('S', std::uint16_t{}) && !try_type('s', std::int16_t{}) &&
      !try_type('I', std::uint32_t{})) {
    start_field(name, 'i');
    append_binary(static_cast<std::int32_t>(value), bytes_);
  }
}

void AuxFields::add_string(std::string_view name, std::string_view value) {
  start_field(name, 'Z');
  bytes_.append(value);
  append_binary('\0', bytes_);
}

bool AuxFields::add_array(std::string_view name, std::string_view text) {
  start_field(name, 'B');
  append_binary(text.front(), bytes_);
  const std::string_view elements = text.substr(1);
  switch (text.front()) {
    case 'c':
      return append_elements<std::int8_t>(elements, bytes_);
    case 'C':
      return append_elements<std::uint8_t>(elements, bytes_);
    case 's':
      return append_elements<std::int16_t>(elements, bytes_);
    case 'S':
      return append_elements<std::uint16_t>(elements, bytes_);
    case 'i':
      return append_elements<std::int32_t>(elements, bytes_);
    case 'I':
      return append_elements<std::uint32_t>(elements, bytes_);
    case 'f':
      return append_elements<float>(elements, bytes_);
    default:
      return false;
  }
}

bool AuxFields::add_text_tag(std::string_view tag) {
  const std::string_view name = tag.substr(0, 2);
  const char type = tag[3];
  const std::string_view text = tag.substr(5);
  if (contains(name)) {
    return false;
  }
  const std::size_t old_size = bytes_.size();
  const std::size_t old_count = offsets_.size();
  bool is_valid = false;
  if (type == 'A') {
    is_valid = text.size() == 1 && text[0] >= '!' && text[0] <= '~';
    start_field(name, type);
    bytes_.append(text);
  } else if (type == 'i') {
    std::int64_t value = 0;
    is_valid = parse_number(text, value) &&
               (std::in_range<std::int32_t>(value) || std::in_range<std::uint32_t>(value));
    add_integer(name, value);
  } else if (type == 'f') {
    float value = 0;
    is_valid = parse_number(text, value);
    start_field(name, type);
    append_binary(value, bytes_);
  } else if (type == 'B') {
    is_valid = !text.empty() && add_array(name, text);
  } else {
    const auto is_hex_digit = [](unsigned char c) { return std::isxdigit(c) != 0; };
    const auto is_control = [](unsigned char c) { return c < ' ' || c == 0x7f; };
    is_valid = type == 'H' ? text.size() % 2 == 0 && std::ranges::all_of(text, is_hex_digit)
                           : std::ranges::none_of(text, is_control);
    start_field(name, type);
    bytes_.append(text);
    append_binary('\0', bytes_);
  }
  if (!is_valid) {
    bytes_.set_end(bytes_.data() + old_size);
    offsets_.resize(old_count);
  }
  return is_valid;
}

}  // namespace wavetile::io
