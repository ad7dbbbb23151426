#include "io/file/alignment_reader.hpp"

#include <fcntl.h>
#include <htslib/cram.h>
#include <htslib/hfile.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <new>
#include <system_error>
#include <tuple>
#include <utility>

#include "io/file/errors.hpp"
#include "io/file/gzip_decoder.hpp"
#include "io/file/warnings.hpp"
#include "support/prefetch_pipeline.hpp"

namespace wavetile::io {
namespace {

// The size of CRAM 3's end-of-file marker.
constexpr std::int64_t kTailBytes = 38;

// For a reference that it was not given, htslib downloads the sequence that the M5 or UR tag
// identifies. `header` is the decoder's own copy, so the output keeps the tags.
void remove_reference_locations(sam_hdr_t* header) {
  for (int id = 0; id < sam_hdr_nref(header); ++id) {
    const std::string name = sam_hdr_tid2name(header, id);
    for (const char* tag : {"M5", "UR"}) {
      while (sam_hdr_remove_tag_id(header, "SQ", "SN", name.c_str(), tag) > 0) {
      }
    }
  }
}

}  // namespace

BamRecord make_bam_record() {
  BamRecord record(bam_init1());
  if (!record) {
    throw std::bad_alloc();
  }
  return record;
}

AlignmentReader::AlignmentReader(RawInput& input, int thread_count)
    : input_(&input), thread_count_(thread_count) {
  try {
    open_file();
  } catch (...) {
    stop_forwarding();
    throw;
  }
}

AlignmentReader::~AlignmentReader() { stop_forwarding(); }

FileDescriptor AlignmentReader::open_descriptor() {
  if (starts_with_gzip(*input_)) {
    decoder_ = make_gzip_decoder(*input_);
    pipeline_ = start_decoding(*decoder_, *input_, thread_count_);
  } else if (input_->size()) {
    lseek(input_->get_descriptor().get(), 0, SEEK_SET);
    return FileDescriptor(fcntl(input_->get_descriptor().get(), F_DUPFD_CLOEXEC, 0));
  }
  std::array<int, 2> sockets{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, sockets.data()) != 0) {
    return FileDescriptor();
  }
  read_socket_ = FileDescriptor(sockets[0]);
  forwarder_ = std::thread(&AlignmentReader::forward_input, this, FileDescriptor(sockets[1]));
  return FileDescriptor(fcntl(read_socket_.get(), F_DUPFD_CLOEXEC, 0));
}

// Returns false if the reader has closed the socket.
bool AlignmentReader::send_bytes(const FileDescriptor& socket, std::string_view bytes) {
  tail_.append(bytes.substr(bytes.size() - std::min<std::size_t>(bytes.size(), kTailBytes)));
  tail_.erase_front(tail_.size() - std::min<std::size_t>(tail_.size(), kTailBytes));
  while (!bytes.empty()) {
    const ssize_t count =
        TEMP_FAILURE_RETRY(send(socket.get(), bytes.data(), bytes.size(), MSG_NOSIGNAL));
    if (count < 0) {
      return false;
    }
    bytes.remove_prefix(static_cast<std::size_t>(count));
  }
  return true;
}

void AlignmentReader::forward_input(FileDescriptor socket) {
  try {
    if (pipeline_) {
      for (auto chunk = pipeline_->pop(); chunk && send_bytes(socket, chunk->text.view());
           chunk = pipeline_->pop()) {
        if (chunk->error) {
          std::rethrow_exception(chunk->error);
        }
        lacks_end_marker_ = chunk->lacks_end_marker;
      }
    } else {
      for (auto bytes = input_->peek(1); !bytes.empty() && send_bytes(socket, bytes);
           bytes = input_->peek(1)) {
        input_->skip(bytes.size());
      }
    }
  } catch (...) {
    if (!is_stopping_) {
      forwarder_error_ = std::current_exception();
    }
  }
}

void AlignmentReader::stop_forwarding() {
  if (pipeline_ || forwarder_.joinable()) {
    is_stopping_ = true;
    input_->cancel();
  }
  if (forwarder_.joinable()) {
    shutdown(read_socket_.get(), SHUT_RDWR);
    forwarder_.join();
  }
  pipeline_.reset();
}

// htslib would interpret a path as a URL, so it is given only a descriptor.
void AlignmentReader::open_file() {
  FileDescriptor descriptor = open_descriptor();
  std::unique_ptr<hFILE, void (*)(hFILE*)> stream(
      descriptor.is_open() ? hdopen(descriptor.get(), "r") : nullptr, hclose_abruptly);
  if (!stream) {
    throw ReadError(format_system_error(input_->name()));
  }
  descriptor.release();
  // Opening another format, such as an htsget ticket, could follow its URLs.
  htsFormat format{};
  if (hts_detect_format(stream.get(), &format) != 0 ||
      (format.format != sam && format.format != bam && format.format != cram)) {
    throw_error("the file is not SAM, BAM or CRAM");
  }
  file_.reset(hts_hopen(stream.get(), "-", "r"));
  if (file_) {
    std::ignore = stream.release();
    header_.reset(sam_hdr_read(file_.get()));
  }
  if (!header_ || (format.format == cram &&
                   sam_hdr_count_lines(cram_fd_get_header(file_->fp.cram), "SQ") < 0)) {
    throw_error("the header is truncated or corrupt");
  }
  if (const char* text = sam_hdr_str(header_.get())) {
    header_text_ = text;
  }
  if (format.format == cram) {
    remove_reference_locations(cram_fd_get_header(file_->fp.cram));
  }
}

bool AlignmentReader::read(bam1_t& record) {
  if (!std::exchange(has_started_, true) && thread_count_ > 1 && file_->format.format == cram &&
      hts_set_threads(file_.get(), thread_count_) != 0) {
    throw std::system_error(std::make_error_code(std::errc::resource_unavailable_try_again));
  }
  const int status = sam_read1(file_.get(), header_.get(), &record);
  if (status >= 0) {
    ++record_count_;
    return true;
  }
  if (status < -1) {
    throw_error("after record " + std::to_string(record_count_) +
                ", the file is truncated or corrupt" +
                (file_->format.format == cram && sam_hdr_nref(header_.get()) > 0
                     ? ", or its reference is missing or differs from the one that it was made with"
                     : ""));
  }
  validate_end();
  return false;
}

// With threads, htslib does not reliably report a missing end-of-file marker of CRAM.
void AlignmentReader::validate_end() {
  using namespace std::string_view_literals;
  constexpr auto kCramMarkerPosition = "\340EOF"sv;
  stop_forwarding();
  if (forwarder_error_) {
    std::rethrow_exception(forwarder_error_);
  }
  if (const auto size = input_->size(); size && !decoder_) {
    tail_.clear();
    input_->read_at(tail_, std::max<std::int64_t>(*size - kTailBytes, 0), kTailBytes);
  }
  if (file_->format.format == cram &&
      tail_.view().find(kCramMarkerPosition) == std::string_view::npos) {
    throw_error("after record " + std::to_string(record_count_) +
                ", the file is truncated or corrupt");
  }
  if (lacks_end_marker_) {
    report_warning(input_->name() + kMissingEndMarkerSuffix);
  }
}

void AlignmentReader::throw_error(const std::string& cause) {
  stop_forwarding();
  if (forwarder_error_) {
    std::rethrow_exception(forwarder_error_);
  }
  input_->validate_size();
  throw ReadError(input_->name() + ": " + cause);
}

}  // namespace wavetile::io
