#include "io/output/memory_file.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstddef>

#include "io/file/errors.hpp"

namespace wavetile::io {

void require_written(std::int64_t status) {
  if (status < 0) {
    throw WriteError(format_system_error("cannot encode the output"));
  }
}

MemoryFile::MemoryFile() : descriptor_(memfd_create("htslib", MFD_CLOEXEC)) {
  require_written(descriptor_.get());
}

int MemoryFile::duplicate_descriptor() const {
  const int copy = fcntl(descriptor_.get(), F_DUPFD_CLOEXEC, 0);
  require_written(copy);
  return copy;
}

void MemoryFile::rewind() const { require_written(lseek(descriptor_.get(), 0, SEEK_SET)); }

void MemoryFile::move_content(ByteBuffer& out) const {
  constexpr off_t kMaxKeptBytes = 8 << 20;
  const off_t size = lseek(descriptor_.get(), 0, SEEK_CUR);
  require_written(size);
  char* const start = out.reserve_tail(static_cast<std::size_t>(size));
  for (off_t offset = 0; offset < size;) {
    const ssize_t count =
        pread(descriptor_.get(), start + offset, static_cast<std::size_t>(size - offset), offset);
    require_written(count - 1);
    offset += count;
  }
  out.set_end(start + size);
  rewind();
  if (size > kMaxKeptBytes) {
    require_written(ftruncate(descriptor_.get(), 0));
  }
}

}  // namespace wavetile::io
