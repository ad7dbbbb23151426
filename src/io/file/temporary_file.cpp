#include "io/file/temporary_file.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>

#include "io/file/errors.hpp"

namespace wavetile::io {

std::string get_temporary_directory() {
  const char* variable = std::getenv("TMPDIR");
  return variable != nullptr && *variable != '\0' ? variable : "/tmp";
}

TemporaryFile::TemporaryFile(const std::string& input_name)
    : error_prefix_("cannot copy " + input_name + " into " + get_temporary_directory() +
                    " (TMPDIR sets the directory)") {
  std::string path = get_temporary_directory() + "/wavetile-XXXXXX";
  descriptor_ = FileDescriptor(mkostemp(path.data(), O_CLOEXEC));
  check(descriptor_.is_open());
  unlink(path.c_str());
}

void TemporaryFile::append(std::string_view bytes) {
  std::int64_t end = size_;
  while (!bytes.empty()) {
    const ssize_t count =
        TEMP_FAILURE_RETRY(pwrite(descriptor_.get(), bytes.data(), bytes.size(), end));
    check(count > 0);
    bytes.remove_prefix(static_cast<std::size_t>(count));
    end += count;
  }
  size_ = end;
}

std::size_t TemporaryFile::read_at(char* out, std::size_t count, std::int64_t offset) const {
  count = std::min(count, static_cast<std::size_t>(size_ - offset));
  const ssize_t read_count = TEMP_FAILURE_RETRY(pread(descriptor_.get(), out, count, offset));
  check(read_count > 0);
  return static_cast<std::size_t>(read_count);
}

void TemporaryFile::clear() {
  check(ftruncate(descriptor_.get(), 0) == 0);
  size_ = 0;
}

void TemporaryFile::check(bool is_success) const {
  if (!is_success) {
    throw WriteError(format_system_error(error_prefix_));
  }
}

}  // namespace wavetile::io
