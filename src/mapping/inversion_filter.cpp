#include "mapping/inversion_filter.hpp"

#include <algorithm>

namespace wavetile::mapping {
namespace {

constexpr std::int64_t kBasesPerRequiredHit = 50;
// A shorter one cannot reach the score that a part needs.
constexpr std::int64_t kMinInversionLength = 40;
constexpr std::uint32_t kKmerMask = (1U << (2 * kKmerLength)) - 1;

// A 0, C 1, T and U 2, G 3, in either case. The complement differs in bit 1.
std::uint32_t encode_base(char base) { return (static_cast<std::uint32_t>(base) >> 1U) & 3U; }

template <class Iterator, class Visit>
void for_each_kmer(Iterator begin, const Iterator& end, std::uint32_t xor_mask,
                   const Visit& visit) {
  std::uint32_t kmer = 0;
  for (std::int64_t length = 1; begin != end; ++begin, ++length) {
    kmer = ((kmer << 2U) | (encode_base(*begin) ^ xor_mask)) & kKmerMask;
    if (length >= kKmerLength) {
      visit(kmer);
    }
  }
}

}  // namespace

KmerSet::KmerSet(std::string_view target) {
  for_each_kmer(target.begin(), target.end(), 0,
                [&](std::uint32_t kmer) { kmers_.push_back(kmer); });
  std::ranges::sort(kmers_);
}

std::int64_t KmerSet::count_reverse_hits(std::string_view query) const {
  std::int64_t hit_count = 0;
  for_each_kmer(query.rbegin(), query.rend(), 2, [&](std::uint32_t kmer) {
    hit_count += std::ranges::binary_search(kmers_, kmer) ? 1 : 0;
  });
  return hit_count;
}

bool is_inversion_candidate(const Pair& pair) {
  const std::int64_t min_length = std::min(std::ssize(pair.query), std::ssize(pair.target));
  return min_length >= kMinInversionLength &&
         KmerSet(pair.target).count_reverse_hits(pair.query) > min_length / kBasesPerRequiredHit;
}

}  // namespace wavetile::mapping
