#pragma once

#include <chrono>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "cli/settings.hpp"
#include "cli/submitted_chunk.hpp"
#include "cli/totals.hpp"
#include "io/file/output_file.hpp"
#include "io/output/format.hpp"
#include "mapping/segment_builder.hpp"
#include "support/bounded_queue.hpp"
#include "support/byte_buffer.hpp"
#include "support/ordered_pipeline.hpp"

namespace wavetile::cli {

/// The second half of the pipeline: waits for the results of queued chunks, checks, refines and
/// formats them in parallel, and writes them in order.
class Writer {
 public:
  /// Writes the header, and starts at once. The arguments must outlive it.
  Writer(const Settings& settings, io::Format& format, std::vector<io::OutputFile*> outputs,
         ChunkPool& pool, io::BoundedQueue<SubmittedChunk>& queue, StageNanoseconds& times);

  /// Returns whether the queue was closed and all its chunks were written within `timeout`.
  /// Rethrows the first error in input order.
  bool wait_for_completion(std::chrono::milliseconds timeout) {
    return pipeline_->wait_for(timeout);
  }
  void write_trailer();
  [[nodiscard]] Totals get_totals() const;

 private:
  struct Slot {
    SubmittedChunk chunk;
    mapping::SegmentBuilder segment_builder;
    io::ByteBuffer output;
  };

  bool pop_chunk(Slot& slot);
  void format_chunk(Slot& slot);
  void check_results(SubmittedChunk& chunk, const Results& results);
  void write_chunk(Slot& slot);
  void write_bytes(const io::ByteBuffer& bytes);

  const Settings& settings_;
  io::Format& format_;
  const std::vector<io::OutputFile*> outputs_;
  ChunkPool& pool_;
  io::BoundedQueue<SubmittedChunk>& queue_;
  StageNanoseconds& times_;
  std::optional<Aligner> extension_aligner_;
  std::optional<Aligner> inversion_aligner_;
  mapping::SegmentOptions segment_options_;

  mutable std::mutex mutex_;  // Guards `totals_`.
  Totals totals_;

  std::unique_ptr<io::OrderedPipeline<Slot>> pipeline_;  // Last, as its threads use the above.
};

}  // namespace wavetile::cli
