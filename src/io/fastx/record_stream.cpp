#include "io/fastx/record_stream.hpp"

#include <algorithm>
#include <utility>

#include "io/file/errors.hpp"
#include "support/prefetch_pipeline.hpp"

namespace wavetile::io {
namespace {

// Makes the block's records from its layout, and joins wrapped lines.
bool make_records(const std::shared_ptr<RecordBlock>& block) {
  const FileLayout& layout = block->source.layout;
  const TextChunk& chunk = block->source.text;
  ByteBuffer& joined = block->joined_lines;
  const auto get_text = [&](Span extent) {
    return Span{extent.begin - chunk.offset, extent.end - chunk.offset}.get_substring(
        chunk.text.view());
  };
  const auto join_lines = [&](const SequenceLines& lines, std::int64_t length) {
    const std::string_view text = lines.empty() ? "" : get_text(lines.get_extent({0, length}));
    if (std::ssize(text) <= length) {
      return text;
    }
    // Capacity for the whole chunk, so that no later record moves this one.
    char* const start = joined.reserve_tail(chunk.text.size() - joined.size());
    lines.copy_letters({0, length}, text.data(), start);  // NOLINT(*-suspicious-stringview-data-*)
    joined.set_end(start + length);
    return std::string_view(start, start + length);
  };

  joined.clear();
  block->bases = 0;
  block->records.clear();
  block->records.reserve(layout.records.size());
  for (const RecordLayout& record : layout.records) {
    block->records.push_back(
        {.name = get_text(record.get_name()),
         .comment = get_text(record.get_comment()),
         .bases = join_lines(layout.get_bases(record), record.length),
         .qualities = join_lines(layout.get_qualities(record), record.length)});
    block->bases += record.length;
  }
  return true;
}

}  // namespace

RecordStream::RecordStream(const InputPath& path, int thread_count, std::int64_t block_bytes)
    : reader_(path, thread_count, BamInput::convert_to_fastq),
      thread_count_(thread_count),
      block_bytes_(block_bytes) {}

RecordStream::~RecordStream() { reader_.cancel(); }

void RecordStream::start() {
  using Pipeline = PrefetchPipeline<BlockPointer>;
  if (pipeline_) {
    return;
  }
  if (!file().is_seekable()) {
    pipeline_ = std::make_unique<Pipeline>(
        std::min(thread_count_, 2),
        [this](BlockPointer& block) { return read_sequentially(block); },
        Pipeline::Stages{{StageOrder::parallel, make_records}});
    return;
  }
  const auto assign = [this](BlockPointer& block) {
    if (!range_scanner_) {
      range_scanner_.emplace(reader_, block_bytes_, Retain::text);
    }
    block = std::make_shared<RecordBlock>();
    return range_scanner_->assign_range(block->source);
  };
  const auto scan = [this](const BlockPointer& block) {
    range_scanner_->scan_speculatively(block->source);
    return make_records(block);
  };
  const auto commit = [this](const BlockPointer& block) {
    if (!range_scanner_->commit(block->source)) {
      make_records(block);
    }
    block->progress =
        static_cast<double>(block->source.end) / static_cast<double>(file().size().value_or(1));
    return !block->source.error;
  };
  pipeline_ = std::make_unique<Pipeline>(
      thread_count_, assign,
      Pipeline::Stages{{StageOrder::parallel, scan}, {StageOrder::sequential, commit}});
}

bool RecordStream::read_sequentially(BlockPointer& block) {
  if (is_read_complete_) {
    return false;
  }
  block = std::make_shared<RecordBlock>();
  ScannedRange& scanned = block->source;
  const Deadline deadline = get_chunk_deadline();
  const auto get_complete_bytes = [&] {
    return std::max<std::int64_t>(scanner_.get_complete_end() - reader_.offset(), 0);
  };
  try {
    while (!scanner_.is_done() &&
           (!scanner_.has_records() ||
            (get_complete_bytes() < block_bytes_ && file().wait_until_readable(deadline)))) {
      read_and_scan(reader_, scanner_, Retain::text);
    }
    if (const auto& error = scanner_.get_error()) {
      reader_.throw_error(static_cast<std::size_t>(error->offset - reader_.offset()), error->cause);
    }
  } catch (const ReadError&) {
    scanned.error = std::current_exception();
  }
  is_read_complete_ = scanner_.is_done() || scanned.error;
  scanned.layout = scanner_.take_layout();
  reader_.take(static_cast<std::size_t>(get_complete_bytes()), scanned.text);
  block->progress = file().get_progress();
  return true;
}

bool RecordStream::wait_until_readable(Deadline deadline) const {
  return file().size() || !pipeline_ || pipeline_->wait_until(deadline);
}

std::shared_ptr<const RecordBlock> RecordStream::next() {
  start();
  while (!error_) {
    BlockPointer block = pipeline_->pop().value_or(nullptr);
    if (!block) {
      return nullptr;
    }
    error_ = block->source.error;
    if (!block->records.empty()) {
      return block;
    }
  }
  std::rethrow_exception(error_);
}

std::string RecordStream::format_location(const RecordBlock& block, std::size_t record_index,
                                          std::int64_t position) const {
  const RecordLayout& record = block.source.layout.records.at(record_index);
  const std::int64_t offset = position < 0 || position >= record.length
                                  ? record.header
                                  : block.source.layout.get_bases(record).get_offset(position);
  const TextChunk& chunk = block.source.text;
  return reader_.format_location(
      chunk, chunk.text.view().substr(static_cast<std::size_t>(offset - chunk.offset)));
}

}  // namespace wavetile::io
