#include "io/pairs/input_chunk.hpp"

#include <algorithm>
#include <charconv>
#include <cstddef>
#include <utility>

namespace wavetile::io {

const Mapping& InputChunk::find_mapping(std::int64_t pair_index) const {
  return *std::ranges::find_if(table.mappings, [&](const Mapping& mapping) {
    return mapping.is_mapped && std::cmp_equal(mapping.pair_index, pair_index);
  });
}

std::string format_pair_location(const InputChunk* chunk, std::int64_t first_pair_index,
                                 std::int64_t pair_index) {
  if (chunk != nullptr && !chunk->table.mappings.empty()) {
    return chunk->find_mapping(pair_index).format_location();
  }
  return "pair " + std::to_string(first_pair_index + pair_index + 1);
}

void convert_pairs_to_mappings(const InputChunk& chunk, std::int64_t first_pair_index,
                               MappingTable& table, ByteBuffer& names) {
  constexpr std::size_t kMaxDigits = 20;
  table.clear();
  names.clear();
  char* digits = names.reserve_tail(chunk.labels.empty() ? kMaxDigits * chunk.pairs.size() : 0);
  for (std::size_t i = 0; i < chunk.pairs.size(); ++i) {
    const Pair& pair = chunk.pairs[i];
    const auto index = static_cast<std::int64_t>(i);
    Mapping& mapping = table.mappings.emplace_back();
    mapping.number = first_pair_index + index + 1;
    Labels labels;
    if (chunk.labels.empty()) {
      char* const end = std::to_chars(digits, digits + kMaxDigits, mapping.number).ptr;
      labels.query_name = labels.target_name = {std::exchange(digits, end), end};
    } else {
      labels = chunk.labels[i];
    }
    mapping.query_name = labels.query_name;
    mapping.target_name = labels.target_name;
    mapping.query_length = std::ssize(pair.query);
    mapping.target_length = std::ssize(pair.target);
    mapping.query = mapping.query_context = {0, mapping.query_length};
    mapping.target = mapping.target_context = {0, mapping.target_length};
    mapping.pair_index = i;
    mapping.context = pair;
    table.reads.push_back({.mapping_range = {index, index + 1},
                           .bases = pair.query,
                           .reverse_complement = {},
                           .qualities = labels.query_qualities,
                           .comment = labels.query_comment});
  }
  names.set_end(digits);
}

}  // namespace wavetile::io
