#pragma once

#include <atomic>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "io/file/file_descriptor.hpp"
#include "io/file/temporary_file.hpp"
#include "support/byte_buffer.hpp"

namespace wavetile::io {

using Deadline = std::chrono::steady_clock::time_point;

/// An input that can be read only once: a pipe, a socket or a device.
///
/// One process may write several inputs in turn, and block on one while the reader waits for
/// another. To prevent that deadlock, a `read` that stalls drains the process's other open pipes
/// into temporary files, from which they are read later.
class InputPipe {
 public:
  /// Returns the open pipe that `descriptor` refers to, or else registers a new one.
  static std::shared_ptr<InputPipe> open(FileDescriptor descriptor, const std::string& name);

  /// Blocks until it has read at least one byte, and returns the count. Returns 0 at the end of
  /// the input, or once `is_cancelled` is set. For one thread at a time. Throws `ReadError`.
  std::size_t read(std::span<char> out, const std::atomic<bool>& is_cancelled);
  /// Blocks until `read` would not, and returns false if `deadline` comes first.
  bool wait_until_readable(Deadline deadline);

 private:
  InputPipe(FileDescriptor descriptor, std::string name);

  std::optional<std::size_t> try_read(std::span<char> out);
  std::optional<std::size_t> try_read_descriptor(std::span<char> out);
  [[nodiscard]] bool has_spooled_bytes() const;
  void drain_others_and_wait();
  bool drain();

  FileDescriptor descriptor_;
  std::string name_;

  std::mutex mutex_;  // Guards all below, and reads of the descriptor.
  std::optional<TemporaryFile> spool_;
  std::int64_t spool_offset_ = 0;  // Of the first unread byte.
  ByteBuffer unspooled_;           // Drained bytes that follow the spool, if it could not grow.
  std::size_t unspooled_offset_ = 0;
  bool is_reader_waiting_ = false;
  bool is_drainable_ = true;
};

}  // namespace wavetile::io
