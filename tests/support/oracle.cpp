#include "support/oracle.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <cctype>
#include <cstddef>
#include <limits>
#include <string>
#include <thread>
#include <tuple>
#include <utility>

namespace wavetile::test {
namespace {

using Index = std::int64_t;
constexpr Index kImpossible = std::numeric_limits<Index>::min() / 4;

// The first step of the best alignment of two suffixes, in order of preference. The four gap steps
// also index a cell's gap scores.
enum Step : std::uint8_t { kTarget1, kTarget2, kQuery1, kQuery2, kDiagonal, kStop };
constexpr unsigned kGapKinds = 4;
// A cell's choice is its Step, then a bit for each gap kind that is set if the gap is extended.
constexpr unsigned kStepMask = 7;
constexpr unsigned get_extension_bit(unsigned gap) { return 8U << gap; }

struct Position {
  Index i;
  Index j;
};

struct Cell {
  Index best = kImpossible;
  std::array<Index, kGapKinds> gap = {kImpossible, kImpossible, kImpossible, kImpossible};
};

std::string normalize_letters(std::string_view letters) {
  std::string result(letters);
  std::ranges::transform(result, result.begin(), normalize_letter);
  return result;
}

bool is_gap(Op column) { return column == Op::insertion || column == Op::deletion; }

void append(std::vector<std::uint32_t>& ops, Op kind) {
  if (ops.empty() || op_kind(ops.back()) != kind) {
    ops.push_back(static_cast<std::uint32_t>(kind));
  }
  ops.back() += 1U << 4U;
}

// The best score of every pair of suffixes (i, j) whose diagonal j - i lies within `margin` of the
// diagonals where an alignment may start or finish.
class SuffixTable {
 public:
  SuffixTable(const Pair& pair, const Scoring& scoring, const FreeEnds& ends, Index margin)
      : query_(normalize_letters(pair.query)),
        target_(normalize_letters(pair.target)),
        scoring_(scoring),
        ends_(ends),
        n_(std::ssize(query_)),
        m_(std::ssize(target_)),
        margin_(margin),
        low_(std::min(-std::min(ends.query_begin, n_), m_ - n_ - std::min(ends.target_end, m_)) -
             margin),
        high_(std::max(std::min(ends.target_begin, m_), m_ - n_ + std::min(ends.query_end, n_)) +
              margin),
        stride_(std::min(high_ - low_, m_) + 1),
        choices_(static_cast<std::size_t>((n_ + 1) * stride_)) {
    fill();
  }

  // A path that leaves the band pays for two gaps longer than the margin.
  [[nodiscard]] bool contains_every_optimum() const {
    return (low_ <= -n_ && high_ >= m_) ||
           score_ > (scoring_.match * std::min(n_, m_)) - (2 * get_gap_cost(scoring_, margin_ + 1));
  }

  [[nodiscard]] Optimum trace_optimum() const {
    std::vector<Op> columns;
    Position start{start_i_, start_j_};
    auto [i, j] = start;
    for (unsigned step = get_choice(i, j) & kStepMask; step != kStop;
         step = get_choice(i, j) & kStepMask) {
      if (step == kDiagonal) {
        columns.push_back(is_match(i++, j++) ? Op::match : Op::mismatch);
        continue;
      }
      for (bool extends = true; extends; ++(step < kQuery1 ? j : i)) {
        extends = (get_choice(i, j) & get_extension_bit(step)) != 0;
        columns.push_back(step < kQuery1 ? Op::deletion : Op::insertion);
      }
    }
    Position finish{i, j};
    std::ranges::reverse(columns);
    replace_last_gap(columns, start, -1);
    std::ranges::reverse(columns);
    replace_last_gap(columns, finish, 1);

    Optimum result;
    for (const Op column : columns) {
      append(result.ops, column);
    }
    result.alignment = {.score = score_,
                        .first_op = 0,
                        .op_count = static_cast<std::int32_t>(result.ops.size()),
                        .query_begin = static_cast<std::int32_t>(start.i),
                        .query_end = static_cast<std::int32_t>(finish.i),
                        .target_begin = static_cast<std::int32_t>(start.j),
                        .target_end = static_cast<std::int32_t>(finish.j),
                        .status = Status::aligned};
    return result;
  }

 private:
  [[nodiscard]] Index get_first_column(Index i) const { return std::max<Index>(0, i + low_); }
  [[nodiscard]] std::size_t get_slot(Index i, Index j) const {
    return static_cast<std::size_t>((i * stride_) + j - get_first_column(i));
  }
  [[nodiscard]] unsigned get_choice(Index i, Index j) const { return choices_[get_slot(i, j)]; }
  [[nodiscard]] bool is_match(Index i, Index j) const {
    return query_[static_cast<std::size_t>(i)] == target_[static_cast<std::size_t>(j)];
  }
  [[nodiscard]] Index score_cell(Index i, Index j) const {
    return score_column(scoring_, query_[static_cast<std::size_t>(i)],
                        target_[static_cast<std::size_t>(j)]);
  }
  [[nodiscard]] bool may_start(Index i, Index j) const {
    return (j == 0 && i <= ends_.query_begin) || (i == 0 && j <= ends_.target_begin);
  }
  [[nodiscard]] bool may_finish(Index i, Index j) const {
    return (j == m_ && n_ - i <= ends_.query_end) || (i == n_ && m_ - j <= ends_.target_end);
  }

  // The score of `columns`, which lead to `end` in `direction`.
  [[nodiscard]] Index score_columns(const std::vector<Op>& columns, Position end,
                                    Index direction) const {
    std::vector<std::uint32_t> ops;
    Index score = 0;
    for (auto column = columns.rbegin(); column != columns.rend(); ++column) {
      append(ops, *column);
      end.i -= *column == Op::deletion ? 0 : direction;
      end.j -= *column == Op::insertion ? 0 : direction;
      if (!is_gap(*column)) {
        score += direction > 0 ? score_cell(end.i, end.j) : score_cell(end.i - 1, end.j - 1);
      }
    }
    for (const std::uint32_t op : ops) {
      score -= is_gap(op_kind(op)) ? get_gap_cost(scoring_, op_length(op)) : 0;
    }
    return score;
  }

  // `columns` lead to `end`, forward if `direction` is 1 and backward if it is -1. Replaces them
  // from their last gap on by a diagonal to the matrix's edge, if that is allowed and optimal.
  void replace_last_gap(std::vector<Op>& columns, Position& end, Index direction) const {
    std::vector<Op> candidate = columns;
    auto [i, j] = end;

    const auto gap = std::ranges::find_if(columns.rbegin(), columns.rend(), is_gap);
    if (gap == columns.rend()) {
      return;
    }
    const auto kept = std::find_if(gap, columns.rend(), [&](Op column) { return column != *gap; });
    for (auto column = columns.rbegin(); column != kept; ++column) {
      i -= *column == Op::deletion ? 0 : direction;
      j -= *column == Op::insertion ? 0 : direction;
      candidate.pop_back();
    }
    const bool is_forward = direction > 0;
    for (; is_forward ? i < n_ && j < m_ : i > 0 && j > 0; i += direction, j += direction) {
      candidate.push_back((is_forward ? is_match(i, j) : is_match(i - 1, j - 1)) ? Op::match
                                                                                 : Op::mismatch);
    }
    if ((is_forward ? may_finish(i, j) : may_start(i, j)) &&
        score_columns(candidate, {i, j}, direction) == score_) {
      columns = candidate;
      end = {i, j};
    }
  }

  void fill() {
    const std::array<Index, 2> open = {
        scoring_.gap_open, scoring_.gap_extend2 > 0 ? scoring_.gap_open2 : -kImpossible};
    const std::array<Index, 2> extend = {scoring_.gap_extend, scoring_.gap_extend2};
    // Column j of row i + 1, until row i replaces it.
    std::vector<Cell> row(static_cast<std::size_t>(m_ + 1));
    for (Index i = n_; i >= 0; --i) {
      const Index last = std::min(m_, i + high_);
      Cell right;
      Index diagonal = last < m_ ? row[static_cast<std::size_t>(last + 1)].best : kImpossible;
      for (Index j = last; j >= get_first_column(i); --j) {
        Cell& below = row[static_cast<std::size_t>(j)];
        Cell cell;
        unsigned step = kStop;
        unsigned extends = 0;
        const auto consider = [&](Index score, unsigned candidate) {
          step = score > cell.best ? candidate : step;
          cell.best = std::max(score, cell.best);
        };
        if (may_finish(i, j)) {
          consider(0, kStop);
        }
#pragma GCC unroll 4
        for (unsigned gap = 0; gap < kGapKinds; ++gap) {
          const Cell& next = gap < kQuery1 ? right : below;
          const Index closed = next.best - open[gap % 2];
          extends |= next.gap[gap] >= closed ? get_extension_bit(gap) : 0;
          cell.gap[gap] = std::max(next.gap[gap], closed) - extend[gap % 2];
          consider(cell.gap[gap], gap);
        }
        if (i < n_ && j < m_) {
          consider(diagonal + score_cell(i, j), kDiagonal);
        }
        choices_[get_slot(i, j)] = static_cast<std::uint8_t>(step | extends);
        // The best score, then the fewest skipped bases, then target bases before query bases.
        if (may_start(i, j) &&
            std::tuple(-cell.best, i + j, i) < std::tuple(-score_, start_i_ + start_j_, start_i_)) {
          score_ = cell.best;
          start_i_ = i;
          start_j_ = j;
        }
        diagonal = below.best;
        below = right = cell;
      }
    }
  }

  std::string query_;
  std::string target_;
  Scoring scoring_;
  FreeEnds ends_;
  Index n_;
  Index m_;
  Index margin_;
  Index low_;
  Index high_;
  Index stride_;
  std::vector<std::uint8_t> choices_;
  Index score_ = kImpossible;
  Index start_i_ = 0;
  Index start_j_ = 0;
};

}  // namespace

char normalize_letter(char letter) {
  const char upper = static_cast<char>(std::toupper(static_cast<unsigned char>(letter)));
  return upper == 'U' ? 'T' : upper;
}

int score_column(const Scoring& scoring, char query, char target) {
  const auto is_base = [](char letter) {
    return letter == 'A' || letter == 'C' || letter == 'G' || letter == 'T';
  };
  if (scoring.ambiguous_score && !(is_base(query) && is_base(target))) {
    return *scoring.ambiguous_score;
  }
  return query == target ? scoring.match : -scoring.mismatch;
}

std::int64_t get_gap_cost(const Scoring& scoring, std::int64_t length) {
  const std::int64_t first = scoring.gap_open + (length * scoring.gap_extend);
  return scoring.gap_extend2 > 0
             ? std::min(first, scoring.gap_open2 + (length * scoring.gap_extend2))
             : first;
}

Optimum run_oracle(const Pair& pair, const Scoring& scoring, const FreeEnds& free_ends) {
  for (Index margin = 16;; margin *= 3) {
    const SuffixTable table(pair, scoring, free_ends, margin);
    if (table.contains_every_optimum()) {
      return table.trace_optimum();
    }
  }
}

std::vector<Optimum> run_oracle(std::span<const Pair> pairs, const Scoring& scoring,
                                const FreeEnds& free_ends) {
  std::vector<Optimum> optima(pairs.size());
  std::atomic<std::size_t> next = 0;
  std::vector<std::jthread> threads(std::clamp(std::thread::hardware_concurrency(), 1U, 16U));
  for (std::jthread& thread : threads) {
    thread = std::jthread([&] {
      for (std::size_t i = next++; i < pairs.size(); i = next++) {
        optima[i] = run_oracle(pairs[i], scoring, free_ends);
      }
    });
  }
  threads.clear();
  return optima;
}

}  // namespace wavetile::test
