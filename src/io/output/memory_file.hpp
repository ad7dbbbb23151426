#pragma once

#include <cstdint>

#include "io/file/file_descriptor.hpp"
#include "support/byte_buffer.hpp"

namespace wavetile::io {

/// Throws `WriteError` if a call that encodes output returned a negative status.
void require_written(std::int64_t status);

/// A file in memory, as htslib encodes records only into a file. Throws `WriteError`.
class MemoryFile {
 public:
  MemoryFile();

  /// A descriptor for htslib to own. It shares this file's position.
  [[nodiscard]] int duplicate_descriptor() const;
  /// Appends what has been written to `out`, and rewinds. It keeps its pages, unless they are many.
  void move_content(ByteBuffer& out) const;
  void rewind() const;

 private:
  FileDescriptor descriptor_;
};

}  // namespace wavetile::io
