#pragma once

#include <chrono>
#include <memory>
#include <vector>

#include "cli/settings.hpp"
#include "cli/submitted_chunk.hpp"
#include "cli/submitter.hpp"
#include "cli/totals.hpp"
#include "cli/writer.hpp"

namespace wavetile::cli {

/// Streams a source through an aligner into the outputs: a `Submitter`, a queue and a `Writer`.
///
/// After an error, do not destroy it: a thread may be blocked on a pipe or in a failed device.
class Pipeline {
 public:
  /// Starts at once. The arguments must outlive it.
  Pipeline(const Settings& settings, io::Source& source, Aligner& aligner, io::Format& format,
           std::vector<io::OutputFile*> outputs);

  /// If every result is written within `timeout`, ends the output and returns true. Rethrows the
  /// error of any stage; of several in the input, the first.
  bool wait_for_completion(std::chrono::milliseconds timeout);
  [[nodiscard]] Totals get_totals() const { return writer_.get_totals(); }

 private:
  StageNanoseconds times_{};
  ChunkPool pool_;
  io::BoundedQueue<SubmittedChunk> queue_;
  Writer writer_;
  std::unique_ptr<Submitter> submitter_;
};

}  // namespace wavetile::cli
