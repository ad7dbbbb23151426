#include "support/cigar_check.hpp"

#include <cstddef>
#include <optional>
#include <string_view>

#include "support/oracle.hpp"

namespace wavetile::test {
namespace {

bool are_spans_allowed(const Pair& pair, const FreeEnds& ends, const Alignment& alignment) {
  const auto within = [](std::int64_t skipped, std::int64_t limit) {
    return skipped >= 0 && skipped <= limit;
  };
  const std::int64_t query_left = std::ssize(pair.query) - alignment.query_end;
  const std::int64_t target_left = std::ssize(pair.target) - alignment.target_end;
  return within(alignment.query_begin, ends.query_begin) &&
         within(alignment.target_begin, ends.target_begin) && within(query_left, ends.query_end) &&
         within(target_left, ends.target_end) &&
         (alignment.query_begin == 0 || alignment.target_begin == 0) &&
         (query_left == 0 || target_left == 0);
}

}  // namespace

std::string format_cigar(std::span<const std::uint32_t> ops) {
  constexpr std::string_view kLetters = "MIDNSHP=X???????";
  std::string text;
  for (const std::uint32_t op : ops) {
    text += std::to_string(op_length(op)) + kLetters[static_cast<std::size_t>(op_kind(op))];
  }
  return text;
}

std::string validate_cigar(const Pair& pair, const Scoring& scoring, const FreeEnds& free_ends,
                           const Alignment& alignment, std::span<const std::uint32_t> ops) {
  if (!are_spans_allowed(pair, free_ends, alignment)) {
    return "the free ends do not allow the spans";
  }
  auto i = static_cast<std::size_t>(alignment.query_begin);
  auto j = static_cast<std::size_t>(alignment.target_begin);
  std::int64_t score = 0;
  std::optional<Op> previous;
  for (const std::uint32_t op : ops) {
    const Op kind = op_kind(op);
    const std::uint32_t length = op_length(op);
    if (length == 0 || kind == previous) {
      return "an operation is empty or not merged";
    }
    previous = kind;
    if (kind == Op::insertion || kind == Op::deletion) {
      (kind == Op::insertion ? i : j) += length;
      score -= get_gap_cost(scoring, length);
      continue;
    }
    if (i + length > pair.query.size() || j + length > pair.target.size()) {
      return "the operations run past a sequence";
    }
    for (const std::size_t end = i + length; i < end; ++i, ++j) {
      const char query = normalize_letter(pair.query[i]);
      const char target = normalize_letter(pair.target[j]);
      if (kind != (query == target ? Op::match : Op::mismatch)) {
        return "the operation is wrong at query position " + std::to_string(i);
      }
      score += score_column(scoring, query, target);
    }
  }
  if (i != static_cast<std::size_t>(alignment.query_end) ||
      j != static_cast<std::size_t>(alignment.target_end)) {
    return "the operations do not cover the spans";
  }
  return score == alignment.score ? "" : "the operations score " + std::to_string(score);
}

}  // namespace wavetile::test
