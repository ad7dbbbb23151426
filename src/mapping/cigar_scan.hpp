#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "wavetile/aligner.hpp"

// Finds the well-aligned parts of a CIGAR. In each function, `bases` start where `ops` do.
namespace wavetile::mapping {

/// The scoring by which parts are judged, whatever the alignment's own. Unrelated sequence scores
/// below 0 under it, and reads with 25% errors above. A run of N neither splits nor supports a
/// part.
inline constexpr Scoring kScanScoring{.mismatch = 4,
                                      .gap_open = 4,
                                      .gap_extend = 2,
                                      .gap_open2 = 24,
                                      .gap_extend2 = 1,
                                      .match = 2,
                                      .ambiguous_score = 0};

inline constexpr std::int64_t kDefaultZdrop = 200;

/// A boundary between operations, with the bases and the `kScanScoring` score before it.
struct CigarPosition {
  std::size_t op_index = 0;
  std::int64_t query = 0;
  std::int64_t target = 0;
  std::int64_t score = 0;
};

struct CigarRange {
  [[nodiscard]] std::span<const std::uint32_t> select_ops(
      std::span<const std::uint32_t> ops) const {
    return ops.subspan(begin.op_index, end.op_index - begin.op_index);
  }

  CigarPosition begin;
  CigarPosition end;
};

std::int64_t score_cigar(std::span<const std::uint32_t> ops, const Pair& bases,
                         const Scoring& scoring);

/// Sets `ranges` to the parts of an alignment that are worth a record. Each starts and ends with a
/// match. Two parts are separate if the score falls between them by more than `zdrop` plus the
/// change of diagonal, which one gap never does; or by a quarter of that, if the bases between them
/// look inverted. `min_length` is that of the shorter sequence.
void split_cigar(std::span<const std::uint32_t> ops, const Pair& bases, std::int64_t min_length,
                 std::int64_t zdrop, std::vector<CigarRange>& ranges);

}  // namespace wavetile::mapping
