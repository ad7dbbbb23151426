#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "io/pairs/source.hpp"
#include "io/sequence/dictionary.hpp"
#include "io/sequence/shard.hpp"
#include "io/sequence/span.hpp"

namespace wavetile::io {

/// The result of a first pass over a source of pairs. Regular files yield the same chunks again.
struct InputPrescan {
  struct PrefixSum {
    std::int64_t pair_count = 0;
    std::int64_t weight = 0;
  };

  /// Reads the first `max_pair_count` pairs, or all if that is 0. Throws `ReadError`.
  InputPrescan(Source& source, int thread_count, std::int64_t max_pair_count, bool lists_targets);

  /// The indices of a shard's pairs.
  [[nodiscard]] Span get_pair_range(const Shard& shard) const;

  /// The sums before each chunk of `kChunkBytes`, and then the total.
  std::vector<PrefixSum> prefix_sums{1};
  std::shared_ptr<SequenceDictionary> targets;  ///< Null without `lists_targets`.
};

}  // namespace wavetile::io
