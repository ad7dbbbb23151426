#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>

#include "wavetile/export.hpp"
#include "wavetile/results.hpp"

namespace wavetile {

/// The capacity that either `write_` function needs for that many operations. All of it may be
/// touched.
constexpr std::size_t max_cigar_size(std::size_t op_count) {
  constexpr std::size_t kLongestRun = 10;  // nine digits and a letter
  constexpr std::size_t kSkippedEnds = 4;
  return (op_count + kSkippedEnds) * kLongestRun;
}

/// Writes the text format's CIGAR, with no terminator, and returns its end: M (match), X, I (a base
/// only in the target) and D (a base only in the query). It spans both sequences, with skipped free
/// ends as I and D. It is empty for a filtered pair, and for one aligned without `Options::cigar`.
WAVETILE_API char* write_text_cigar(char* out, const Alignment& alignment,
                                    std::span<const std::uint32_t> ops, std::int64_t query_length,
                                    std::int64_t target_length);
WAVETILE_API std::string text_cigar(const Alignment& alignment, std::span<const std::uint32_t> ops,
                                    std::int64_t query_length, std::int64_t target_length);

/// Writes SAM's CIGAR of the aligned spans, with no clips and no terminator, and returns its end:
/// =, X, I (a base only in the query) and D (a base only in the target).
WAVETILE_API char* write_sam_cigar(char* out, std::span<const std::uint32_t> ops);
WAVETILE_API std::string sam_cigar(std::span<const std::uint32_t> ops);

}  // namespace wavetile
