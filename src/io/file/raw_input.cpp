#include "io/file/raw_input.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>

#include "io/file/errors.hpp"

namespace wavetile::io {
namespace {

FileDescriptor open_descriptor(const std::string& path) {
  struct stat status{};
  const bool is_fifo = stat(path.c_str(), &status) == 0 && S_ISFIFO(status.st_mode);
  return FileDescriptor(
      path == "-" ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                  : open(path.c_str(), O_RDONLY | O_CLOEXEC | (is_fifo ? O_NONBLOCK : 0)));
}

}  // namespace

RawInput::RawInput(const InputPath& path)
    : name_(path.get_display_name()), descriptor_(open_descriptor(path.get_open_path())) {
  struct stat status{};
  if (!descriptor_.is_open() || fstat(descriptor_.get(), &status) != 0) {
    throw ReadError(format_system_error(name_));
  }
  const bool is_regular = S_ISREG(status.st_mode);
  if (is_regular && path.history->size.exchange(status.st_size) > status.st_size) {
    throw_shrink_error();
  }
  // Files under /proc report a size of 0, and standard input may have been read in part.
  if (is_regular && status.st_size > 0 && lseek(descriptor_.get(), 0, SEEK_CUR) == 0) {
    size_ = status.st_size;
  } else {
    pipe_ = InputPipe::open(std::move(descriptor_), name_);
  }
}

std::optional<double> RawInput::get_progress() const {
  if (!size_) {
    return std::nullopt;
  }
  return static_cast<double>(lseek(descriptor_.get(), 0, SEEK_CUR)) / static_cast<double>(*size_);
}

std::size_t RawInput::read(std::span<char> out) {
  const std::size_t count = buffer_.view().copy(out.data(), out.size(), buffer_offset_);
  skip(count);
  return count > 0 ? count : read_unbuffered(out);
}

std::string_view RawInput::peek(std::size_t count) {
  constexpr std::size_t kReadBytes = 256 << 10;
  while (buffer_.size() - buffer_offset_ < count) {
    buffer_.erase_front(std::exchange(buffer_offset_, 0));
    char* const start = buffer_.reserve_tail(kReadBytes);
    const std::size_t read_count = read_unbuffered({start, kReadBytes});
    if (read_count == 0) {
      break;
    }
    buffer_.set_end(start + read_count);
  }
  return buffer_.view().substr(buffer_offset_);
}

std::size_t RawInput::read_unbuffered(std::span<char> out) {
  if (pipe_) {
    const std::size_t count = pipe_->read(out, is_cancelled_);
    if (count == 0 && is_cancelled_) {
      throw ReadError(format_system_error(name_, ECANCELED));
    }
    return count;
  }
  const ssize_t count = TEMP_FAILURE_RETRY(::read(descriptor_.get(), out.data(), out.size()));
  if (count < 0) {
    throw ReadError(format_system_error(name_));
  }
  if (count == 0 && lseek(descriptor_.get(), 0, SEEK_CUR) < size_) {
    throw_shrink_error();
  }
  return static_cast<std::size_t>(count);
}

bool RawInput::wait_until_readable(Deadline deadline) const {
  return !pipe_ || buffer_offset_ < buffer_.size() || pipe_->wait_until_readable(deadline);
}

void RawInput::read_at(ByteBuffer& out, std::int64_t offset, std::int64_t count) const {
  const std::int64_t end = std::min(offset + count, size_.value_or(0));
  while (offset < end) {
    const auto remaining = static_cast<std::size_t>(end - offset);
    char* const start = out.reserve_tail(remaining);
    const ssize_t read_count =
        TEMP_FAILURE_RETRY(pread(descriptor_.get(), start, remaining, offset));
    if (read_count < 0) {
      throw ReadError(format_system_error(name_));
    }
    if (read_count == 0) {
      throw_shrink_error();
    }
    out.set_end(start + read_count);
    offset += read_count;
  }
}

void RawInput::validate_size() const {
  struct stat status{};
  if (size_ && fstat(descriptor_.get(), &status) == 0 && status.st_size < *size_) {
    throw_shrink_error();
  }
}

void RawInput::throw_shrink_error() const {
  throw ReadError(name_ + ": the file shrank while it was being read");
}

std::vector<std::unique_ptr<RawInput>> open_input_pipes(std::span<const std::string> paths) {
  std::vector<std::unique_ptr<RawInput>> pipes;
  for (const std::string& path : paths) {
    if (!InputPath(path).is_rereadable()) {
      pipes.push_back(std::make_unique<RawInput>(path));
    }
  }
  return pipes;
}

}  // namespace wavetile::io
