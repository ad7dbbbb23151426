#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include "io/file/input_path.hpp"
#include "io/file/text_reader.hpp"
#include "io/paf/paf_parser.hpp"

namespace wavetile::io {

/// Whole lines of a PAF file, and the buffer that owns them.
struct PafBlock {
  PafLines lines;
  TextChunk buffer;
};

/// Splits a PAF file into blocks of lines, without tokenising them. Throws `ReadError`.
class PafReader {
 public:
  /// Stops after `max_line_count` data lines; 0 means no limit.
  PafReader(const InputPath& path, int thread_count, std::int64_t max_line_count);

  /// Returns null at the end, or if `deadline` passes before a pipe has a whole line.
  std::shared_ptr<const PafBlock> read_block(std::optional<Deadline> deadline = std::nullopt);

  /// Whether every block has been read, up to the limit or to the end of the file.
  [[nodiscard]] bool is_finished() const { return remaining_line_count_ == 0 || is_at_eof(); }
  [[nodiscard]] bool is_at_eof() const { return text_.is_at_end() && text_.pending().empty(); }
  [[nodiscard]] const InputFile& get_file() const { return text_.file(); }

 private:
  TextReader text_;
  std::string location_prefix_;
  std::optional<std::int64_t> remaining_line_count_;
  std::int64_t line_count_ = 0;
};

}  // namespace wavetile::io
