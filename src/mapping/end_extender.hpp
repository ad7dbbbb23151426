#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "io/pairs/mapping.hpp"
#include "io/sequence/span.hpp"
#include "mapping/pair_batch.hpp"
#include "wavetile/aligner.hpp"

namespace wavetile::mapping {

constexpr io::FlankLimits make_flank_limits(std::int64_t zdrop) {
  return {.max_query_length = 4096, .zdrop = zdrop};
}

/// The options of the aligner for `EndExtender`, in a run that has `options`.
Options make_extension_options(const Options& options, std::int64_t zdrop);

/// Extends the ends of alignments outwards, many at a time.
class EndExtender {
 public:
  struct Request {
    Pair flanks;  ///< The bases beyond the alignment's end, in the target's direction.
    bool is_leftward = false;
    bool includes_read_end = false;  ///< Whether `flanks.query` reaches the end of the read.
    std::size_t pair_index = 0;      ///< For errors.
  };

  struct Extension {
    std::int64_t query_length = 0;
    std::int64_t target_length = 0;
    /// Outwards from the alignment, these matches are followed by the operations of `get_ops`.
    std::int64_t match_count = 0;
    io::Span op_range;
  };

  void clear();
  /// Returns the index of the request's extension, which is complete after `extend_ends`.
  std::size_t add_request(Request request, const io::FlankLimits& limits);
  void extend_ends(Aligner& aligner);

  [[nodiscard]] const Extension& get_extension(std::size_t index) const {
    return extensions_[index];
  }
  /// In the target's direction.
  [[nodiscard]] std::span<const std::uint32_t> get_ops(const Extension& extension) const {
    return std::span(ops_).subspan(static_cast<std::size_t>(extension.op_range.begin),
                                   static_cast<std::size_t>(extension.op_range.size()));
  }

 private:
  // One for each pair of `batch_`.
  struct Pending {
    std::size_t extension_index = 0;
    bool is_leftward = false;
    bool includes_read_end = false;
  };

  std::vector<Extension> extensions_;
  std::vector<std::uint32_t> ops_;
  std::vector<Pending> pending_;
  PairBatch batch_;
};

}  // namespace wavetile::mapping
