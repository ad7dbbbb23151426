#include "cli/pipeline.hpp"

#include <algorithm>
#include <cstdint>
#include <limits>
#include <utility>

#include "cli/limits.hpp"

namespace wavetile::cli {

Pipeline::Pipeline(const Settings& settings, io::Source& source, Aligner& aligner,
                   io::Format& format, std::vector<io::OutputFile*> outputs)
    : pool_(std::min(kMaxBytesInFlight, std::max(io::kChunkBytes, available_memory() / 8))),
      queue_(std::numeric_limits<std::int64_t>::max()),  // `pool_` bounds it.
      writer_(settings, format, std::move(outputs), pool_, queue_, times_) {
  try {
    submitter_ = std::make_unique<Submitter>(settings, source, aligner, format.get_needs(), pool_,
                                             queue_, times_);
  } catch (...) {
    queue_.close();  // The destructor of `writer_` joins a thread that waits for it.
    throw;
  }
}

bool Pipeline::wait_for_completion(std::chrono::milliseconds timeout) {
  const bool is_complete = writer_.wait_for_completion(timeout);
  submitter_->rethrow_error();
  if (is_complete) {
    writer_.write_trailer();
  }
  return is_complete;
}

}  // namespace wavetile::cli
