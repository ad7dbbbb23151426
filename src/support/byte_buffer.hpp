#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string_view>

#include "support/buffer.hpp"

namespace wavetile::io {

/// A `Buffer` of text, with functions for writing an unknown number of bytes at its end.
class ByteBuffer {
 public:
  [[nodiscard]] std::size_t size() const { return static_cast<std::size_t>(bytes_.size()); }
  [[nodiscard]] std::string_view view() const { return {bytes_.data(), size()}; }
  [[nodiscard]] char* data() { return bytes_.data(); }
  void clear() { bytes_.clear(); }

  /// Reserves `count` bytes after the content and returns their start, which is never null. It
  /// invalidates earlier views.
  [[nodiscard]] char* reserve_tail(std::size_t count) {
    const std::int64_t required = bytes_.size() + static_cast<std::int64_t>(count);
    if (required > bytes_.capacity() || data() == nullptr) {
      bytes_.reserve(std::max(required + 1, bytes_.capacity() + (bytes_.capacity() / 2)));
    }
    return data() + size();
  }
  /// Makes the content end at `end`, which lies in the content or in the latest `reserve_tail`.
  void set_end(const char* end) { bytes_.resize(end - data()); }
  void append(std::string_view text) {
    set_end(std::ranges::copy(text, reserve_tail(text.size())).out);
  }
  void erase_front(std::size_t count) {
    if (count > 0) {
      set_end(std::copy(data() + count, data() + size(), data()));
    }
  }

 private:
  Buffer<char> bytes_;
};

}  // namespace wavetile::io
