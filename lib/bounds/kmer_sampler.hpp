#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>

#include "bounds/packed_sequence.hpp"

namespace wavetile::bounds {

/// Selects the k-mers whose first `pattern_bits` bits equal a constant: one in 2^`pattern_bits`.
/// As that depends on the k-mer alone, all occurrences of a selected k-mer are selected.
/// `MaxPatternBases` is at most 4, and 2 * min(`MaxPatternBases`, `kmer_length`) >= `pattern_bits`.
template <int MaxPatternBases>
class KmerSampler {
 public:
  /// The positions that one `select_positions` covers.
  static constexpr int kStride = 24;

  KmerSampler(int kmer_length, int pattern_bits)
      : kmer_length_(kmer_length), kmer_bits_(get_prefix_bits(kmer_length)) {
    for (int base = 0; base < MaxPatternBases; ++base) {
      const int bit_count = std::clamp(pattern_bits - (2 * base), 0, 2);
      compared_bits_[base] = kAllLowBits * ((1U << bit_count) - 1);
    }
  }

  /// The base mask of the selected positions among the first kStride of `bases`.
  [[nodiscard]] std::uint64_t select_positions(std::uint64_t bases) const {
    std::uint64_t differences = 0;
#pragma GCC unroll 4
    for (int base = 0; base < MaxPatternBases; ++base) {
      differences |=
          ((bases >> (2 * base)) ^ (kAllLowBits * kPattern[base])) & compared_bits_[base];
    }
    return ~(differences | differences >> 1U) & kLowBits & get_prefix_bits(kStride);
  }

  /// Hashes the k-mer that `bases` starts with. The high bits are the best mixed.
  [[nodiscard]] std::uint64_t hash_kmer(std::uint64_t bases) const {
    return (bases & kmer_bits_) * 0x9e37'79b9'7f4a'7c15;
  }

  /// Calls `visit(position, hash)` for each selected k-mer within [`begin`, `end`), unordered. Only
  /// the first plane is read, so an ambiguous letter counts as one of ACGT.
  template <class Visit>
  void for_each_kmer(PackedSequence sequence, int begin, int end, const Visit& visit) const {
    const int position_end = end - kmer_length_ + 1;
    const KmerSampler sampler = *this;  // A copy, which the stores of `visit` cannot alias.
    // Two strides are interleaved in one mask, which halves the mispredicted loop exits.
    for (int first = begin; first < position_end; first += 2 * kStride) {
      std::uint64_t selected = sampler.select_positions(sequence.load_bases(first)) |
                               sampler.select_positions(sequence.load_bases(first + kStride)) << 1U;
      for (; selected != 0; selected &= selected - 1) {
        const int bit = std::countr_zero(selected);
        const int position = first + (bit >> 1) + ((bit & 1) * kStride);
        if (position < position_end) [[likely]] {
          visit(position, sampler.hash_kmer(sequence.load_bases(position)));
        }
      }
    }
  }

 private:
  static constexpr std::uint64_t kAllLowBits = 0x5555'5555'5555'5555;
  /// ACTG, which does not overlap itself and has no CpG in either direction.
  static constexpr std::array<std::uint64_t, 4> kPattern = {0, 1, 3, 2};

  int kmer_length_;
  std::uint64_t kmer_bits_;
  std::array<std::uint64_t, MaxPatternBases> compared_bits_{};
};

/// The least k with 4^k >= `value`.
constexpr int get_ceil_log4(int value) {
  return (static_cast<int>(std::bit_width(static_cast<unsigned>(std::max(value, 1) - 1))) + 1) / 2;
}

}  // namespace wavetile::bounds
