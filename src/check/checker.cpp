#include "check/checker.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <optional>

#include "check/extension_end.hpp"
#include "check/plain_gotoh.hpp"
#include "check/plain_wavefront.hpp"

namespace wavetile::check {
namespace {

// An alignment skips bases of at most one sequence at each end.
bool is_valid_skip(std::int64_t query_bases, std::int64_t query_limit, std::int64_t target_bases,
                   std::int64_t target_limit) {
  return std::min(query_bases, target_bases) == 0 && query_bases <= query_limit &&
         target_bases <= target_limit;
}

// The score of the operations, or nothing if they are not an alignment of the spans.
std::optional<std::int64_t> rescore_cigar(const Letters& query, const Letters& target,
                                          const Scoring& scoring, const Alignment& alignment,
                                          std::span<const std::uint32_t> ops) {
  std::int64_t i = alignment.query_begin;
  std::int64_t j = alignment.target_begin;
  std::int64_t score = 0;
  std::optional<Op> previous;
  for (const std::uint32_t op : ops) {
    const Op kind = op_kind(op);
    const std::int64_t length = op_length(op);
    const char* query_letters = query.data() + i;
    const char* target_letters = target.data() + j;
    i += kind == Op::deletion ? 0 : length;
    j += kind == Op::insertion ? 0 : length;
    if (length == 0 || kind == previous || i > query.size() || j > target.size()) {
      return std::nullopt;
    }
    previous = kind;
    const auto all_columns = [&](auto relation) {
      return std::equal(query_letters, query_letters + length, target_letters, relation);
    };
    if (kind == Op::insertion || kind == Op::deletion) {
      const std::int64_t first = scoring.gap_open + (length * scoring.gap_extend);
      const std::int64_t second = scoring.gap_open2 + (length * scoring.gap_extend2);
      score -= scoring.gap_extend2 > 0 && second < first ? second : first;
    } else if ((kind == Op::match && all_columns(std::equal_to{})) ||
               (kind == Op::mismatch && all_columns(std::not_equal_to{}))) {
      for (std::int64_t column = 0; column < length; ++column) {
        score += score_column(scoring, query_letters[column], target_letters[column]);
      }
    } else {
      return std::nullopt;
    }
  }
  if (i != alignment.query_end || j != alignment.target_end) {
    return std::nullopt;
  }
  return score;
}

bool is_valid_cigar(const Options& options, const Letters& query, const Letters& target,
                    const Alignment& alignment, std::span<const std::uint32_t> ops) {
  const FreeEnds& ends = options.free_ends;
  return alignment.query_begin <= query.size() && alignment.target_begin <= target.size() &&
         is_valid_skip(alignment.query_begin, ends.query_begin, alignment.target_begin,
                       ends.target_begin) &&
         is_valid_skip(query.size() - alignment.query_end, ends.query_end,
                       target.size() - alignment.target_end, ends.target_end) &&
         rescore_cigar(query, target, options.scoring, alignment, ops) == alignment.score;
}

// The lowest score that the filters keep, if there is a filter.
std::optional<std::int64_t> get_min_score(const Options& options, std::int64_t query_length) {
  std::optional<std::int64_t> min_score = options.min_score;  // Nothing compares below any value.
  if (options.max_score) {
    min_score = std::max(min_score, std::optional(-*options.max_score));
  }
  if (options.min_score_per_base) {
    constexpr std::int64_t kScale = 1'000'000;
    const std::int64_t scaled = std::llround(*options.min_score_per_base * kScale) * query_length;
    min_score =
        std::max(min_score, std::optional((scaled / kScale) + (scaled % kScale > 0 ? 1 : 0)));
  }
  return min_score;
}

// The work to find the optimal score down to `min_score`, in wavefront cells.
double estimate_cells(const Options& options, double query_length, double target_length,
                      std::int64_t min_score, bool needs_gotoh) {
  constexpr double kGotohCellCost = 4;
  const Scoring& scoring = options.scoring;
  const double half_bonus = scoring.match / 2.0;
  const double penalty =
      std::max((half_bonus * (query_length + target_length)) - static_cast<double>(min_score), 0.0);
  const int min_extension = scoring.gap_extend2 > 0
                                ? std::min(scoring.gap_extend, scoring.gap_extend2)
                                : scoring.gap_extend;
  const double start_count =
      std::min(static_cast<double>(options.free_ends.query_begin), query_length) +
      std::min(static_cast<double>(options.free_ends.target_begin), target_length);
  const double mean_width = (penalty / (min_extension + half_bonus) / 2) + start_count;
  const double step_count =
      needs_gotoh ? kGotohCellCost * query_length : 2 * penalty / get_cost_gcd(scoring);
  return std::min(step_count * mean_width, kGotohCellCost * query_length * target_length);
}

// An extension is the optimal global alignment of the prefixes that end at its end cell.
Verdict verify_extension(const Options& options, const Extension& extension, const Pair& pair,
                         const Alignment& alignment, std::span<const std::uint32_t> ops,
                         double max_cells) {
  const auto [query_end, target_end] =
      find_extension_end(Letters(pair.query), Letters(pair.target), options.scoring, extension);
  if (alignment.status == Status::aligned &&
      (alignment.query_end != query_end || alignment.target_end != target_end)) {
    return Verdict::incorrect;
  }
  Options global;
  global.scoring = options.scoring;
  global.cigar = options.cigar;
  global.min_score = get_min_score(options, std::ssize(pair.query));
  const Pair prefixes{pair.query.substr(0, static_cast<std::size_t>(query_end)),
                      pair.target.substr(0, static_cast<std::size_t>(target_end))};
  return verify(global, prefixes, alignment, ops, max_cells);
}

}  // namespace

Verdict verify(const Options& options, const Pair& pair, const Alignment& alignment,
               std::span<const std::uint32_t> ops, double max_cells) {
  if (options.extension) {
    return verify_extension(options, *options.extension, pair, alignment, ops, max_cells);
  }
  const Letters query(pair.query);
  const Letters target(pair.target);
  const bool needs_gotoh =
      options.scoring.ambiguous_score && (query.has_ambiguous() || target.has_ambiguous());
  const auto compute_score = [&](std::int64_t min_score) {
    return (needs_gotoh ? compute_gotoh_score : compute_wavefront_score)(
        query, target, options.scoring, options.free_ends, min_score);
  };
  const auto is_too_expensive = [&](std::int64_t min_score) {
    return estimate_cells(options, static_cast<double>(query.size()),
                          static_cast<double>(target.size()), min_score, needs_gotoh) > max_cells;
  };
  const std::optional<std::int64_t> min_score = get_min_score(options, query.size());
  const Verdict below_optimum = options.band ? Verdict::suboptimal : Verdict::incorrect;
  if (alignment.status == Status::filtered) {
    if (!min_score) {
      return Verdict::incorrect;
    }
    if (is_too_expensive(*min_score)) {
      return Verdict::unproven;
    }
    return compute_score(*min_score) ? below_optimum : Verdict::correct;
  }
  if (alignment.score < min_score ||
      (options.cigar && !is_valid_cigar(options, query, target, alignment, ops))) {
    return Verdict::incorrect;
  }
  if (is_too_expensive(alignment.score)) {
    return Verdict::unproven;
  }
  const std::optional<std::int64_t> best = compute_score(alignment.score);
  if (!best) {
    return Verdict::incorrect;
  }
  return *best == alignment.score ? Verdict::correct : below_optimum;
}

}  // namespace wavetile::check
