#include "io/file/output_file.hpp"

#include <fcntl.h>
#include <linux/magic.h>
#include <poll.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdio>
#include <filesystem>
#include <random>
#include <tuple>
#include <utility>

#include "io/file/errors.hpp"

namespace wavetile::io {
namespace {

namespace fs = std::filesystem;

// The paths of temporary files, where a signal handler can reach them.
// NOLINTNEXTLINE(*-avoid-non-const-global-variables)
std::array<std::atomic<const char*>, 8> temporary_paths{};

bool replace_temporary_path(const char* from, const char* to) {
  return std::ranges::any_of(temporary_paths, [&](std::atomic<const char*>& slot) {
    const char* expected = from;
    return slot.compare_exchange_strong(expected, to);
  });
}

// The file that a chain of symbolic links ends in, which need not exist. It is empty if the chain
// names a descriptor, as /dev/fd/3 does: the file behind one must not be replaced.
fs::path follow_links(fs::path path) {
  std::error_code error;
  while (fs::is_symlink(path, error)) {
    const fs::path directory = fs::canonical(fs::absolute(path).parent_path(), error);
    if (directory.native().starts_with("/proc/")) {
      return {};
    }
    path = directory / fs::read_symlink(path);
  }
  return path;
}

bool is_open_as(int descriptor, const struct stat& file) {
  struct stat opened{};
  return fstat(descriptor, &opened) == 0 && opened.st_dev == file.st_dev &&
         opened.st_ino == file.st_ino;
}

// Overwrites the existing file `destination`. Returns false, with `errno` set, on failure.
bool copy_content(int source, const std::string& destination) {
  constexpr std::size_t kStepBytes = 1 << 30;
  FileDescriptor out(open(destination.c_str(), O_WRONLY | O_TRUNC | O_CLOEXEC));
  ssize_t count = out.is_open() ? 1 : -1;
  for (off_t offset = 0; count > 0;) {
    count = TEMP_FAILURE_RETRY(sendfile(out.get(), source, &offset, kStepBytes));
  }
  return count == 0 && close(out.release()) == 0;
}

}  // namespace

OutputFile::OutputFile(int descriptor)
    : name_(descriptor == STDOUT_FILENO ? "standard output" : "standard error"),
      descriptor_(descriptor) {}

OutputFile::OutputFile(const std::string& path) : OutputFile(STDOUT_FILENO) {
  if (path == "-") {
    return;
  }
  name_ = path;
  struct stat existing{};
  const bool exists = stat(path.c_str(), &existing) == 0;
  if (!exists && errno != ENOENT) {
    throw WriteError(format_system_error(name_));
  }
  destination_ = follow_links(path);
  if (!exists || (S_ISREG(existing.st_mode) && !destination_.empty())) {
    if (exists && faccessat(AT_FDCWD, path.c_str(), W_OK, AT_EACCESS) != 0) {
      throw WriteError(format_system_error(name_));
    }
    if (!open_temporary()) {
      if (!exists || (errno != EACCES && errno != EPERM && errno != EROFS)) {
        throw WriteError(format_system_error(name_));
      }
      open_directly(0);
      needs_truncation_ = true;
    } else if (exists) {  // Only root can change the owner, so failures are ignored.
      std::ignore = fchown(descriptor_, existing.st_uid, static_cast<gid_t>(-1));
      std::ignore = fchown(descriptor_, static_cast<uid_t>(-1), existing.st_gid);
      fchmod(descriptor_, existing.st_mode & ACCESSPERMS);
    }
    return;
  }
  for (const int standard : {STDOUT_FILENO, STDERR_FILENO}) {
    if (destination_.empty() && is_open_as(standard, existing)) {
      descriptor_ = standard;
      return;
    }
  }
  open_directly(O_APPEND);
}

void OutputFile::open_directly(int flags) {
  owner_ = FileDescriptor(open(name_.c_str(), O_WRONLY | O_CLOEXEC | flags));
  if (!owner_.is_open()) {
    throw WriteError(format_system_error(name_));
  }
  descriptor_ = owner_.get();
}

// Returns false, with `errno` set, on failure.
bool OutputFile::open_temporary() {
  std::random_device random;
  temporary_ = fs::path(destination_)
                   .replace_filename(".wavetile-" + std::to_string(random()) +
                                     std::to_string(random()) + ".part");
  replace_temporary_path(nullptr, temporary_.c_str());
  descriptor_ = open(temporary_.c_str(), O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, DEFFILEMODE);
  owner_ = FileDescriptor(descriptor_);
  has_temporary_ = owner_.is_open();
  if (!has_temporary_) {
    unregister_temporary();
  }
  return has_temporary_;
}

void OutputFile::unregister_temporary() noexcept {
  replace_temporary_path(temporary_.c_str(), nullptr);
  has_temporary_ = false;
}

OutputFile::~OutputFile() {
  if (has_temporary_) {
    unlink(temporary_.c_str());
    unregister_temporary();
  }
}

void OutputFile::truncate_once() {
  if (std::exchange(needs_truncation_, false) && ftruncate(descriptor_, 0) != 0) {
    throw WriteError(format_system_error(name_));
  }
}

void OutputFile::write(std::string_view bytes) {
  while (!bytes.empty()) {
    truncate_once();
    const ssize_t written = ::write(descriptor_, bytes.data(), bytes.size());
    if (written >= 0) {
      bytes.remove_prefix(static_cast<std::size_t>(written));
    } else if (errno == EAGAIN) {  // The pipe was inherited in non-blocking mode.
      pollfd request{.fd = descriptor_, .events = POLLOUT, .revents = 0};
      poll(&request, 1, -1);
    } else if (errno != EINTR) {
      throw WriteError(format_system_error(name_));
    }
  }
}

void OutputFile::reserve(std::int64_t bytes) {
  constexpr std::int64_t kStep = 4 << 20;  // Each call blocks concurrent writes.
  struct statfs system{};
  if (!has_temporary_ || fstatfs(descriptor_, &system) != 0 || system.f_type != TMPFS_MAGIC) {
    return;  // On a disk it could exhaust a quota that other writers share.
  }
  bytes = std::min(bytes, static_cast<std::int64_t>(system.f_bavail) * system.f_bsize / 8);
  for (std::int64_t done = 0; done + kStep <= bytes; done += kStep) {
    has_reserved_ = true;
    if (fallocate(descriptor_, FALLOC_FL_KEEP_SIZE, done, kStep) != 0) {
      return;
    }
  }
}

void OutputFile::commit() {
  truncate_once();
  if (has_reserved_ && ftruncate(descriptor_, lseek(descriptor_, 0, SEEK_CUR)) != 0) {
    throw WriteError(format_system_error(name_));
  }
  const FileDescriptor content(has_temporary_ ? fcntl(descriptor_, F_DUPFD_CLOEXEC, 0) : -1);
  // Network file systems report a full disk only when the file is closed.
  if (owner_.is_open() && close(owner_.release()) != 0) {
    throw WriteError(format_system_error(name_));
  }
  if (!has_temporary_) {
    return;
  }
  // From here on it holds the only complete copy, so no failure or signal may remove it.
  unregister_temporary();
  // A bind-mounted file cannot be replaced, nor can another user's file in a sticky directory.
  if (std::rename(temporary_.c_str(), destination_.c_str()) != 0) {
    if (!copy_content(content.get(), destination_)) {
      throw WriteError(format_system_error(name_) + "; the complete output is in " + temporary_);
    }
    unlink(temporary_.c_str());
  }
}

bool OutputFile::is_broken_pipe() const {
  pollfd request{.fd = descriptor_, .events = 0, .revents = 0};
  return poll(&request, 1, 0) > 0 && (request.revents & POLLERR) != 0;
}

void OutputFile::discard_all() noexcept {
  for (const std::atomic<const char*>& slot : temporary_paths) {
    if (const char* path = slot.load()) {
      unlink(path);
    }
  }
}

}  // namespace wavetile::io
