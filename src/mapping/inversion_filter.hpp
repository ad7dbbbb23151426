#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "wavetile/aligner.hpp"

namespace wavetile::mapping {

/// At 20% errors 3.5% of the 15-mers are intact; by chance, 0.1% occur in a megabase.
inline constexpr std::int64_t kKmerLength = 15;

/// The k-mers of a sequence.
class KmerSet {
 public:
  explicit KmerSet(std::string_view target);

  /// The number of k-mers of the reverse complement of `query` that are in the set.
  [[nodiscard]] std::int64_t count_reverse_hits(std::string_view query) const;

 private:
  std::vector<std::uint32_t> kmers_;  // Sorted.
};

/// Whether the query's reverse complement shares enough k-mers with the target to be worth
/// aligning. Unrelated sequences would take the aligner quadratic time.
bool is_inversion_candidate(const Pair& pair);

}  // namespace wavetile::mapping
