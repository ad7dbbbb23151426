#pragma once

#include <htslib/sam.h>

#include <atomic>
#include <cstdint>
#include <exception>
#include <memory>
#include <string>
#include <string_view>
#include <thread>

#include "io/file/decoder.hpp"
#include "io/file/file_descriptor.hpp"
#include "io/file/raw_input.hpp"

namespace wavetile::io {

struct HtsDeleter {
  void operator()(bam1_t* record) const { bam_destroy1(record); }
  void operator()(sam_hdr_t* header) const { sam_hdr_destroy(header); }
  void operator()(htsFile* file) const { hts_close(file); }
};
using BamRecord = std::unique_ptr<bam1_t, HtsDeleter>;

/// Throws `std::bad_alloc`.
BamRecord make_bam_record();

/// Reads the records of a SAM, BAM or CRAM file or pipe through htslib, and decompresses them on
/// `thread_count` threads. It never accesses the network. Its functions throw `ReadError`. One
/// thread at a time may use it.
class AlignmentReader {
 public:
  /// Reads the header. `input` must be unconsumed, and must outlive the reader.
  AlignmentReader(RawInput& input, int thread_count);
  ~AlignmentReader();
  AlignmentReader(const AlignmentReader&) = delete;
  AlignmentReader& operator=(const AlignmentReader&) = delete;
  AlignmentReader(AlignmentReader&&) = delete;
  AlignmentReader& operator=(AlignmentReader&&) = delete;

  [[nodiscard]] sam_hdr_t& get_header() const { return *header_; }
  [[nodiscard]] const std::string& get_header_text() const { return header_text_; }
  /// For `set_cram_reference`, which aligned CRAM needs before its first record is read.
  [[nodiscard]] htsFile& get_file() const { return *file_; }

  /// Reads the next record, or returns false at the end.
  bool read(bam1_t& record);
  /// The number of records read.
  [[nodiscard]] std::int64_t get_record_count() const { return record_count_; }

 private:
  FileDescriptor open_descriptor();
  void forward_input(FileDescriptor socket);
  bool send_bytes(const FileDescriptor& socket, std::string_view bytes);
  void open_file();
  void validate_end();
  void stop_forwarding();
  [[noreturn]] void throw_error(const std::string& cause);

  RawInput* input_;
  int thread_count_;
  // Only for gzip and BGZF. htslib's threaded readers of BGZF and SAM hang or crash when they
  // cannot create a thread.
  std::unique_ptr<Decoder> decoder_;
  std::unique_ptr<PrefetchPipeline<DecodedChunk>> pipeline_;
  bool lacks_end_marker_ = false;
  // htslib reads only descriptors, so a thread copies a pipe or the decoded bytes to a socket.
  std::thread forwarder_;
  FileDescriptor read_socket_;
  std::exception_ptr forwarder_error_;
  ByteBuffer tail_;  // The last bytes of the input.
  std::atomic<bool> is_stopping_ = false;
  std::unique_ptr<htsFile, HtsDeleter> file_;
  std::unique_ptr<sam_hdr_t, HtsDeleter> header_;
  std::string header_text_;
  std::int64_t record_count_ = 0;
  bool has_started_ = false;
};

}  // namespace wavetile::io
