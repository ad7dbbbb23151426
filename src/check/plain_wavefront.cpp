#include "check/plain_wavefront.hpp"

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstring>
#include <limits>
#include <numeric>
#include <vector>

namespace wavetile::check {
namespace {

// A position in the target. Diagonal k holds the cells with target position - query position = k.
using Offset = std::int32_t;
constexpr Offset kUnreached = std::numeric_limits<Offset>::min() / 2;
static_assert(kUnreached + (2 * kMaxSequenceLength) < 0,
              "gap steps must not make it a valid offset");
static_assert(std::endian::native == std::endian::little, "extend() counts trailing zeros");

// Both ends are included.
struct Diagonals {
  std::int64_t low = std::numeric_limits<Offset>::max();
  std::int64_t high = std::numeric_limits<Offset>::min();

  [[nodiscard]] bool empty() const { return low > high; }
  void include(Diagonals other, std::int64_t margin = 0) {
    if (!other.empty()) {
      low = std::min(low, other.low - margin);
      high = std::max(high, other.high + margin);
    }
  }
};

// The furthest offset on each diagonal, at one cost.
struct Wavefront {
  Diagonals range;
  std::vector<Offset> offsets;

  Offset& operator[](std::int64_t k) { return offsets[static_cast<std::size_t>(k - range.low)]; }
  void reset(Diagonals diagonals) {
    range = diagonals;
    offsets.assign(range.empty() ? 0 : static_cast<std::size_t>(range.high - range.low + 1),
                   kUnreached);
  }
};

// The wavefronts of the last `depth` costs and the current one. Those of negative costs are empty.
class WavefrontRing {
 public:
  explicit WavefrontRing(std::int64_t depth) : wavefronts_(static_cast<std::size_t>(depth + 1)) {}
  Wavefront& at(std::int64_t cost) {
    return wavefronts_[static_cast<std::size_t>((cost + std::ssize(wavefronts_)) %
                                                std::ssize(wavefronts_))];
  }

 private:
  std::vector<Wavefront> wavefronts_;
};

struct GapPiece {
  std::int64_t first;  // The cost of its first base.
  std::int64_t next;
  WavefrontRing deletions = WavefrontRing(next);
  WavefrontRing insertions = WavefrontRing(next);
};

// Minimises cost = (match * (n + m) - 2 * score) / gcd, under which a match is free and a skipped
// base costs the bonus that it forgoes.
class WavefrontSearch {
 public:
  WavefrontSearch(const Letters& query, const Letters& target, const Scoring& scoring,
                  const FreeEnds& ends)
      : query_(query.data()),
        target_(target.data()),
        n_(query.size()),
        m_(target.size()),
        perfect_score_(scoring.match * (n_ + m_)),
        cost_gcd_(get_cost_gcd(scoring)),
        skip_cost_(scoring.match / cost_gcd_),
        mismatch_cost_(2 * (scoring.match + scoring.mismatch) / cost_gcd_),
        start_diagonals_{-std::min(ends.query_begin, n_), std::min(ends.target_begin, m_)},
        end_diagonals_{m_ - n_ - std::min(ends.target_end, m_),
                       m_ - n_ + std::min(ends.query_end, n_)} {
    add_piece(scoring.gap_open, scoring.gap_extend);
    if (scoring.gap_extend2 > 0) {
      add_piece(scoring.gap_open2, scoring.gap_extend2);
    }
    min_extension_cost_ = std::min(pieces_.front().next, pieces_.back().next);
    best_paths_ =
        WavefrontRing(std::max({mismatch_cost_, pieces_.front().first, pieces_.back().first}));
  }

  std::optional<std::int64_t> run(std::int64_t min_score) {
    // Beyond every score, and small enough to compute with.
    constexpr std::int64_t kScoreBound = std::int64_t{1} << 60;
    const std::int64_t max_cost =
        perfect_score_ - (2 * std::clamp(min_score, -kScoreBound, kScoreBound));
    max_cost_ = max_cost < 0 ? -1 : max_cost / cost_gcd_;
    std::optional<std::int64_t> best;
    for (std::int64_t cost = 0; cost <= max_cost_; ++cost) {
      compute_wavefront(cost);
      Wavefront& wavefront = best_paths_.at(cost);
      for (std::int64_t k = std::max(wavefront.range.low, end_diagonals_.low);
           k <= std::min(wavefront.range.high, end_diagonals_.high); ++k) {
        if (wavefront[k] == get_last_offset(k) && cost + get_min_remaining_cost(k) <= max_cost_) {
          const std::int64_t total = cost + get_min_remaining_cost(k);
          best = (perfect_score_ - (total * cost_gcd_)) / 2;
          max_cost_ = total - 1;
        }
      }
    }
    return best;
  }

 private:
  void add_piece(std::int64_t open, std::int64_t extend) {
    const std::int64_t next = (2 * extend / cost_gcd_) + skip_cost_;
    pieces_.push_back({.first = (2 * open / cost_gcd_) + next, .next = next});
  }

  [[nodiscard]] std::int64_t get_last_offset(std::int64_t k) const { return std::min(m_, n_ + k); }

  // A lower bound on the remaining cost from diagonal k, which is exact at an end cell.
  [[nodiscard]] std::int64_t get_min_remaining_cost(std::int64_t k) const {
    const std::int64_t end_diagonal = std::clamp(k, end_diagonals_.low, end_diagonals_.high);
    return (min_extension_cost_ * std::abs(k - end_diagonal)) +
           (skip_cost_ * std::abs(end_diagonal - (m_ - n_)));
  }

  // The diagonals on which a path starts at this cost.
  [[nodiscard]] std::vector<std::int64_t> get_start_diagonals(std::int64_t cost) const {
    std::vector<std::int64_t> diagonals;
    if (skip_cost_ == 0 && cost == 0) {
      diagonals.resize(static_cast<std::size_t>(start_diagonals_.high - start_diagonals_.low + 1));
      std::iota(diagonals.begin(), diagonals.end(), start_diagonals_.low);
    } else if (skip_cost_ > 0 && cost % skip_cost_ == 0) {
      diagonals = {-cost / skip_cost_, cost / skip_cost_};
    }
    std::erase_if(diagonals, [&](std::int64_t k) {
      return k < start_diagonals_.low || k > start_diagonals_.high ||
             cost + get_min_remaining_cost(k) > max_cost_;
    });
    return diagonals;
  }

  // The diagonals that earlier wavefronts lead to, except those too far from an end diagonal.
  Diagonals get_reachable_diagonals(std::int64_t cost) {
    Diagonals range = best_paths_.at(cost - mismatch_cost_).range;
    for (GapPiece& piece : pieces_) {
      range.include(best_paths_.at(cost - piece.first).range, 1);
      range.include(piece.deletions.at(cost - piece.next).range, 1);
    }
    range = {.low = std::max(range.low, -n_), .high = std::min(range.high, m_)};
    while (!range.empty() && cost + get_min_remaining_cost(range.low) > max_cost_) {
      ++range.low;
    }
    while (!range.empty() && cost + get_min_remaining_cost(range.high) > max_cost_) {
      --range.high;
    }
    return range.empty() ? Diagonals{} : range;
  }

  // Moves each cell of `from` by `shift` diagonals and `step` offsets, unless it leaves the table.
  void relax(Wavefront& to, const Wavefront& from, Offset shift, Offset step) const {
    const std::int64_t low = std::max(to.range.low, from.range.low + shift);
    const std::int64_t high = std::min(to.range.high, from.range.high + shift);
    if (low > high) {
      return;
    }
    // 32-bit arithmetic lets the compiler vectorise the loop; lengths are below 2^28.
    Offset* out = &to[low];
    const Offset* in = from.offsets.data() + (low - shift - from.range.low);
    const auto count = static_cast<Offset>(high - low + 1);
    const auto target_end = static_cast<Offset>(m_);
    const auto query_end = static_cast<Offset>(n_ + low);
    for (Offset i = 0; i < count; ++i) {
      const Offset moved = in[i] + step;
      const bool is_better = moved > out[i] && moved <= std::min(target_end, query_end + i);
      out[i] = is_better ? moved : out[i];
    }
  }

  [[nodiscard]] Offset extend(std::int64_t k, std::int64_t offset) const {
    const std::int64_t last = get_last_offset(k);
    for (std::int64_t match_count = Letters::kPadding;
         match_count == Letters::kPadding && offset < last; offset += match_count) {
      std::uint64_t query_word = 0;
      std::uint64_t target_word = 0;
      std::memcpy(&query_word, query_ + (offset - k), Letters::kPadding);
      std::memcpy(&target_word, target_ + offset, Letters::kPadding);
      match_count = std::countr_zero(query_word ^ target_word) / 8;
    }
    return static_cast<Offset>(std::min(offset, last));
  }

  void compute_wavefront(std::int64_t cost) {
    Diagonals range = get_reachable_diagonals(cost);
    const std::vector<std::int64_t> starts = get_start_diagonals(cost);
    if (!starts.empty()) {
      range.include({.low = starts.front(), .high = starts.back()});
    }
    Wavefront& wavefront = best_paths_.at(cost);
    wavefront.reset(range);
    for (const std::int64_t k : starts) {
      wavefront[k] = static_cast<Offset>(std::max<std::int64_t>(k, 0));
    }
    relax(wavefront, best_paths_.at(cost - mismatch_cost_), 0, 1);
    for (GapPiece& piece : pieces_) {
      const auto advance_gap = [&](WavefrontRing& gap, Offset shift, Offset step) {
        gap.at(cost).reset(range);
        relax(gap.at(cost), best_paths_.at(cost - piece.first), shift, step);
        relax(gap.at(cost), gap.at(cost - piece.next), shift, step);
        relax(wavefront, gap.at(cost), 0, 0);
      };
      advance_gap(piece.deletions, 1, 1);
      advance_gap(piece.insertions, -1, 0);
    }
    for (std::int64_t k = range.low; k <= range.high; ++k) {
      wavefront[k] = wavefront[k] < 0 ? kUnreached : extend(k, wavefront[k]);
    }
  }

  const char* query_;
  const char* target_;
  std::int64_t n_;
  std::int64_t m_;
  std::int64_t perfect_score_;
  std::int64_t cost_gcd_;
  std::int64_t skip_cost_;
  std::int64_t mismatch_cost_;
  Diagonals start_diagonals_;
  Diagonals end_diagonals_;
  std::vector<GapPiece> pieces_;
  std::int64_t min_extension_cost_ = 0;
  WavefrontRing best_paths_ = WavefrontRing(0);  // Paths that end in any operation.
  std::int64_t max_cost_ = 0;  // The highest total cost that could still be the result.
};

}  // namespace

int get_cost_gcd(const Scoring& scoring) {
  int gcd = 0;
  for (const int penalty : {scoring.mismatch, scoring.gap_open, scoring.gap_extend,
                            scoring.gap_open2, scoring.gap_extend2}) {
    gcd = std::gcd(gcd, penalty);
  }
  return std::gcd(scoring.match, 2 * gcd);
}

std::optional<std::int64_t> compute_wavefront_score(const Letters& query, const Letters& target,
                                                    const Scoring& scoring,
                                                    const FreeEnds& free_ends,
                                                    std::int64_t min_score) {
  return WavefrontSearch(query, target, scoring, free_ends).run(min_score);
}

}  // namespace wavetile::check
