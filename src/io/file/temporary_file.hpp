#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "io/file/file_descriptor.hpp"

namespace wavetile::io {

/// TMPDIR, or /tmp.
std::string get_temporary_directory();

/// An unlinked file in the temporary directory. Its functions throw `WriteError`.
class TemporaryFile {
 public:
  /// `input_name` names the input that it holds a copy of, for messages.
  explicit TemporaryFile(const std::string& input_name);

  /// If it throws, the size is unchanged.
  void append(std::string_view bytes);
  /// Reads at least one byte and at most `count`. `offset` must be below the size.
  std::size_t read_at(char* out, std::size_t count, std::int64_t offset) const;
  void clear();

  [[nodiscard]] std::int64_t size() const { return size_; }
  [[nodiscard]] std::string get_open_path() const { return descriptor_.get_open_path(); }

 private:
  void check(bool is_success) const;

  std::string error_prefix_;
  FileDescriptor descriptor_;
  std::int64_t size_ = 0;
};

}  // namespace wavetile::io
