#include "io/paf/paf_source.hpp"

#include <algorithm>
#include <exception>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "io/fastx/sequence_index.hpp"
#include "io/paf/read_store.hpp"
#include "io/pairs/mapping_lookup.hpp"
#include "io/sequence/bases.hpp"

namespace wavetile::io {
namespace {

struct PafChunk final : InputChunk {
  std::vector<std::shared_ptr<const PafBlock>> line_blocks;  // Own the text of `table`.
  std::vector<const Record*> streamed_reads;  // For the first reads; the rest are in `index`.
  std::vector<std::shared_ptr<const RecordBlock>> read_blocks;  // Own `streamed_reads`.
  const SequenceIndex* index = nullptr;
  std::exception_ptr error;  // Follows `table`, which may have an earlier error.
};

// The spans that a chunk needs from each file, in the order of its lines.
struct FetchPlan {
  std::vector<Fetch> reads;
  std::vector<Fetch> targets;
  std::size_t streamed_count = 0;  // The first of `reads`, which are already copied.
  std::size_t read_id = 0;
  std::size_t reverse_base_count = 0;
};

template <class Block>
void retain_block(const std::shared_ptr<const Block>& block,
                  std::vector<std::shared_ptr<const Block>>& blocks) {
  if (blocks.empty() || blocks.back() != block) {
    blocks.push_back(block);
  }
}

std::span<Mapping> get_mutable_mappings(MappingTable& table, const Read& read) {
  return std::span(table.mappings)
      .subspan(static_cast<std::size_t>(read.mapping_range.begin),
               static_cast<std::size_t>(read.mapping_range.size()));
}

void set_context_spans(Mapping& mapping, const FlankLimits& limits) {
  const std::int64_t head = std::min(mapping.query.begin, limits.max_query_length);
  const std::int64_t tail =
      std::min(mapping.query_length - mapping.query.end, limits.max_query_length);
  const std::int64_t before = limits.get_target_length(mapping.is_reverse ? tail : head);
  const std::int64_t after = limits.get_target_length(mapping.is_reverse ? head : tail);
  mapping.query_context = {mapping.query.begin - head, mapping.query.end + tail};
  mapping.target_context = {std::max<std::int64_t>(mapping.target.begin - before, 0),
                            std::min(mapping.target.end + after, mapping.target_length)};
}

class PafSource final : public Source {
 public:
  PafSource(const InputPath& paf, InputPath queries, InputPath targets, int thread_count,
            const PafSelection& selection, const FlankLimits& flank_limits)
      : needs_whole_reads_(selection.needs_whole_reads),
        flank_limits_(flank_limits),
        thread_count_(thread_count),
        query_path_(std::move(queries)),
        grouper_(paf, thread_count, selection) {
    make_rereadable(query_path_, targets, thread_count);
    targets_ = std::make_shared<SequenceIndex>(targets, thread_count,
                                               DuplicateNames::accept_if_same_bases);
    reads_ = std::make_unique<ReadStore>(query_path_, thread_count,
                                         is_same_input(query_path_, targets) ? targets_ : nullptr);
  }

  [[nodiscard]] std::unique_ptr<InputChunk> create_chunk() const override {
    return std::make_unique<PafChunk>();
  }

  bool read_next_chunk(InputChunk& input, std::int64_t byte_count) override {
    auto& chunk = static_cast<PafChunk&>(input);
    chunk.line_blocks.clear();
    chunk.streamed_reads.clear();
    chunk.read_blocks.clear();
    chunk.bases.clear();
    chunk.error = nullptr;
    if (has_failed_) {
      return false;
    }
    try {
      read_lines(chunk, byte_count);
      if (chunk.table.reads.empty()) {
        if (grouper_.is_at_eof()) {
          reads_->validate_remaining_reads();
        }
        return false;
      }
    } catch (const ReadError&) {
      chunk.error = std::current_exception();
      has_failed_ = true;
    }
    chunk.index = reads_->get_index();
    return true;
  }

  void parse_chunk(InputChunk& input) const override {
    auto& chunk = static_cast<PafChunk&>(input);
    FetchPlan plan;
    plan.reads.reserve((needs_whole_reads_ ? 3 : 1) * chunk.table.reads.size());
    plan.targets.reserve(chunk.table.mappings.size());
    for (std::size_t i = 0; i < chunk.table.reads.size(); ++i) {
      plan_read(chunk, i, plan);
    }
    chunk.read_blocks.clear();
    if (chunk.error) {
      std::rethrow_exception(chunk.error);
    }
    if (chunk.index != nullptr) {
      chunk.index->fetch(std::span(plan.reads).subspan(plan.streamed_count), chunk.bases);
    }
    targets_->fetch(plan.targets, chunk.bases);
    make_pairs(chunk, plan);
  }

  [[nodiscard]] std::string locate_error(const InputChunk& chunk,
                                         const InputError& error) const override {
    return locate_base(chunk.find_mapping(error.pair()), error, reads_->get_file_name(),
                       targets_->name());
  }

  [[nodiscard]] std::optional<double> get_progress() const override {
    return grouper_.get_progress();
  }
  [[nodiscard]] bool has_separate_bases() const override { return true; }
  [[nodiscard]] std::shared_ptr<const SequenceDictionary> get_targets() const override {
    return {targets_, &targets_->dictionary()};
  }
  [[nodiscard]] const SequenceIndex* get_target_index() const override { return targets_.get(); }
  [[nodiscard]] SamInputHeader get_sam_header() const override {
    return {read_sam_header(query_path_)};
  }
  [[nodiscard]] ReadGroupIds scan_read_groups() const override {
    ReadGroupIds ids = scan_comments_for_read_groups(query_path_, thread_count_);
    ids.merge(grouper_.get_read_groups());
    return ids;
  }

 private:
  void read_lines(PafChunk& chunk, std::int64_t byte_count) {
    // Where few of the reads have lines, a chunk would otherwise retain much of their file.
    const std::int64_t max_block_count = 4 * (1 + (byte_count / kChunkBytes));
    std::vector<Mapping>& mappings = chunk.table.mappings;
    std::optional<Deadline> deadline;
    while (byte_count > 0 && std::ssize(chunk.read_blocks) < max_block_count) {
      const PafGroup* group = grouper_.read_next_group(deadline);
      if (group == nullptr) {
        return;
      }
      const Mapping& first = group->mappings.front();
      add_streamed_read(chunk, first);
      for (const auto& block : group->blocks) {
        retain_block(block, chunk.line_blocks);
      }
      chunk.table.reads.emplace_back().mapping_range = {
          std::ssize(mappings), std::ssize(mappings) + std::ssize(group->mappings)};
      for (const Mapping& mapping : group->mappings) {
        mappings.push_back(mapping);
        byte_count -= get_weight(mapping) + count_line_bytes(mapping);
      }
      byte_count -= needs_whole_reads_ ? 2 * first.query_length : 0;
      if (!deadline) {
        deadline = get_chunk_deadline();
      }
    }
  }

  static std::int64_t count_line_bytes(const Mapping& mapping) {
    return std::ssize(mapping.columns) + std::ssize(mapping.tags) + std::int64_t{sizeof(Mapping)};
  }

  void add_streamed_read(PafChunk& chunk, const Mapping& mapping) {
    const Record* record = reads_->seek_to_read(mapping);
    if (record == nullptr) {
      return;
    }
    if (const std::int64_t length = std::ssize(record->bases); mapping.query_length != length) {
      reads_->validate_remaining_reads();  // The line may mean a later read of the same name.
      validate_query(mapping, length);
    }
    chunk.streamed_reads.push_back(record);
    retain_block(reads_->get_block(), chunk.read_blocks);
  }

  void validate_query(const Mapping& line, std::int64_t length) const {
    validate_length(line, Side::query, length, reads_->get_file_name());
    if (needs_whole_reads_ && length > kMaxSequenceLength) {
      throw line.make_error("the query '" + std::string(line.query_name) +
                            "' exceeds the limit of a SAM record, " +
                            std::to_string(kMaxSequenceLength) + " bases");
    }
  }

  void plan_read(PafChunk& chunk, std::size_t read_index, FetchPlan& plan) const {
    const std::span<Mapping> lines =
        get_mutable_mappings(chunk.table, chunk.table.reads[read_index]);
    const Record* record =
        read_index < chunk.streamed_reads.size() ? chunk.streamed_reads[read_index] : nullptr;
    if (record == nullptr) {
      plan.read_id = reads_->find_id(lines[0], plan.read_id);
    }
    const std::size_t id = plan.read_id;
    const std::int64_t length =
        record != nullptr ? std::ssize(record->bases) : chunk.index->dictionary().length(id);
    const auto add_fetch = [&](Field field, std::string_view Record::* member, Span span) {
      plan.reads.push_back({id, field, span, std::ssize(chunk.bases)});
      if (record != nullptr) {
        chunk.bases.append(span.get_substring(record->*member));
        ++plan.streamed_count;
      }
    };

    std::int64_t reverse_base_count = 0;
    for (Mapping& line : lines) {
      parse_paf_tags(line);
      validate_query(line, length);
      if (!line.is_mapped) {
        continue;
      }
      set_context_spans(line, flank_limits_);
      plan.targets.push_back(
          plan_target_fetch(line, *targets_, plan.targets.empty() ? 0 : plan.targets.back().id));
      if (line.is_reverse) {
        reverse_base_count = needs_whole_reads_ ? length : line.query_context.size();
      }
      if (!needs_whole_reads_) {
        add_fetch(Field::bases, &Record::bases, line.query_context);
      }
    }
    plan.reverse_base_count += static_cast<std::size_t>(reverse_base_count);
    if (needs_whole_reads_) {
      const bool is_fastq =
          record != nullptr ? !record->qualities.empty() : chunk.index->has_qualities(id);
      const std::int64_t comment_length =
          record != nullptr ? std::ssize(record->comment) : chunk.index->get_comment_length(id);
      add_fetch(Field::comment, &Record::comment, {0, comment_length});
      add_fetch(Field::bases, &Record::bases, {0, length});
      add_fetch(Field::qualities, &Record::qualities, {0, is_fastq ? length : 0});
    }
  }

  // Consumes the fetches in the order in which `plan_read` added them.
  void make_pairs(PafChunk& chunk, const FetchPlan& plan) const {
    char* reversed = chunk.bases.reserve_tail(plan.reverse_base_count);
    chunk.bases.set_end(reversed + plan.reverse_base_count);
    const auto store_reverse_complement = [&](std::string_view bases) {
      reverse_complement(bases, reversed);
      return std::string_view(std::exchange(reversed, reversed + bases.size()), bases.size());
    };
    const std::string_view text = chunk.bases.view();
    auto read_fetch = plan.reads.begin();
    auto target_fetch = plan.targets.begin();
    chunk.extra_bytes = std::ssize(text);
    for (Read& read : chunk.table.reads) {
      if (needs_whole_reads_) {
        read.comment = (read_fetch++)->get_view(text);
        read.bases = (read_fetch++)->get_view(text);
        read.qualities = (read_fetch++)->get_view(text);
      }
      for (Mapping& line : get_mutable_mappings(chunk.table, read)) {
        chunk.extra_bytes += count_line_bytes(line);
        if (!line.is_mapped) {
          continue;
        }
        const auto [begin, end] = line.query_context;
        if (!needs_whole_reads_) {
          const std::string_view bases = (read_fetch++)->get_view(text);
          line.context.query = line.is_reverse ? store_reverse_complement(bases) : bases;
        } else if (line.is_reverse) {
          if (read.reverse_complement.empty()) {
            read.reverse_complement = store_reverse_complement(read.bases);
          }
          line.context.query =
              Span{line.query_length - end, line.query_length - begin}.get_substring(
                  read.reverse_complement);
        } else {
          line.context.query = line.query_context.get_substring(read.bases);
        }
        line.context.target = (target_fetch++)->get_view(text);
        line.pair_index = chunk.pairs.size();
        chunk.pairs.push_back(line.get_pair());
        chunk.extra_bytes -= line.query.size() + line.target.size();
      }
    }
  }

  bool needs_whole_reads_;
  FlankLimits flank_limits_;
  int thread_count_;
  InputPath query_path_;
  PafGrouper grouper_;
  std::shared_ptr<const SequenceIndex> targets_;
  std::unique_ptr<ReadStore> reads_;
  bool has_failed_ = false;
};

}  // namespace

std::unique_ptr<Source> open_paf(const InputPath& paf, InputPath queries, InputPath targets,
                                 int thread_count, const PafSelection& selection,
                                 const FlankLimits& flank_limits) {
  return std::make_unique<PafSource>(paf, std::move(queries), std::move(targets), thread_count,
                                     selection, flank_limits);
}

}  // namespace wavetile::io
