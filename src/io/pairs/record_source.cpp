#include "io/pairs/record_source.hpp"

#include <algorithm>
#include <utility>
#include <vector>

#include "io/fastx/record_stream.hpp"
#include "io/file/errors.hpp"

namespace wavetile::io {
namespace {

enum class Pairing : std::uint8_t { by_position, interleaved, one_target };

// A position among the records of a stream.
struct Cursor {
  std::shared_ptr<const RecordBlock> block;
  std::size_t index = 0;

  [[nodiscard]] std::size_t count_remaining() const {
    return block ? block->records.size() - index : 0;
  }
  [[nodiscard]] std::int64_t get_mean_length() const {
    return 1 + (block->bases / std::ssize(block->records));
  }
  // Reads the next block if this one is exhausted. Returns false at the end of the stream.
  bool refill(RecordStream& stream) {
    if (count_remaining() == 0) {
      *this = {.block = stream.next(), .index = 0};
    }
    return count_remaining() > 0;
  }
};

// Pairs whose queries are in one block, and whose targets are in one block.
struct PairRun {
  Cursor queries;
  Cursor targets;
  std::size_t pair_count = 0;
};

struct RecordPairChunk : InputChunk {
  std::vector<PairRun> runs;
};

class RecordSource : public Source {
 public:
  // With `Pairing::interleaved` the two streams are the same.
  RecordSource(Pairing pairing, InputPath query_path, int thread_count,
               std::shared_ptr<RecordStream> queries, std::shared_ptr<RecordStream> targets)
      : pairing_(pairing),
        query_path_(std::move(query_path)),
        thread_count_(thread_count),
        queries_(std::move(queries)),
        targets_(std::move(targets)),
        query_stride_(pairing == Pairing::interleaved ? 2 : 1),
        target_stride_(pairing == Pairing::one_target ? 0 : query_stride_) {
    if (pairing == Pairing::one_target) {
      read_only_target();
    }
  }

  [[nodiscard]] std::unique_ptr<InputChunk> create_chunk() const override {
    return std::make_unique<RecordPairChunk>();
  }

  bool read_next_chunk(InputChunk& chunk, std::int64_t byte_count) override {
    std::vector<PairRun>& runs = static_cast<RecordPairChunk&>(chunk).runs;
    runs.clear();
    const Deadline deadline = get_chunk_deadline();
    try {
      while (!error_ && byte_count > 0 && (runs.empty() || wait_for_run(deadline))) {
        PairRun run = pairing_ == Pairing::by_position   ? read_positional_run()
                      : pairing_ == Pairing::interleaved ? read_interleaved_run()
                                                         : read_one_target_run(byte_count);
        if (run.pair_count == 0) {
          break;
        }
        const auto pair_count = static_cast<std::int64_t>(run.pair_count);
        pair_count_ += pair_count;
        byte_count -= pair_count * (run.queries.get_mean_length() + run.targets.get_mean_length());
        progress_ = run.queries.block->progress;
        runs.push_back(std::move(run));
      }
    } catch (const ReadError&) {
      error_ = std::current_exception();
    }
    if (runs.empty() && error_) {
      std::rethrow_exception(error_);
    }
    return !runs.empty();
  }

  void parse_chunk(InputChunk& chunk) const override {
    for (const PairRun& run : static_cast<RecordPairChunk&>(chunk).runs) {
      for (std::size_t i = 0; i < run.pair_count; ++i) {
        const Record& query = run.queries.block->records[run.queries.index + (i * query_stride_)];
        const Record& target = run.targets.block->records[run.targets.index + (i * target_stride_)];
        chunk.pairs.push_back({.query = query.bases, .target = target.bases});
        chunk.labels.push_back({.query_name = query.name,
                                .target_name = target.name,
                                .query_qualities = query.qualities,
                                .query_comment = query.comment});
      }
    }
  }

  [[nodiscard]] std::string locate_error(const InputChunk& chunk,
                                         const InputError& error) const override {
    auto index = static_cast<std::size_t>(error.pair());
    auto run = static_cast<const RecordPairChunk&>(chunk).runs.begin();
    for (; index >= run->pair_count; ++run) {
      index -= run->pair_count;
    }
    const bool is_query = error.side() == Side::query;
    const Cursor& first = is_query ? run->queries : run->targets;
    const std::size_t stride = is_query ? query_stride_ : target_stride_;
    return (is_query ? queries_ : targets_)
        ->format_location(*first.block, first.index + (index * stride), error.position());
  }

  [[nodiscard]] std::optional<double> get_progress() const override {
    if (!queries_->file().size() || (pairing_ != Pairing::one_target && !targets_->file().size())) {
      return std::nullopt;
    }
    return progress_.value_or(0);
  }

  [[nodiscard]] std::shared_ptr<const SequenceDictionary> get_targets() const override {
    if (pairing_ != Pairing::one_target) {
      return nullptr;
    }
    const Record& target = target_.block->records.front();
    auto dictionary = std::make_shared<SequenceDictionary>();
    dictionary->add(target.name, std::ssize(target.bases));
    return dictionary;
  }

  [[nodiscard]] SamInputHeader get_sam_header() const override {
    return {query_path_.is_rereadable() ? read_sam_header(query_path_) : ""};
  }
  [[nodiscard]] ReadGroupIds scan_read_groups() const override {
    return scan_comments_for_read_groups(query_path_, thread_count_);
  }

 private:
  void read_only_target() {
    const std::string cause = ": --one-target needs one record, and ";
    if (!target_.refill(*targets_)) {
      throw ReadError(targets_->file().name() + cause + "there is none");
    }
    if (Cursor second{target_.block, 1}; second.refill(*targets_)) {
      throw ReadError(targets_->format_location(*second.block, second.index, -1) + cause +
                      "this is a second");
    }
  }

  // Returns whether another run is available by `deadline`.
  bool wait_for_run(Deadline deadline) {
    if (query_.count_remaining() == 0 &&
        !(queries_->wait_until_readable(deadline) && query_.refill(*queries_))) {
      return false;
    }
    const std::size_t target_count =
        pairing_ == Pairing::interleaved ? query_.count_remaining() - 1 : target_.count_remaining();
    return target_count > 0 || targets_->wait_until_readable(deadline);
  }

  PairRun read_positional_run() {
    targets_->start();
    const bool has_query = query_.refill(*queries_);
    if (has_query != target_.refill(*targets_)) {
      const Cursor& extra = has_query ? query_ : target_;
      throw ReadError(
          (has_query ? queries_ : targets_)->format_location(*extra.block, extra.index, -1) +
          ": unequal record counts: record " + std::to_string(pair_count_ + 1) +
          " has no partner, as " + (has_query ? targets_ : queries_)->file().name() + " has only " +
          std::to_string(pair_count_));
    }
    PairRun run{query_, target_, std::min(query_.count_remaining(), target_.count_remaining())};
    query_.index += run.pair_count;
    target_.index += run.pair_count;
    return run;
  }

  PairRun read_interleaved_run() {
    if (!query_.refill(*queries_)) {
      return {};
    }
    PairRun run{query_, {}, std::max<std::size_t>(query_.count_remaining() / 2, 1)};
    ++query_.index;
    if (!query_.refill(*queries_)) {
      throw ReadError(queries_->format_location(*run.queries.block, run.queries.index, -1) +
                      ": this query has no target, as the number of records is odd");
    }
    run.targets = query_;
    query_.index += (2 * run.pair_count) - 1;
    return run;
  }

  // A block of short queries with a long target would far exceed `byte_count`.
  PairRun read_one_target_run(std::int64_t byte_count) {
    if (!query_.refill(*queries_)) {
      return {};
    }
    const auto max_count = static_cast<std::size_t>(
        1 + (byte_count / (query_.get_mean_length() + target_.get_mean_length())));
    PairRun run{query_, target_, std::min(query_.count_remaining(), max_count)};
    query_.index += run.pair_count;
    return run;
  }

  Pairing pairing_;
  InputPath query_path_;
  int thread_count_;
  std::shared_ptr<RecordStream> queries_;
  std::shared_ptr<RecordStream> targets_;
  std::size_t query_stride_;
  std::size_t target_stride_;
  Cursor query_;
  Cursor target_;
  std::int64_t pair_count_ = 0;
  std::optional<double> progress_;
  std::exception_ptr error_;  // Deferred until the pairs before it have been read.
};

}  // namespace

std::unique_ptr<Source> open_record_pairs(const InputPath& queries, const InputPath& targets,
                                          int thread_count, std::int64_t block_bytes) {
  const int threads_per_file = (thread_count + 1) / 2;
  auto query_stream = std::make_shared<RecordStream>(queries, threads_per_file, block_bytes);
  return std::make_unique<RecordSource>(
      Pairing::by_position, queries, thread_count, std::move(query_stream),
      std::make_shared<RecordStream>(targets, threads_per_file, block_bytes));
}

std::unique_ptr<Source> open_interleaved(const InputPath& path, int thread_count,
                                         std::int64_t block_bytes) {
  const auto stream = std::make_shared<RecordStream>(path, thread_count, block_bytes);
  return std::make_unique<RecordSource>(Pairing::interleaved, path, thread_count, stream, stream);
}

std::unique_ptr<Source> open_one_target(const InputPath& queries, const InputPath& target,
                                        int thread_count) {
  auto query_stream = std::make_shared<RecordStream>(queries, thread_count, kChunkBytes);
  return std::make_unique<RecordSource>(Pairing::one_target, queries, thread_count,
                                        std::move(query_stream),
                                        std::make_shared<RecordStream>(target, 1, kChunkBytes));
}

}  // namespace wavetile::io
