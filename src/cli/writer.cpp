#include "cli/writer.hpp"

#include <algorithm>
#include <cstddef>
#include <span>
#include <utility>

#include "check/checker.hpp"
#include "cli/exit.hpp"
#include "cli/limits.hpp"
#include "cli/log.hpp"

namespace wavetile::cli {

Writer::Writer(const Settings& settings, io::Format& format, std::vector<io::OutputFile*> outputs,
               ChunkPool& pool, io::BoundedQueue<SubmittedChunk>& queue, StageNanoseconds& times)
    : settings_(settings),
      format_(format),
      outputs_(std::move(outputs)),
      pool_(pool),
      queue_(queue),
      times_(times) {
  segment_options_.scoring = settings.options.scoring;
  if (settings.refines_spans()) {
    segment_options_.mode = mapping::SegmentMode::refined;
    segment_options_.extension_aligner = &extension_aligner_.emplace(
        mapping::make_extension_options(settings.options, settings.zdrop));
    segment_options_.inversion_aligner =
        &inversion_aligner_.emplace(mapping::make_inversion_options(settings.options));
    segment_options_.zdrop = settings.zdrop;
  } else if (settings.realigns()) {
    segment_options_.mode = mapping::SegmentMode::pinned;
  }
  io::ByteBuffer header;
  format_.append_header(header);
  write_bytes(header);

  const auto bind = [this](void (Writer::*process)(Slot&)) {
    return [this, process](Slot& slot) {
      (this->*process)(slot);
      return true;
    };
  };
  pipeline_ = std::make_unique<io::OrderedPipeline<Slot>>(
      io::PipelineLimits{.thread_count = settings.get_thread_count(),
                         .chunk_count = kUnwrittenChunksPerThread * settings.get_thread_count()},
      [this](Slot& slot) { return pop_chunk(slot); },
      std::vector<io::OrderedPipeline<Slot>::Stage>{
          {io::StageOrder::parallel, bind(&Writer::format_chunk)},
          {io::StageOrder::sequential, bind(&Writer::write_chunk)}});
}

void Writer::write_trailer() {
  io::ByteBuffer trailer;
  format_.append_trailer(trailer);
  write_bytes(trailer);
}

Totals Writer::get_totals() const {
  const std::scoped_lock lock(mutex_);
  Totals totals = totals_;
  std::ranges::transform(times_, totals.stage_seconds.begin(),
                         [](std::int64_t time) { return static_cast<double>(time) * 1e-9; });
  return totals;
}

bool Writer::pop_chunk(Slot& slot) {
  std::optional<SubmittedChunk> chunk = queue_.pop();
  if (chunk) {
    slot.chunk = std::move(*chunk);
  }
  return chunk.has_value();
}

void Writer::format_chunk(Slot& slot) {
  SubmittedChunk& chunk = slot.chunk;
  Results results;
  io::AlignedChunk aligned;
  aligned.results = &results;
  aligned.input = chunk.input.get();
  try {
    {
      const StageTimer timer(times_, Stage::wait);
      results = chunk.results.get();
    }
    if (format_.get_needs().segments) {
      const StageTimer timer(times_, Stage::refine);
      const mapping::RefinementCounts counts =
          slot.segment_builder.build_segments(aligned, chunk.first_pair_index, segment_options_);
      chunk.counts.split_lines = counts.split_line_count;
      chunk.counts.unaligned_lines = counts.unaligned_line_count;
      chunk.counts.inversions = counts.inversion_count;
    }
  } catch (const LimitError& error) {
    throw PairLimitError(chunk.format_pair_location(error.pair()), error);
  }
  if (settings_.checks_results) {
    check_results(chunk, results);
  }
  if (settings_.has_filter()) {
    chunk.counts.filtered_pairs = std::ranges::count(results, Status::filtered, &Alignment::status);
  }

  const StageTimer timer(times_, Stage::format);
  slot.output.clear();
  format_.append_records(aligned, slot.output);
  if (chunk.reserved_bytes > kMaxReusedBytes) {
    chunk.input.reset();
    slot.segment_builder = {};
  } else if (chunk.input) {
    pool_.recycle(std::move(chunk.input));
  }
}

void Writer::check_results(SubmittedChunk& chunk, const Results& results) {
  const StageTimer timer(times_, Stage::check);
  Counts& counts = chunk.counts;
  for (std::size_t i = 0; i < results.size(); ++i) {
    const bool is_aligned = results[i].status == Status::aligned;
    const check::Verdict verdict = check::verify(
        settings_.options, chunk.input->pairs[i], results[i],
        is_aligned ? results.ops(i) : std::span<const std::uint32_t>{}, check::kDefaultMaxCells);
    ++(verdict == check::Verdict::correct      ? counts.correct_pairs
       : verdict == check::Verdict::suboptimal ? counts.suboptimal_pairs
       : verdict == check::Verdict::unproven   ? counts.unproven_pairs
                                               : counts.incorrect_pairs);
    if (verdict == check::Verdict::incorrect && counts.incorrect_pairs == 1) {  // One per chunk.
      log_error(chunk.format_pair_location(static_cast<std::int64_t>(i)) +
                ": the result is incorrect");
    }
  }
}

void Writer::write_chunk(Slot& slot) {
  {
    const StageTimer timer(times_, Stage::format);
    format_.encode_in_order(slot.output);
  }
  write_bytes(slot.output);
  if (std::ssize(slot.output) > kMaxReusedBytes) {
    slot.output = {};
  }
  pool_.adjust(-slot.chunk.reserved_bytes);
  const std::scoped_lock lock(mutex_);
  totals_ += slot.chunk.counts;
  totals_.progress = slot.chunk.progress;
}

void Writer::write_bytes(const io::ByteBuffer& bytes) {
  const StageTimer timer(times_, Stage::write);
  for (io::OutputFile* file : outputs_) {
    file->write(bytes.view());
  }
  const std::scoped_lock lock(mutex_);
  totals_.output_bytes += std::ssize(bytes);
}

}  // namespace wavetile::cli
