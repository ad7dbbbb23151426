#include "cli/submitter.hpp"

#include <algorithm>
#include <cstddef>
#include <functional>
#include <utility>

#include "cli/exit.hpp"
#include "cli/limits.hpp"
#include "io/file/errors.hpp"

namespace wavetile::cli {
namespace {

// Even an almost empty chunk holds buffers.
constexpr std::int64_t kMinChunkBytes = std::int64_t{64} << 10;

// The chunk that this thread reads into next. Its buffers are in this core's cache.
std::unique_ptr<io::InputChunk>& get_thread_chunk() {
  static thread_local std::unique_ptr<io::InputChunk> chunk;
  return chunk;
}

}  // namespace

Submitter::Submitter(const Settings& settings, io::Source& source, Aligner& aligner,
                     io::FormatNeeds needs, ChunkPool& pool,
                     io::BoundedQueue<SubmittedChunk>& queue, StageNanoseconds& times)
    : settings_(settings),
      source_(source),
      aligner_(aligner),
      pool_(pool),
      queue_(queue),
      times_(times),
      keeps_input_(needs.input || settings.checks_results),
      keeps_bases_(needs.bases || settings.checks_results || settings.refines_spans() ||
                   !source.has_separate_bases()),
      parses_sequentially_(settings.max_pair_count > 0 && !source.get_progress()),
      remaining_pair_count_(settings.max_pair_count),
      next_pair_index_(source.get_first_pair_index()),
      pipeline_(
          {.thread_count = settings.get_thread_count(), .chunk_count = kMaxUnsubmittedChunks},
          [this](Slot& slot) { return read_chunk(slot); }, make_stages(),
          [this] { queue_.close(); }) {}

Submitter::Stages Submitter::make_stages() {
  const auto bind = [this](void (Submitter::*process)(Slot&)) {
    return [this, process](Slot& slot) {
      (this->*process)(slot);
      return true;
    };
  };
  Stages stages;
  if (!parses_sequentially_) {
    stages.push_back({io::StageOrder::parallel, bind(&Submitter::parse_chunk)});
    if (settings_.max_pair_count > 0) {
      stages.push_back({io::StageOrder::sequential,
                        [this](Slot& slot) { return truncate_to_pair_limit(slot); }});
    }
  }
  stages.push_back({io::StageOrder::parallel, bind(&Submitter::submit_chunk)});
  stages.push_back({io::StageOrder::sequential, bind(&Submitter::enqueue_chunk)});
  return stages;
}

bool Submitter::read_chunk(Slot& slot) {
  if (parses_sequentially_ && remaining_pair_count_ == 0) {
    return false;
  }
  slot = {};
  SubmittedChunk& chunk = slot.chunk;
  chunk.reserved_bytes = io::kChunkBytes;
  pool_.reserve(chunk.reserved_bytes);
  chunk.input = get_thread_chunk() ? std::move(get_thread_chunk()) : pool_.take_chunk(source_);
  chunk.input->clear();
  {
    const StageTimer timer(times_, Stage::read);
    if (!source_.read_next_chunk(*chunk.input, io::kChunkBytes)) {
      return false;
    }
  }
  chunk.progress = source_.get_progress();
  if (parses_sequentially_) {
    parse_chunk(slot);
    truncate_to_pair_limit(slot);
  }
  return true;
}

void Submitter::parse_chunk(Slot& slot) {
  const StageTimer timer(times_, Stage::parse);
  try {
    source_.parse_chunk(*slot.chunk.input);
  } catch (const io::ReadError&) {
    slot.error = std::current_exception();
  }
}

// Drops what follows the last pair of `-n`, errors included. Returns false at that pair.
bool Submitter::truncate_to_pair_limit(Slot& slot) {
  std::vector<Pair>& pairs = slot.chunk.input->pairs;
  if (std::ssize(pairs) >= remaining_pair_count_) {
    pairs.resize(static_cast<std::size_t>(remaining_pair_count_));
    slot.error = nullptr;
  }
  remaining_pair_count_ -= std::ssize(pairs);
  return remaining_pair_count_ > 0;
}

void Submitter::submit_chunk(Slot& slot) {
  if (slot.error) {
    std::rethrow_exception(slot.error);
  }
  SubmittedChunk& chunk = slot.chunk;
  const io::InputChunk& input = *chunk.input;
  chunk.counts.pairs = std::ssize(input.pairs);
  chunk.counts.bases = count_bases(input.pairs);
  const std::int64_t kept_bytes =
      keeps_input_ ? (chunk.counts.pairs * kBytesPerPair) + input.extra_bytes : 0;
  const std::int64_t byte_count = std::max({kMinChunkBytes, chunk.counts.bases + kept_bytes,
                                            pool_.get_min_reservation(chunk.counts.pairs)});
  pool_.adjust(byte_count - std::exchange(chunk.reserved_bytes, byte_count));
  try {
    const StageTimer timer(times_, Stage::pack);
    slot.slow_pair_log = std::make_shared<SlowPairLog>();
    chunk.results = aligner_.submit(input.pairs,
                                    std::bind_front(&SlowPairLog::add_warning, slot.slow_pair_log));
  } catch (const InputError& error) {
    throw source_.make_read_error(input, error);
  } catch (const LimitError&) {
    slot.error = std::current_exception();
  }
  release_input(chunk);
}

// Gives the buffers that the writer does not need to this thread's next chunk.
void Submitter::release_input(SubmittedChunk& chunk) {
  std::unique_ptr<io::InputChunk>& next = get_thread_chunk();
  const bool is_reusable = chunk.reserved_bytes <= kMaxReusedBytes;
  if (!keeps_input_) {
    std::unique_ptr<io::InputChunk> input = std::move(chunk.input);
    if (is_reusable && next) {
      pool_.recycle(std::move(input));
    } else if (is_reusable) {
      next = std::move(input);
    }
  } else if (!keeps_bases_) {
    io::ByteBuffer bases = std::move(chunk.input->bases);
    if (is_reusable && !next) {
      next = pool_.take_chunk(source_);
      next->bases = std::move(bases);
    }
  }
}

void Submitter::enqueue_chunk(Slot& slot) {
  SubmittedChunk& chunk = slot.chunk;
  chunk.first_pair_index = std::exchange(next_pair_index_, next_pair_index_ + chunk.counts.pairs);
  try {
    if (slot.error) {
      std::rethrow_exception(slot.error);
    }
  } catch (const LimitError& error) {
    throw PairLimitError(chunk.format_pair_location(error.pair()), error);
  }
  slot.slow_pair_log->set_first_pair_index(chunk.first_pair_index);
  queue_.push(std::move(chunk));
}

}  // namespace wavetile::cli
