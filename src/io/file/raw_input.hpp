#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "io/file/file_descriptor.hpp"
#include "io/file/input_path.hpp"
#include "io/file/input_pipe.hpp"
#include "support/byte_buffer.hpp"

namespace wavetile::io {

/// The undecoded bytes of a file, a pipe or `-`. Its functions throw `ReadError`. One thread at a
/// time may call the non-const ones, except `cancel`.
class RawInput {
 public:
  /// Does not block on a FIFO, whose writer may be waiting for another input to be opened.
  explicit RawInput(const InputPath& path);

  [[nodiscard]] const std::string& name() const { return name_; }
  /// The size of a regular file when it was opened.
  [[nodiscard]] std::optional<std::int64_t> size() const { return size_; }
  /// Of a regular file.
  [[nodiscard]] const FileDescriptor& get_descriptor() const { return descriptor_; }
  /// The fraction of a regular file that has been read.
  [[nodiscard]] std::optional<double> get_progress() const;

  /// Reads at least one byte, or returns 0 at the end.
  std::size_t read(std::span<char> out);
  /// Returns the buffered bytes without consuming them: at least `count`, unless the input ends.
  std::string_view peek(std::size_t count);
  /// Consumes `count` buffered bytes.
  void skip(std::size_t count) { buffer_offset_ += count; }
  /// Blocks until `read` would not, and returns false if `deadline` comes first.
  [[nodiscard]] bool wait_until_readable(Deadline deadline) const;
  /// Makes current and later reads of a pipe throw.
  void cancel() { is_cancelled_ = true; }

  /// Appends `count` bytes of a regular file, or as many as precede its end.
  void read_at(ByteBuffer& out, std::int64_t offset, std::int64_t count) const;
  /// Throws if a regular file has become smaller.
  void validate_size() const;

 private:
  std::size_t read_unbuffered(std::span<char> out);
  [[noreturn]] void throw_shrink_error() const;

  std::string name_;
  FileDescriptor descriptor_;
  std::shared_ptr<InputPipe> pipe_;  // Replaces descriptor_ if there is no size_.
  std::optional<std::int64_t> size_;
  ByteBuffer buffer_;
  std::size_t buffer_offset_ = 0;  // Of the first unconsumed byte.
  std::atomic<bool> is_cancelled_ = false;
};

/// Opens those of `paths` that are pipes. While the result exists, a stalled read of one input can
/// drain the others, even before they are opened for reading (see `InputPipe`).
[[nodiscard]] std::vector<std::unique_ptr<RawInput>> open_input_pipes(
    std::span<const std::string> paths);

}  // namespace wavetile::io
