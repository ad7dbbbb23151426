#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "io/sequence/bases.hpp"
#include "wavetile/aligner.hpp"
#include "wavetile/results.hpp"

namespace wavetile::mapping {

constexpr bool is_unambiguous_base(char base) {
  const char normal = io::normalize_base(base);
  return normal == 'A' || normal == 'C' || normal == 'G' || normal == 'T';
}

constexpr std::uint32_t make_op(Op kind, std::int64_t length) {
  return (static_cast<std::uint32_t>(length) << 4U) | static_cast<std::uint32_t>(kind);
}
constexpr bool is_gap(std::uint32_t op) { return op_kind(op) <= Op::deletion; }
constexpr std::int64_t get_query_length(std::uint32_t op) {
  return op_kind(op) == Op::deletion ? 0 : op_length(op);
}
constexpr std::int64_t get_target_length(std::uint32_t op) {
  return op_kind(op) == Op::insertion ? 0 : op_length(op);
}

/// Appends one CIGAR to a vector that may hold others, merging neighbours of one kind.
class CigarAppender {
 public:
  explicit CigarAppender(std::vector<std::uint32_t>& ops) : ops_(&ops), begin_(ops.size()) {}

  /// Ignores an operation of length 0.
  void append_op(std::uint32_t op);
  /// `ops` has no neighbours of one kind.
  void append_ops(std::span<const std::uint32_t> ops);
  /// Appends the whole alignment of `bases` to an empty CIGAR, with each gap moved as far left as
  /// it goes without lowering the score or becoming the first operation. Gaps of one kind
  /// that no column separates are merged.
  void append_left_aligned(std::span<const std::uint32_t> ops, const Pair& bases);

 private:
  void append_shifted_gap(std::uint32_t gap, std::string_view sequence);

  std::vector<std::uint32_t>* ops_;
  std::size_t begin_;
};

}  // namespace wavetile::mapping
