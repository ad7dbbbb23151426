#include "mapping/cigar_scan.hpp"

#include <algorithm>
#include <cstdlib>

#include "io/sequence/bases.hpp"
#include "io/sequence/span.hpp"
#include "mapping/cigar_edit.hpp"
#include "mapping/inversion_filter.hpp"
#include "wavetile/results.hpp"

namespace wavetile::mapping {
namespace {

// 40 matches. Unrelated sequences of 10 kbp have local alignments that score about 30.
constexpr std::int64_t kMinBlockScore = 80;
constexpr std::int64_t kInversionZdropDivisor = 4;

constexpr std::int64_t score_op(std::uint32_t op, const Scoring& scoring) {
  const std::int64_t length = op_length(op);
  const std::int64_t first_cost = scoring.gap_open + (length * scoring.gap_extend);
  const std::int64_t second_cost = scoring.gap_open2 + (length * scoring.gap_extend2);
  const std::int64_t gap_cost =
      scoring.gap_extend2 > 0 ? std::min(first_cost, second_cost) : first_cost;
  const std::int64_t column_score = op_kind(op) == Op::match ? scoring.match : -scoring.mismatch;
  return is_gap(op) ? -gap_cost : length * column_score;
}

class CigarScorer {
 public:
  CigarScorer(const Pair& bases, const Scoring& scoring)
      : bases_(bases),
        scoring_(scoring),
        has_ambiguous_bases_(scoring.ambiguous_score && !(io::is_unambiguous(bases.query) &&
                                                          io::is_unambiguous(bases.target))) {}

  [[nodiscard]] const CigarPosition& get_position() const { return position_; }

  // Returns the score of `op`.
  std::int64_t advance(std::uint32_t op) {
    std::int64_t score = score_op(op, scoring_);
    if (has_ambiguous_bases_ && !is_gap(op)) {
      const std::int64_t column_score = score_op(make_op(op_kind(op), 1), scoring_);
      score += count_ambiguous_columns(op) * (scoring_.ambiguous_score.value_or(0) - column_score);
    }
    ++position_.op_index;
    position_.query += get_query_length(op);
    position_.target += get_target_length(op);
    position_.score += score;
    return score;
  }

 private:
  [[nodiscard]] std::int64_t count_ambiguous_columns(std::uint32_t op) const {
    const auto query =
        bases_.query.substr(static_cast<std::size_t>(position_.query), op_length(op));
    const auto target =
        bases_.target.substr(static_cast<std::size_t>(position_.target), op_length(op));
    std::int64_t count = 0;
    if (!io::is_unambiguous(query) || !io::is_unambiguous(target)) {
      for (std::size_t i = 0; i < query.size(); ++i) {
        count += is_unambiguous_base(query[i]) && is_unambiguous_base(target[i]) ? 0 : 1;
      }
    }
    return count;
  }

  Pair bases_;
  Scoring scoring_;
  bool has_ambiguous_bases_;
  CigarPosition position_;
};

bool is_collapse(const CigarPosition& from, const CigarPosition& to, std::int64_t zdrop) {
  const std::int64_t diagonal_change = (to.target - to.query) - (from.target - from.query);
  return from.score - to.score - std::abs(diagonal_change) > zdrop;
}

// The optimal alignment through an inversion loses about 1 a base, so `zdrop` misses a short one.
std::int64_t get_inversion_zdrop(std::int64_t zdrop) { return zdrop / kInversionZdropDivisor; }

Pair select_bases(const Pair& bases, const CigarRange& range) {
  return {io::Span{range.begin.query, range.end.query}.get_substring(bases.query),
          io::Span{range.begin.target, range.end.target}.get_substring(bases.target)};
}

// Sets `blocks` to the ranges that score at least `min_score`, without a collapse or a long gap.
void find_blocks(std::span<const std::uint32_t> ops, const Pair& bases, std::int64_t min_score,
                 std::int64_t zdrop, std::vector<CigarRange>& blocks) {
  blocks.clear();
  CigarScorer scorer(bases, kScanScoring);
  const CigarPosition& current = scorer.get_position();
  CigarRange block;  // From the last restart to the maximum since.
  const auto close_block = [&] {
    if (block.end.score - block.begin.score >= min_score) {
      blocks.push_back(block);
    }
    block = {current, current};
  };
  for (const std::uint32_t op : ops) {
    if (scorer.advance(op) > 0 && current.score >= block.end.score) {
      block.end = current;
    } else if (current.score < block.begin.score || block.end.score == block.begin.score ||
               block.end.score - current.score > zdrop ||
               is_collapse(block.end, current, get_inversion_zdrop(zdrop))) {
      close_block();
    }
  }
  close_block();
}

std::int64_t count_intact_kmers(std::span<const std::uint32_t> ops) {
  std::int64_t count = 0;
  for (const std::uint32_t op : ops) {
    count +=
        op_kind(op) == Op::match ? std::max<std::int64_t>(op_length(op) - kKmerLength + 1, 0) : 0;
  }
  return count;
}

// Inside an inversion, a repeat aligns forwards with its inverted copy, as two Alus do. This
// removes the inner blocks that have over twice as many k-mers on the other strand of the nearby
// target.
void remove_inverted_repeats(std::span<const std::uint32_t> ops, const Pair& bases,
                             std::vector<CigarRange>& blocks) {
  const auto get_hit_limit = [&](const CigarRange& block) {
    return 2 * count_intact_kmers(block.select_ops(ops));
  };
  const auto can_exceed_limit = [&](const CigarRange& block) {
    return block.end.query - block.begin.query > get_hit_limit(block);
  };
  for (auto first = blocks.begin() + 1; first < blocks.end() - 1;) {
    auto last = std::find_if_not(first, blocks.end() - 1, can_exceed_limit);
    if (last != first) {
      const KmerSet kmers(select_bases(bases, {first[-1].end, last->begin}).target);
      const auto is_inverted = [&](const CigarRange& block) {
        return kmers.count_reverse_hits(select_bases(bases, block).query) > get_hit_limit(block);
      };
      last = blocks.erase(std::remove_if(first, last, is_inverted), last);
    }
    first = last + 1;
  }
}

}  // namespace

std::int64_t score_cigar(std::span<const std::uint32_t> ops, const Pair& bases,
                         const Scoring& scoring) {
  CigarScorer scorer(bases, scoring);
  for (const std::uint32_t op : ops) {
    scorer.advance(op);
  }
  return scorer.get_position().score;
}

// Comparing only blocks ignores chance matches, such as those between an insertion and a deletion
// that skip an inversion.
void split_cigar(std::span<const std::uint32_t> ops, const Pair& bases, std::int64_t min_length,
                 std::int64_t zdrop, std::vector<CigarRange>& ranges) {
  find_blocks(ops, bases, std::clamp<std::int64_t>(min_length / 2, 1, kMinBlockScore), zdrop,
              ranges);
  const auto has_small_collapse = [&](const CigarRange& first, const CigarRange& second) {
    return is_collapse(first.end, second.begin, get_inversion_zdrop(zdrop));
  };
  if (std::ranges::adjacent_find(ranges, has_small_collapse) != ranges.end()) {
    remove_inverted_repeats(ops, bases, ranges);
  }
  const auto are_separate = [&](const CigarRange& first, const CigarRange& second) {
    return is_collapse(first.end, second.begin, zdrop) ||
           (has_small_collapse(first, second) &&
            is_inversion_candidate(select_bases(bases, {first.end, second.begin})));
  };
  std::size_t count = 0;
  for (const CigarRange& block : ranges) {
    if (count == 0 || are_separate(ranges[count - 1], block)) {
      ranges[count++] = block;
    } else {
      ranges[count - 1].end = block.end;
    }
  }
  ranges.resize(count);
}

}  // namespace wavetile::mapping
