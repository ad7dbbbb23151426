#include "model/end_gaps.hpp"

#include <algorithm>
#include <vector>

#include "wavetile/results.hpp"

namespace wavetile {
namespace {

using Cigar = std::vector<std::uint32_t>;

/// Numbers of bases, counted from one end of a pair.
struct BaseCounts {
  int query;
  int target;

  void add(std::uint32_t op) {
    query += op_kind(op) == Op::deletion ? 0 : static_cast<int>(op_length(op));
    target += op_kind(op) == Op::insertion ? 0 : static_cast<int>(op_length(op));
  }
};

bool is_gap(std::uint32_t op) {
  return op_kind(op) == Op::insertion || op_kind(op) == Op::deletion;
}

struct Column {
  Op kind;
  int penalty;
};

/// Reads the columns of one packed pair.
class ColumnReader {
 public:
  ColumnReader(const Model& model, const Penalties& penalties, const Slice& slice,
               const PackedPair& pair)
      : query_(slice.words.data() + pair.first_word),
        query_word_count_(get_packed_word_count(pair.query_length)),
        plane_word_count_(query_word_count_ + get_packed_word_count(pair.target_length)),
        plane_count_(pair.planes),
        mismatch_(penalties.mismatch),
        has_ambiguous_columns_(model.has_ambiguous_columns(pair)),
        ambiguous_penalty_(penalties.match_bonus -
                           (model.scoring.ambiguous_score.value_or(0) / model.penalty_gcd)) {}

  [[nodiscard]] bool has_ambiguous_columns() const { return has_ambiguous_columns_; }

  /// `i` and `j` index the packed sequences, which are reversed.
  [[nodiscard]] Column read(int i, int j) const {
    constexpr unsigned kCodeOfT = 3;
    const unsigned query = read_code(query_, i);
    const unsigned target = read_code(query_ + query_word_count_, j);
    const bool is_ambiguous = has_ambiguous_columns_ && std::max(query, target) > kCodeOfT;
    const int penalty = query == target ? 0 : mismatch_;
    return {query == target ? Op::match : Op::mismatch,
            is_ambiguous ? ambiguous_penalty_ : penalty};
  }

 private:
  [[nodiscard]] unsigned read_code(const std::uint32_t* words, int index) const {
    unsigned code = 0;
    for (int plane = 0; plane < plane_count_; ++plane) {
      const std::uint32_t word = words[(plane * plane_word_count_) + (index / kBasesPerWord)];
      code |= ((word >> (kBitsPerBase * (index % kBasesPerWord))) & 3U) << (kBitsPerBase * plane);
    }
    return code;
  }

  const std::uint32_t* query_;
  int query_word_count_;
  int plane_word_count_;
  int plane_count_;
  int mismatch_;
  bool has_ambiguous_columns_;
  int ambiguous_penalty_;
};

/// Applies the rule at the back of `cigar`, where `skipped` bases follow it and `max_skipped` may.
/// `read_column(i, j)` reads the bases at those distances from that end. Returns the new `skipped`.
template <class ReadColumn>
BaseCounts replace_last_gap(const Penalties& penalties, BaseCounts skipped, BaseCounts max_skipped,
                            bool has_ambiguous_columns, const ReadColumn& read_column,
                            Cigar& cigar) {
  const auto gap = std::ranges::find_if(cigar.rbegin(), cigar.rend(), is_gap);
  if (gap == cigar.rend()) {
    return skipped;
  }
  BaseCounts tail = skipped;
  std::int64_t budget = std::int64_t{penalties.match_bonus} * skipped.query;
  for (auto op = cigar.rbegin(); op != std::next(gap); ++op) {
    const auto length = static_cast<int>(op_length(*op));
    if (op == gap) {
      budget += penalties.get_gap_cost(op_kind(*op) == Op::deletion ? kI : kD, length);
    } else if (has_ambiguous_columns || op_kind(*op) == Op::mismatch) {
      for (int step = 0; step < length; ++step) {
        budget += read_column(tail.query + step, tail.target + step).penalty;
      }
    }
    tail.add(*op);
  }
  const int length = std::min(tail.query, tail.target);
  const BaseCounts new_skipped{tail.query - length, tail.target - length};
  if (new_skipped.query > max_skipped.query || new_skipped.target > max_skipped.target) {
    return skipped;
  }
  budget -= std::int64_t{penalties.match_bonus} * new_skipped.query;
  for (int step = 1; step <= length && budget >= 0; ++step) {
    budget -= read_column(tail.query - step, tail.target - step).penalty;
  }
  if (budget < 0) {
    return skipped;
  }

  cigar.erase(std::prev(gap.base()), cigar.end());
  for (int step = 1; step <= length; ++step) {
    const Op kind = read_column(tail.query - step, tail.target - step).kind;
    if (cigar.empty() || op_kind(cigar.back()) != kind) {
      cigar.push_back(static_cast<std::uint32_t>(kind));
    }
    cigar.back() += 1U << 4U;
  }
  return new_skipped;
}

void replace_pair_end_gaps(const Model& model, const Penalties& penalties, const Slice& slice,
                           const PackedPair& pair, PairResult& result, Cigar& cigar) {
  const ColumnReader columns(model, penalties, slice, pair);
  const ReversedFreeEnds& ends = model.free_ends;
  const int n = pair.query_length;
  const int m = pair.target_length;
  BaseCounts begin{std::max(+result.skipped, 0), std::max(-result.skipped, 0)};
  BaseCounts end = begin;
  for (const std::uint32_t op : cigar) {
    end.add(op);
  }

  std::ranges::reverse(cigar);
  begin = replace_last_gap(
      penalties, begin, {ends.query_finish, ends.target_finish}, columns.has_ambiguous_columns(),
      [&](int i, int j) { return columns.read(n - 1 - i, m - 1 - j); }, cigar);
  std::ranges::reverse(cigar);
  replace_last_gap(
      penalties, {n - end.query, m - end.target}, {ends.query_start, ends.target_start},
      columns.has_ambiguous_columns(), [&](int i, int j) { return columns.read(i, j); }, cigar);
  result.skipped = begin.query - begin.target;
  result.op_count = checked_cast<int>(cigar.size());
}

}  // namespace

void replace_end_gaps(const Model& model, Slice& slice) {
  if (!model.trace || !model.free_ends.has_any()) {
    return;
  }
  const Penalties penalties = model.get_penalties();
  Buffer<std::uint32_t> new_ops;
  new_ops.reserve(slice.ops.size());
  Cigar cigar;
  std::span<const std::uint32_t> remaining_ops = slice.ops.span();
  for (std::int64_t i = 0; i < slice.pairs.size(); ++i) {
    PairResult& result = slice.results[i];
    auto ops = remaining_ops.first(static_cast<std::size_t>(result.op_count));
    remaining_ops = remaining_ops.subspan(ops.size());
    if (std::ranges::any_of(ops, is_gap)) {
      cigar.assign(ops.begin(), ops.end());
      replace_pair_end_gaps(model, penalties, slice, slice.pairs[i], result, cigar);
      ops = cigar;
    }
    std::ranges::copy(ops, new_ops.grow(std::ssize(ops)));
  }
  slice.ops = std::move(new_ops);
}

}  // namespace wavetile
