#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string_view>

namespace wavetile::io {

/// Positions in a sequence, from 0 and half-open.
struct Span {
  std::int64_t begin = 0;
  std::int64_t end = 0;

  [[nodiscard]] std::int64_t size() const { return end - begin; }
  [[nodiscard]] std::string_view get_substring(std::string_view text) const {
    return text.substr(static_cast<std::size_t>(begin), static_cast<std::size_t>(size()));
  }
  /// The fraction of it that precedes `position`.
  [[nodiscard]] double get_fraction_before(std::int64_t position) const {
    return static_cast<double>(std::clamp(position, begin, end) - begin) /
           static_cast<double>(std::max<std::int64_t>(size(), 1));
  }
};

}  // namespace wavetile::io
