#pragma once

#include <cstdint>

#include "support/portable.hpp"

namespace wavetile {

enum class PairState : std::int8_t {
  done,
  bounded,       ///< Only probed: `score` is an upper bound.
  over_ceiling,  ///< No alignment was found within the ceiling.
  store_full,    ///< The checkpoint store overflowed: a planner bug.
  deferred,      ///< Left to the DP's probe.
};

struct alignas(16) PairResult {
  int score;  ///< The penalty, in units of `Model::penalty_gcd`.
  int first_op;
  int op_count;
  int skipped : 29;  ///< Bases skipped at the user's beginning: query if positive, else target.
  unsigned state : 3;

  [[nodiscard]] WT_INLINE bool is(PairState other) const {
    return state == static_cast<unsigned>(other);
  }
};

/// The lengths of the prefixes that an extension aligns.
struct ExtensionEnd {
  int query_length = -1;  ///< Negative if the search needs more memory.
  int target_length = -1;

  [[nodiscard]] WT_INLINE constexpr bool is_found() const { return query_length >= 0; }
};

WT_INLINE PairResult make_pair_result(PairState state, int score = 0) {
  return {score, 0, 0, 0, static_cast<unsigned>(state)};
}

}  // namespace wavetile
