#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <ostream>
#include <string>
#include <string_view>
#include <vector>

namespace wavetile::test {

enum class Layout : std::uint8_t { seq, interleaved, paired };

/// Everything that a source returned.
struct ReadResult {
  std::vector<std::string> sequences;  ///< Query, target, query, ...
  std::vector<std::string> labels;     ///< Query name, target name, qualities, ...
  std::string error;                   ///< With each file named `file`.

  bool operator==(const ReadResult&) const = default;
};

std::ostream& operator<<(std::ostream& out, const ReadResult& result);

/// Reads texts through the sources, in chunks of `chunk_bytes` bytes. With `is_streamed` they are
/// BGZF, in blocks of that size, and so take the path of a pipe. Like the aligner, it refuses
/// non-letters.
ReadResult read_pairs(Layout layout, std::string_view first, std::string_view second,
                      std::int64_t chunk_bytes, bool is_streamed);

/// The fuzzers' property: the chunk size changes neither pairs nor errors. The first bytes of
/// `data` choose the layout and the chunk size. Returns a description of a violation.
std::optional<std::string> check_chunk_independence(std::string_view data);

}  // namespace wavetile::test
