#pragma once

#include <charconv>
#include <cstddef>
#include <cstdint>
#include <string_view>

#include "support/byte_buffer.hpp"

namespace wavetile::io {

inline void append_field(ByteBuffer& out, std::string_view text) { out.append(text); }

inline void append_field(ByteBuffer& out, std::int64_t number) {
  constexpr std::size_t kMaxDigits = 20;
  char* start = out.reserve_tail(kMaxDigits);
  out.set_end(std::to_chars(start, start + kMaxDigits, number).ptr);
}

/// Appends strings and integers, without separators.
template <class... Fields>
void append_fields(ByteBuffer& out, const Fields&... fields) {
  (append_field(out, fields), ...);
}

}  // namespace wavetile::io
