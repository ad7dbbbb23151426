#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "io/file/file_descriptor.hpp"

namespace wavetile::io {

/// An output. A regular file is written under a temporary name and appears at `commit`. Devices,
/// pipes, descriptors and an existing file in a read-only directory are written directly. Its
/// functions throw `WriteError`.
class OutputFile {
 public:
  /// `-` is standard output.
  explicit OutputFile(const std::string& path);
  /// Standard output or standard error.
  explicit OutputFile(int descriptor);
  /// Removes the temporary file, unless it was committed.
  ~OutputFile();
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  OutputFile(OutputFile&&) = delete;
  OutputFile& operator=(OutputFile&&) = delete;

  /// Whether it writes to that standard stream.
  [[nodiscard]] bool has_descriptor(int descriptor) const { return descriptor == descriptor_; }

  void write(std::string_view bytes);
  /// In tmpfs, allocates this much in advance, or an eighth of what is free, so that writes take
  /// less time. Writes may run concurrently. `commit` releases the unused part.
  void reserve(std::int64_t bytes);
  /// Renames the temporary file, or if that fails, copies it into the existing destination. If both
  /// fail it keeps the temporary file, and the error names it.
  void commit();
  /// Whether this is a pipe without a reader.
  [[nodiscard]] bool is_broken_pipe() const;

  /// Removes every uncommitted temporary file. Safe in a signal handler.
  static void discard_all() noexcept;

 private:
  bool open_temporary();
  void open_directly(int flags);
  void truncate_once();
  void unregister_temporary() noexcept;

  std::string name_;
  std::string destination_;
  std::string temporary_;  // Its characters must not change while it is registered.
  int descriptor_ = -1;
  FileDescriptor owner_;  // Of descriptor_, unless that is a standard stream.
  bool has_temporary_ = false;
  bool has_reserved_ = false;
  bool needs_truncation_ = false;  // The old content is kept until there is something to write.
};

}  // namespace wavetile::io
