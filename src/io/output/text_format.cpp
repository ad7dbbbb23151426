#include "io/output/text_format.hpp"

#include <algorithm>
#include <charconv>

#include "wavetile/cigar.hpp"

namespace wavetile::io {

void TextFormat::append_records(const AlignedChunk& chunk, ByteBuffer& out) const {
  if (!has_mappings_) {
    append_pairs(chunk, 0, chunk.results->size(), out);
    return;
  }
  for (const Mapping& mapping : chunk.input->table.mappings) {
    if (mapping.is_mapped) {
      append_pairs(chunk, mapping.pair_index, mapping.pair_index + 1, out);
    } else {
      out.append(echoes_sequences_ ? "*\t*\t\t\n" : "*\t*\n");
    }
  }
}

void TextFormat::append_pairs(const AlignedChunk& chunk, std::size_t begin, std::size_t end,
                              ByteBuffer& out) const {
  constexpr std::size_t kScoreBytes = 20;
  constexpr std::size_t kSeparatorBytes = 4;
  const Results& results = *chunk.results;
  const bool needs_pair = skips_ends_ || echoes_sequences_;
  for (std::size_t i = begin; i < end; ++i) {
    const Alignment& alignment = results[i];
    const Pair pair = needs_pair ? chunk.input->pairs[i] : Pair{};
    const bool is_aligned = alignment.status == Status::aligned;
    const auto ops = is_aligned ? results.ops(i) : std::span<const std::uint32_t>{};
    char* cursor =
        out.reserve_tail(kScoreBytes + max_cigar_size(ops.size()) + kSeparatorBytes +
                         (echoes_sequences_ ? pair.query.size() + pair.target.size() : 0));
    if (is_aligned) {
      cursor = std::to_chars(cursor, cursor + kScoreBytes, alignment.score).ptr;
      *cursor++ = '\t';
      cursor = write_text_cigar(cursor, alignment, ops,
                                skips_ends_ ? std::ssize(pair.query) : alignment.query_end,
                                skips_ends_ ? std::ssize(pair.target) : alignment.target_end);
    } else {
      cursor = std::ranges::copy(std::string_view("*\t*"), cursor).out;
    }
    if (echoes_sequences_) {
      for (const std::string_view sequence : {pair.query, pair.target}) {
        *cursor++ = '\t';
        cursor = std::ranges::copy(sequence, cursor).out;
      }
    }
    *cursor++ = '\n';
    out.set_end(cursor);
  }
}

}  // namespace wavetile::io
