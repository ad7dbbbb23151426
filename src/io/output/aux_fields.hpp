#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "support/byte_buffer.hpp"

namespace wavetile::io {

/// The optional fields (tags) of a record, in BAM's binary encoding.
class AuxFields {
 public:
  [[nodiscard]] std::string_view get_bytes() const { return bytes_.view(); }
  [[nodiscard]] bool contains(std::string_view name) const;
  void clear();

  /// `name` has two characters, and `value` fits in 32 bits, signed or unsigned.
  void add_integer(std::string_view name, std::int64_t value);
  void add_string(std::string_view name, std::string_view value);
  /// Adds a tag in SAM's text form, for which `has_tag_prefix` holds. Returns false, and adds
  /// nothing, if its value is invalid for its type or its name is present already.
  bool add_text_tag(std::string_view tag);

 private:
  void start_field(std::string_view name, char type);
  bool add_array(std::string_view name, std::string_view text);

  ByteBuffer bytes_;
  std::vector<std::size_t> offsets_;  // Of each field.
};

}  // namespace wavetile::io
