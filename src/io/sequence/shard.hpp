#pragma once

#include <cstdint>

#include "io/sequence/span.hpp"

namespace wavetile::io {

/// One of `count` contiguous parts of an input, which hold about equal numbers of bases.
struct Shard {
  std::int64_t index = 0;  ///< From 0.
  std::int64_t count = 1;

  /// Its range of the weight `total`. A pair belongs to the shard that holds the weight of all
  /// pairs before it.
  [[nodiscard]] Span get_range(std::int64_t total) const {
    __extension__ using Wide = __int128;
    const auto get_boundary = [&](std::int64_t i) {
      return static_cast<std::int64_t>((Wide{total} * i + count - 1) / count);
    };
    return {get_boundary(index), get_boundary(index + 1)};
  }
};

/// A pair's weight in a shard or a chunk: its bases plus a fixed overhead.
constexpr std::int64_t get_pair_weight(std::int64_t query_bases, std::int64_t target_bases) {
  constexpr std::int64_t kOverhead = 64;
  return query_bases + target_bases + kOverhead;
}

}  // namespace wavetile::io
