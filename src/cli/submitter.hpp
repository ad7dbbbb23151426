#pragma once

#include <cstdint>
#include <exception>
#include <memory>
#include <vector>

#include "cli/settings.hpp"
#include "cli/slow_pair_log.hpp"
#include "cli/submitted_chunk.hpp"
#include "cli/totals.hpp"
#include "io/output/format.hpp"
#include "io/pairs/source.hpp"
#include "support/bounded_queue.hpp"
#include "support/ordered_pipeline.hpp"
#include "wavetile/aligner.hpp"

namespace wavetile::cli {

/// The first half of the pipeline: reads, parses and submits chunks, and queues them in input
/// order. It never waits for a result, so the GPU always has a backlog.
class Submitter {
 public:
  /// Starts at once, and closes `queue` when it ends. The arguments must outlive it.
  Submitter(const Settings& settings, io::Source& source, Aligner& aligner, io::FormatNeeds needs,
            ChunkPool& pool, io::BoundedQueue<SubmittedChunk>& queue, StageNanoseconds& times);

  /// Rethrows the first error in input order, if it has ended with one.
  void rethrow_error() { pipeline_.wait_for({}); }

 private:
  struct Slot {
    SubmittedChunk chunk;
    std::shared_ptr<SlowPairLog> slow_pair_log;
    std::exception_ptr error;  // Deferred until `-n` has been applied and the pairs are numbered.
  };
  using Stages = std::vector<io::OrderedPipeline<Slot>::Stage>;

  Stages make_stages();
  bool read_chunk(Slot& slot);
  void parse_chunk(Slot& slot);
  bool truncate_to_pair_limit(Slot& slot);
  void submit_chunk(Slot& slot);
  void release_input(SubmittedChunk& chunk);
  void enqueue_chunk(Slot& slot);

  const Settings& settings_;
  io::Source& source_;
  Aligner& aligner_;
  ChunkPool& pool_;
  io::BoundedQueue<SubmittedChunk>& queue_;
  StageNanoseconds& times_;
  const bool keeps_input_;
  const bool keeps_bases_;
  /// With `-n`, a pipe is not read again until the previous chunk is known to have too few pairs.
  const bool parses_sequentially_;

  // Each belongs to one sequential stage.
  std::int64_t remaining_pair_count_;
  std::int64_t next_pair_index_;

  io::OrderedPipeline<Slot> pipeline_;  // Last, as its threads use all of the above.
};

}  // namespace wavetile::cli
