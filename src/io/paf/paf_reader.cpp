#include "io/paf/paf_reader.hpp"

#include <string_view>

#include "io/file/text.hpp"

namespace wavetile::io {

PafReader::PafReader(const InputPath& path, int thread_count, std::int64_t max_line_count)
    : text_(path, thread_count),
      location_prefix_(get_file().name() + ":"),
      remaining_line_count_(max_line_count > 0 ? std::optional(max_line_count) : std::nullopt) {}

std::shared_ptr<const PafBlock> PafReader::read_block(std::optional<Deadline> deadline) {
  while (!is_finished() && text_.get_complete_line_bytes() == 0) {
    if (deadline && !get_file().wait_until_readable(*deadline)) {
      return nullptr;
    }
    text_.fill();
  }
  if (is_finished()) {
    return nullptr;
  }
  std::size_t size = text_.get_complete_line_bytes();
  if (remaining_line_count_) {
    std::string_view rest = text_.pending().substr(0, size);
    while (*remaining_line_count_ > 0 && !rest.empty()) {
      *remaining_line_count_ -= is_data_line(take_line(rest)) ? 1 : 0;
    }
    size -= rest.size();
  }
  auto block = std::make_shared<PafBlock>();
  text_.take(size, block->buffer);
  block->lines = {location_prefix_, block->buffer.text.view(), line_count_};
  line_count_ += count_newlines(block->lines.text);
  return block;
}

}  // namespace wavetile::io
