#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "io/pairs/mapping.hpp"
#include "io/sequence/shard.hpp"

namespace wavetile::io {

/// Whether a line, without its trailing whitespace, is neither blank nor a comment.
constexpr bool is_data_line(std::string_view line) { return !line.empty() && line.front() != '#'; }

/// A view of consecutive lines of a PAF file.
struct PafLines {
  /// Removes the lines up to the next data line, and tokenises its 12 mandatory columns. Returns
  /// nothing if there is none. Throws `ReadError`.
  std::optional<Mapping> parse_next_line();

  std::string_view location_prefix;  ///< `file:`
  std::string_view text;
  std::int64_t preceding_line_count = 0;
};

/// Sets `is_secondary` from `mapping.tags`. Throws `ReadError` for a spliced alignment, and for two
/// lines without a line end between them. It is a separate step because tags can be long.
void parse_paf_tags(Mapping& mapping);

/// A line's contribution to the size of a shard.
inline std::int64_t get_weight(const Mapping& mapping) {
  return get_pair_weight(mapping.query.size(), mapping.target.size());
}

}  // namespace wavetile::io
