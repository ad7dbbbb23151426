#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

#include "io/sequence/span.hpp"
#include "support/byte_buffer.hpp"
#include "wavetile/aligner.hpp"

namespace wavetile::mapping {

/// The options common to the aligners for ends and inversions. They run on the CPU, as their pairs
/// are few and small and would otherwise wait behind the GPU's whole queue.
Options make_refinement_options(const Options& options);

enum class Orientation : std::uint8_t { forward, reversed, reverse_complemented };

/// Pairs that are derived from those of a chunk, and their results. It owns their bases.
class PairBatch {
 public:
  void clear();
  /// `parent_index` is the index of the chunk's pair, by which a `LimitError` names this one.
  void add_pair(const Pair& pair, Orientation query_orientation, Orientation target_orientation,
                std::size_t parent_index);
  void align_pairs(Aligner& aligner);

  /// Both are valid from `align_pairs` to the next change.
  [[nodiscard]] const Pair& get_pair(std::size_t index) const { return pairs_[index]; }
  [[nodiscard]] const Results& get_results() const { return results_; }

 private:
  struct Entry {
    io::Span query;  // In `bases_`.
    io::Span target;
    std::size_t parent_index = 0;
  };

  io::Span store_sequence(std::string_view sequence, Orientation orientation);

  io::ByteBuffer bases_;
  std::vector<Entry> entries_;
  std::vector<Pair> pairs_;
  Results results_;
};

}  // namespace wavetile::mapping
