#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "io/pairs/mapping.hpp"
#include "support/byte_buffer.hpp"
#include "wavetile/aligner.hpp"

namespace wavetile::io {

/// The default size of a chunk: it stays in a core's cache from reading to packing.
inline constexpr std::int64_t kChunkBytes = std::int64_t{1} << 20;

/// The FASTA or FASTQ fields of a pair, other than its bases.
struct Labels {
  std::string_view query_name;
  std::string_view target_name;
  std::string_view query_qualities;  ///< Empty for FASTA.
  std::string_view query_comment;
};

/// A part of the input. Each source derives a type that owns the text behind the views. Chunks are
/// reused, and one thread at a time owns each.
struct InputChunk {
  InputChunk() = default;
  InputChunk(const InputChunk&) = delete;
  InputChunk& operator=(const InputChunk&) = delete;
  InputChunk(InputChunk&&) = delete;
  InputChunk& operator=(InputChunk&&) = delete;
  virtual ~InputChunk() = default;

  void clear() {
    pairs.clear();
    labels.clear();
    table.clear();
  }
  /// The mapping in `table` of `pairs[pair_index]`, by linear search.
  [[nodiscard]] const Mapping& find_mapping(std::int64_t pair_index) const;

  std::vector<Pair> pairs;
  /// One for each pair, or none if the input has no names. With `-n` it may outnumber `pairs`.
  std::vector<Labels> labels;
  /// Empty unless the input has mappings. Those that are unmapped have no pair.
  MappingTable table;
  /// Owns the bases of `pairs`, if the source `has_separate_bases`.
  ByteBuffer bases;
  /// Memory that it holds beyond the bases of `pairs`, where that may be much larger.
  std::int64_t extra_bytes = 0;
};

/// A pair's PAF line, or else its number in the whole input. `chunk` may be null.
std::string format_pair_location(const InputChunk* chunk, std::int64_t first_pair_index,
                                 std::int64_t pair_index);

/// Fills `table` with a read and a full-length mapping for each pair. Pairs without labels are
/// named by their number, whose text is stored in `names`.
void convert_pairs_to_mappings(const InputChunk& chunk, std::int64_t first_pair_index,
                               MappingTable& table, ByteBuffer& names);

}  // namespace wavetile::io
