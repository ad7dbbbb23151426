#include "io/pairs/comment_tags.hpp"

#include <cctype>
#include <cstddef>

#include "io/fastx/record_stream.hpp"
#include "io/file/errors.hpp"
#include "io/pairs/input_chunk.hpp"

namespace wavetile::io {

bool has_tag_prefix(std::string_view field) {
  return field.size() >= 5 && field[2] == ':' && field[4] == ':' &&
         std::isalpha(static_cast<unsigned char>(field[0])) != 0 &&
         std::isalnum(static_cast<unsigned char>(field[1])) != 0 &&
         std::string_view("AifZHB").find(field[3]) != std::string_view::npos;
}

char detect_tag_separator(std::string_view text) {
  if (text.find('\t') != std::string_view::npos) {
    return '\t';
  }
  while (has_tag_prefix(text)) {
    const std::size_t space = text.find(' ');
    if (space == std::string_view::npos) {
      return ' ';
    }
    text.remove_prefix(space + 1);
  }
  return '\t';
}

void collect_read_group(std::string_view text, ReadGroupIds& ids) {
  constexpr std::string_view kPrefix = "RG:Z:";
  if (text.find(kPrefix) == std::string_view::npos) {
    return;
  }
  for_each_tag(text, [&](std::string_view tag) {
    const std::string_view id = tag.substr(kPrefix.size());
    if (tag.starts_with(kPrefix) && !id.empty() && !ids.contains(id) &&
        std::ranges::none_of(id, [](unsigned char c) { return std::iscntrl(c) != 0; })) {
      ids.emplace(id);
    }
  });
}

ReadGroupIds scan_comments_for_read_groups(const InputPath& path, int thread_count) {
  ReadGroupIds ids;
  if (!path.is_rereadable()) {
    return ids;
  }
  const auto scan = [&](int scan_thread_count, bool is_sample) {
    RecordStream stream(path, scan_thread_count, kChunkBytes);
    for (auto block = stream.next(); block; block = is_sample ? nullptr : stream.next()) {
      for (const Record& record : block->records) {
        collect_read_group(record.comment, ids);
      }
    }
  };
  try {
    scan(1, true);
    if (!ids.empty()) {
      scan(thread_count, false);
    }
  } catch (const ReadError&) {
    return ids;  // The main pass reports the error, unless `-n` ends it earlier.
  }
  return ids;
}

}  // namespace wavetile::io
