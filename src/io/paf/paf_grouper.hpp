#pragma once

#include <cstdint>
#include <exception>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "io/file/input_path.hpp"
#include "io/paf/paf_prescan.hpp"
#include "io/paf/paf_reader.hpp"
#include "io/pairs/mapping.hpp"
#include "io/sequence/name_set.hpp"
#include "io/sequence/shard.hpp"

namespace wavetile::io {

/// Which lines of a PAF file are read, and how they are grouped.
struct PafSelection {
  std::int64_t max_line_count = 0;  ///< 0: all.
  std::optional<Shard> shard;
  /// SAM's flags and SA tags depend on all the lines of a read, so those must share a chunk.
  bool needs_whole_reads = false;
};

struct PafGroup {
  std::vector<Mapping> mappings;                        ///< Their tags are not yet parsed.
  std::vector<std::shared_ptr<const PafBlock>> blocks;  ///< Own their text.
};

/// Yields the selected lines of a PAF file one at a time or, with `needs_whole_reads`, all the
/// distinct lines of a read at the position of its first. Throws `ReadError`.
class PafGrouper {
 public:
  PafGrouper(const InputPath& path, int thread_count, const PafSelection& selection);

  /// The group is valid until the next call. Returns null at the end, or if `deadline` passes.
  const PafGroup* read_next_group(std::optional<Deadline> deadline);

  [[nodiscard]] bool is_at_eof() const { return reader_.is_at_eof(); }
  [[nodiscard]] std::optional<double> get_progress() const;
  /// The `RG:Z` values in a file that is grouped by read.
  [[nodiscard]] ReadGroupIds get_read_groups() const {
    return prescan_ ? prescan_->read_groups : ReadGroupIds{};
  }

 private:
  bool read_consecutive_lines(std::optional<Deadline> deadline);
  void parse_next_line(std::optional<Deadline> deadline);
  bool advance_in_shard();
  bool complete_read();

  PafSelection selection_;
  PafReader reader_;
  std::optional<PafPrescan> prescan_;
  /// For a pipe, which cannot be prescanned: the name and the first line of each read.
  std::optional<NameSet> piped_reads_;

  std::shared_ptr<const PafBlock> block_;
  PafLines lines_;                    // The untokenised rest of `block_`.
  std::optional<Mapping> lookahead_;  // The first line that is not in `group_`.
  std::exception_ptr error_;          // Deferred until `group_` has been returned.
  PafGroup group_;
  bool is_group_complete_ = false;

  // Only for a shard.
  Span weight_range_;
  std::int64_t skipped_line_count_ = 0;
  std::int64_t weight_ = 0;
  std::int64_t weight_before_read_ = 0;
  std::string read_name_;
};

}  // namespace wavetile::io
