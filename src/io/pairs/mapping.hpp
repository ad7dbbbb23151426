#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "io/file/errors.hpp"
#include "io/sequence/span.hpp"
#include "wavetile/aligner.hpp"

struct bam1_t;

namespace wavetile::io {

/// The most bases beyond one end of a span into which its alignment may be extended.
struct FlankLimits {
  /// A deletion costs at least 1 a base, so it is no longer than `zdrop`, or than the 2 a base that
  /// the query earns. A quarter of `query_length` allows for further deletions, and the margin
  /// for a span whose two ends are not on one diagonal.
  [[nodiscard]] std::int64_t get_target_length(std::int64_t query_length) const {
    constexpr std::int64_t kMargin = 16;
    return max_query_length == 0
               ? 0
               : kMargin + query_length + std::min(2 * query_length, zdrop + (query_length / 4));
  }

  std::int64_t max_query_length = 0;
  std::int64_t zdrop = 0;
};

/// A span of a read paired with a span of a target: a PAF line, a BAM record, or a pair.
struct Mapping {
  static constexpr std::uint8_t kUnknownQuality = 255;

  /// `file:line`, `file: record N` or `pair N`.
  [[nodiscard]] std::string format_location() const {
    return std::string(location_prefix) + std::to_string(number);
  }
  [[nodiscard]] ReadError make_error(const std::string& cause) const {
    return ReadError{format_location() + ": " + cause};
  }

  /// Where `query` and `target` are in `context`.
  [[nodiscard]] Span get_query_in_context() const {
    const std::int64_t begin =
        is_reverse ? query_context.end - query.end : query.begin - query_context.begin;
    return {begin, begin + query.size()};
  }
  [[nodiscard]] Span get_target_in_context() const {
    return {target.begin - target_context.begin, target.end - target_context.begin};
  }
  [[nodiscard]] Pair get_pair() const {
    return {get_query_in_context().get_substring(context.query),
            get_target_in_context().get_substring(context.target)};
  }

  std::string_view query_name;
  std::string_view target_name;
  std::int64_t query_length = 0;
  std::int64_t target_length = 0;
  Span query;  ///< On the read's own strand.
  Span target;
  bool is_mapped = true;
  bool is_reverse = false;
  bool is_secondary = false;
  std::uint8_t quality = kUnknownQuality;

  std::string_view location_prefix = "pair ";
  std::int64_t number = 0;   ///< Of the line, the record or the pair, from 1.
  std::string_view columns;  ///< A PAF line's 12 mandatory columns.
  std::string_view tags;     ///< The rest of the line.

  // The rest is set only if `is_mapped`.
  std::size_t pair_index = 0;  ///< In its chunk.
  /// `query` and `target` with the flanks into which their alignment may be extended.
  Span query_context;
  Span target_context;
  /// The bases of those two spans. The query is reverse-complemented if `is_reverse`.
  Pair context;
};

/// Consecutive mappings of one query. A PAF source sets the views only for SAM output.
struct Read {
  Span mapping_range;
  std::string_view bases;
  std::string_view reverse_complement;  ///< Empty unless a mapping is on the reverse strand.
  std::string_view qualities;           ///< Empty for FASTA.
  std::string_view comment;
  const bam1_t* record = nullptr;  ///< Only for a record that is being realigned.
};

struct MappingTable {
  [[nodiscard]] std::span<const Mapping> get_mappings(const Read& read) const {
    return std::span(mappings).subspan(static_cast<std::size_t>(read.mapping_range.begin),
                                       static_cast<std::size_t>(read.mapping_range.size()));
  }
  void clear() {
    mappings.clear();
    reads.clear();
  }

  std::vector<Mapping> mappings;
  std::vector<Read> reads;
};

}  // namespace wavetile::io
