#include "io/file/input_pipe.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <map>
#include <utility>

#include "io/file/errors.hpp"
#include "io/file/warnings.hpp"

namespace wavetile::io {
namespace {

constexpr int kPipeCapacityBytes = 1 << 20;
// How long a read waits before it drains other pipes.
constexpr std::chrono::milliseconds kStallTimeout{250};
// How soon a blocked read notices its cancellation.
constexpr int kPollMilliseconds = 20;

struct Registry {
  std::mutex mutex;
  std::map<std::pair<dev_t, ino_t>, std::weak_ptr<InputPipe>> fifos;
};

Registry& get_registry() {
  static Registry registry;
  return registry;
}

std::vector<std::shared_ptr<InputPipe>> get_open_fifos() {
  std::vector<std::shared_ptr<InputPipe>> fifos;
  const std::scoped_lock lock(get_registry().mutex);
  for (const auto& [key, entry] : get_registry().fifos) {
    if (auto fifo = entry.lock()) {
      fifos.push_back(std::move(fifo));
    }
  }
  return fifos;
}

// A FIFO that has had no writer yet is not readable, although `read` would report its end.
bool poll_readable(int descriptor, int timeout_milliseconds) {
  pollfd request{.fd = descriptor, .events = POLLIN, .revents = 0};
  return poll(&request, 1, timeout_milliseconds) > 0;
}

}  // namespace

InputPipe::InputPipe(FileDescriptor descriptor, std::string name)
    : descriptor_(std::move(descriptor)), name_(std::move(name)) {}

std::shared_ptr<InputPipe> InputPipe::open(FileDescriptor descriptor, const std::string& name) {
  struct stat status{};
  const bool is_fifo = fstat(descriptor.get(), &status) == 0 && S_ISFIFO(status.st_mode);
  std::shared_ptr<InputPipe> pipe(new InputPipe(std::move(descriptor), name));
  if (is_fifo) {
    const std::scoped_lock lock(get_registry().mutex);
    std::weak_ptr<InputPipe>& entry = get_registry().fifos[{status.st_dev, status.st_ino}];
    if (auto existing = entry.lock()) {
      return existing;
    }
    entry = pipe;
    fcntl(pipe->descriptor_.get(), F_SETPIPE_SZ, kPipeCapacityBytes);  // Only affects speed.
  }
  return pipe;
}

std::size_t InputPipe::read(std::span<char> out, const std::atomic<bool>& is_cancelled) {
  const Deadline stall_deadline = Deadline::clock::now() + kStallTimeout;
  while (!is_cancelled) {
    if (const auto count = try_read(out)) {
      return *count;
    }
    if (Deadline::clock::now() < stall_deadline) {
      poll_readable(descriptor_.get(), kPollMilliseconds);
    } else {
      drain_others_and_wait();
    }
  }
  return 0;
}

bool InputPipe::wait_until_readable(Deadline deadline) {
  if (const std::scoped_lock lock(mutex_); has_spooled_bytes()) {
    return true;
  }
  const auto timeout =
      std::chrono::ceil<std::chrono::milliseconds>(deadline - Deadline::clock::now());
  return poll_readable(descriptor_.get(), std::max(0, static_cast<int>(timeout.count())));
}

bool InputPipe::has_spooled_bytes() const {
  return (spool_ && spool_->size() > 0) || unspooled_offset_ < unspooled_.size();
}

std::optional<std::size_t> InputPipe::try_read(std::span<char> out) {
  const std::scoped_lock lock(mutex_);
  std::optional<std::size_t> count;
  if (spool_ && spool_->size() > 0) {
    count = spool_->read_at(out.data(), out.size(), spool_offset_);
    spool_offset_ += static_cast<std::int64_t>(*count);
    if (spool_offset_ == spool_->size()) {
      spool_->clear();
      spool_offset_ = 0;
    }
  } else if (has_spooled_bytes()) {
    count = unspooled_.view().copy(out.data(), out.size(), unspooled_offset_);
    unspooled_offset_ += *count;
  } else {
    count = try_read_descriptor(out);
  }
  is_reader_waiting_ = !count;
  return count;
}

std::optional<std::size_t> InputPipe::try_read_descriptor(std::span<char> out) {
  if (!poll_readable(descriptor_.get(), 0)) {
    return std::nullopt;
  }
  // NOLINTNEXTLINE(clang-analyzer-unix.BlockInCriticalSection): poll found it readable.
  const ssize_t count = TEMP_FAILURE_RETRY(::read(descriptor_.get(), out.data(), out.size()));
  if (count < 0 && errno != EAGAIN) {
    throw ReadError(format_system_error(name_));
  }
  return count < 0 ? std::nullopt : std::optional(static_cast<std::size_t>(count));
}

void InputPipe::drain_others_and_wait() {
  std::vector<pollfd> requests{{.fd = descriptor_.get(), .events = POLLIN, .revents = 0}};
  const std::vector<std::shared_ptr<InputPipe>> fifos = get_open_fifos();
  for (const std::shared_ptr<InputPipe>& other : fifos) {
    if (other->drain()) {
      requests.push_back({.fd = other->descriptor_.get(), .events = POLLIN, .revents = 0});
    }
  }
  poll(requests.data(), requests.size(), kPollMilliseconds);
}

// Moves the available bytes to the spool. Returns whether more may follow.
bool InputPipe::drain() {
  const std::scoped_lock lock(mutex_);
  if (is_reader_waiting_ || !is_drainable_) {
    return false;
  }
  char* const start = unspooled_.reserve_tail(kPipeCapacityBytes);
  const auto count = try_read_descriptor({start, kPipeCapacityBytes});
  unspooled_.set_end(start + count.value_or(0));
  is_drainable_ = count != 0U;
  if (unspooled_.size() > 0) {
    try {
      (spool_ ? *spool_ : spool_.emplace(name_)).append(unspooled_.view());
      unspooled_.clear();
    } catch (const WriteError& error) {
      // The stalled writer may only be slow, so the run can still succeed.
      is_drainable_ = false;
      report_warning(std::string(error.what()) +
                     "; if one process writes the input pipes in turn, the run will block");
    }
  }
  return is_drainable_;
}

}  // namespace wavetile::io
