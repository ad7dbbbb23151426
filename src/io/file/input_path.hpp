#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <utility>

#include "io/file/temporary_file.hpp"

namespace wavetile::io {

/// An input as the user named it, and the temporary copy that is read instead, if there is one.
struct InputPath {
  /// What earlier passes over the input have found. Copies of an `InputPath` share it.
  struct History {
    std::atomic<std::int64_t> size = 0;  ///< Of a regular file, when it was last opened.
    std::string piped_sam_header;        ///< Of BAM or CRAM that is not rereadable.
  };

  InputPath(std::string path) : name(std::move(path)) {}
  InputPath(const char* path) : name(path) {}

  [[nodiscard]] std::string get_display_name() const {
    return name == "-" ? "standard input" : name;
  }
  [[nodiscard]] std::string get_open_path() const { return copy ? copy->get_open_path() : name; }
  /// Whether it can be opened again and read from the start: false for a pipe, a device and `-`.
  /// True for a missing file, so that opening it reports the error.
  [[nodiscard]] bool is_rereadable() const;

  std::string name;
  std::shared_ptr<const TemporaryFile> copy;
  std::shared_ptr<History> history = std::make_shared<History>();
  /// If set, it receives the bytes that `InputFile::read` returns.
  std::function<void(std::string_view)> on_read;
};

/// Whether both name one file or one pipe.
bool is_same_input(const InputPath& first, const InputPath& second);

/// Decodes an input into an unlinked temporary file, which the result and its copies own. Throws
/// `ReadError` or `WriteError`.
InputPath spool_to_temporary_file(const InputPath& path, int thread_count);

/// Spools whichever of two inputs is not rereadable, both concurrently.
void make_rereadable(InputPath& first, InputPath& second, int thread_count);

/// The same for only the prefix that `read` consumes, which leaves the rest of a pipe unread.
void make_prefix_rereadable(InputPath& first, InputPath& second, const std::function<void()>& read);

}  // namespace wavetile::io
