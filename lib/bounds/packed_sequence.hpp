#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <cstring>

namespace wavetile::bounds {

/// The bases that one `PackedSequence::load_bases` returns.
inline constexpr int kLoadBases = 28;
/// Bytes that must be readable after each plane's last base.
inline constexpr int kPlanePaddingBytes = 32;
/// The low bit of each of those bases. A *base mask* is a subset of it.
inline constexpr std::uint64_t kLowBits = 0x55'5555'5555'5555;

/// The bits of the first `base_count` bases, for `base_count` <= 31.
constexpr std::uint64_t get_prefix_bits(int base_count) {
  return (std::uint64_t{1} << (2 * base_count)) - 1;
}

/// The base mask of the bases that have a bit set in `bits`.
constexpr std::uint64_t to_base_mask(std::uint64_t bits) { return (bits | bits >> 1U) & kLowBits; }

/// The index of the first base in `base_mask`, or kLoadBases if it is empty.
constexpr int find_first_base(std::uint64_t base_mask) {
  return std::countr_zero(base_mask | (std::uint64_t{1} << (2 * kLoadBases))) >> 1;
}

/// A view of a sequence in the packer's format: planes of two bits a base, first base lowest. A
/// letter other than ACGT (an *ambiguous* letter) has a bit set in a plane after the first.
struct PackedSequence {
  const std::uint8_t* bytes;
  std::int64_t plane_stride;  ///< In bytes.
  int plane_count;
  int length;

  /// The bits above the first kLoadBases bases are unspecified.
  [[nodiscard]] std::uint64_t load_bases(int position, int plane = 0) const {
    static_assert(std::endian::native == std::endian::little);
    std::uint64_t bits = 0;
    std::memcpy(&bits, bytes + (plane * plane_stride) + (position >> 2), sizeof bits);
    return bits >> (2 * (position & 3));
  }

  [[nodiscard]] std::uint64_t load_ambiguous_mask(int position) const {
    std::uint64_t bits = 0;
    for (int plane = 1; plane < plane_count; ++plane) {
      bits |= load_bases(position, plane);
    }
    return to_base_mask(bits);
  }
};

/// A node of the alignment graph: the number of bases consumed of each sequence.
struct Point {
  int query;
  int target;

  bool operator==(const Point&) const = default;
  Point operator+(Point other) const { return {query + other.query, target + other.target}; }
  Point operator-(Point other) const { return {query - other.query, target - other.target}; }
  Point operator+(int columns) const { return {query + columns, target + columns}; }
  Point operator-(int columns) const { return {query - columns, target - columns}; }

  [[nodiscard]] int get_diagonal() const { return target - query; }
  [[nodiscard]] int get_min() const { return std::min(query, target); }
  [[nodiscard]] int get_max() const { return std::max(query, target); }
  [[nodiscard]] Point transpose() const { return {target, query}; }
};

/// A rectangle of the alignment graph. An alignment of it may skip up to `begin_skips` bases of one
/// sequence at `begin`, and up to `end_skips` of one at `end`.
struct Region {
  Point begin;
  Point end;
  Point begin_skips{};
  Point end_skips{};

  [[nodiscard]] Point get_size() const { return end - begin; }
  [[nodiscard]] bool is_global() const { return begin_skips == Point{} && end_skips == Point{}; }

  /// The allowed start whose diagonal is nearest to that of `point`.
  [[nodiscard]] Point get_nearest_start(Point point) const {
    return begin + get_nearest_skips((point - begin).get_diagonal(), begin_skips);
  }
  /// The allowed end whose diagonal is nearest to that of `point`.
  [[nodiscard]] Point get_nearest_end(Point point) const {
    return end - get_nearest_skips((end - point).get_diagonal(), end_skips);
  }

 private:
  static Point get_nearest_skips(int diagonal, Point limits) {
    return {std::clamp(-diagonal, 0, limits.query), std::clamp(diagonal, 0, limits.target)};
  }
};

/// Both sequences have the same `plane_count`.
struct SequencePair {
  PackedSequence query;
  PackedSequence target;
  bool ambiguous_never_matches;  ///< Set if `FoldedPenalties::ambiguous` is.

  /// The base mask of the columns from `point` on that have an ambiguous letter.
  [[nodiscard]] std::uint64_t load_ambiguous_mask(Point point) const {
    return query.load_ambiguous_mask(point.query) | target.load_ambiguous_mask(point.target);
  }

  /// The base mask of the columns from `point` on that are no match.
  [[nodiscard]] std::uint64_t load_mismatch_mask(Point point) const {
    std::uint64_t bits = query.load_bases(point.query) ^ target.load_bases(point.target);
    if (query.plane_count > 1) [[unlikely]] {
      for (int plane = 1; plane < query.plane_count; ++plane) {
        const std::uint64_t query_bits = query.load_bases(point.query, plane);
        const std::uint64_t target_bits = target.load_bases(point.target, plane);
        bits |= ambiguous_never_matches ? query_bits | target_bits : query_bits ^ target_bits;
      }
    }
    return to_base_mask(bits);
  }

  /// The consecutive matches that start at `point`, up to `limit`.
  [[nodiscard]] int count_matches_after(Point point, int limit) const {
    for (int count = 0; count < limit; count += kLoadBases) {
      if (const std::uint64_t mismatches = load_mismatch_mask(point + count); mismatches != 0) {
        return std::min(limit, count + find_first_base(mismatches));
      }
    }
    return limit;
  }

  /// The consecutive matches that end at `point`, up to `limit`.
  [[nodiscard]] int count_matches_before(Point point, int limit) const {
    for (int count = 0; count < limit;) {
      const int step = std::min(kLoadBases, limit - count);
      count += step;
      const std::uint64_t mismatches = load_mismatch_mask(point - count) & get_prefix_bits(step);
      if (mismatches != 0) {
        return count - 1 - ((63 - std::countl_zero(mismatches)) >> 1);
      }
    }
    return limit;
  }
};

}  // namespace wavetile::bounds
