#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "io/file/input_path.hpp"
#include "io/pairs/comment_tags.hpp"

namespace wavetile::io {

/// The result of a first pass over a PAF file.
struct PafPrescan {
  struct PrefixSum {
    std::int64_t line_count = 0;
    std::int64_t weight = 0;
  };

  struct NumberedLine {
    std::int64_t number = 0;
    std::string text;
  };

  /// Reads the first `max_line_count` data lines, or all if that is 0. Throws `ReadError`.
  /// Without `inspects_reads` it fills only `prefix_sums`.
  PafPrescan(const InputPath& path, int thread_count, std::int64_t max_line_count,
             bool inspects_reads);

  /// The sums before each block, and then the total.
  std::vector<PrefixSum> prefix_sums{1};
  /// All the lines of each read whose lines are not consecutive, by read name.
  std::map<std::string, std::vector<NumberedLine>, std::less<>> non_contiguous_reads;
  ReadGroupIds read_groups;
};

}  // namespace wavetile::io
