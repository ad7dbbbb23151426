#pragma once

#include <algorithm>
#include <functional>
#include <set>
#include <string>
#include <string_view>

#include "io/file/input_path.hpp"

// SAM tags in the comment of a FASTA or FASTQ header, or after the columns of a PAF line.
namespace wavetile::io {

using ReadGroupIds = std::set<std::string, std::less<>>;

/// Whether `field` starts with a tag's name and type, such as `RG:Z:`.
bool has_tag_prefix(std::string_view field);

/// A space if `text` has no tab and each of its words has a tag prefix; otherwise a tab.
char detect_tag_separator(std::string_view text);

/// Calls `visit` for each field of `text` that has a tag prefix. Values are not validated.
template <class Visit>
void for_each_tag(std::string_view text, const Visit& visit) {
  for (const char separator = detect_tag_separator(text); !text.empty();) {
    const std::string_view field = text.substr(0, text.find(separator));
    text.remove_prefix(std::min(field.size() + 1, text.size()));
    if (has_tag_prefix(field)) {
      visit(field);
    }
  }
}

/// Inserts the value of the `RG:Z` tag of `text`, if it has one.
void collect_read_group(std::string_view text, ReadGroupIds& ids);

/// The `RG:Z` values in the comments of a FASTA or FASTQ file. It stops after the first megabyte if
/// that has none, and at a malformed record. A pipe is not read.
ReadGroupIds scan_comments_for_read_groups(const InputPath& path, int thread_count);

}  // namespace wavetile::io
