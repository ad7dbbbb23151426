#include "io/pairs/realign_source.hpp"

#include <algorithm>
#include <cstddef>
#include <limits>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "io/fastx/cram_reference.hpp"
#include "io/fastx/sequence_index.hpp"
#include "io/file/alignment_reader.hpp"
#include "io/file/bam_record.hpp"
#include "io/pairs/mapping_lookup.hpp"
#include "io/sequence/bases.hpp"

namespace wavetile::io {
namespace {

struct AlignmentChunk final : InputChunk {
  std::int64_t preceding_record_count = 0;
  ByteBuffer record_bytes;
  std::vector<bam1_t> records;  // Views of `record_bytes`.
  std::vector<Fetch> target_fetches;
};

// Flags of `bam_cigar_type`. A column has both.
constexpr int kConsumesQuery = 1;
constexpr int kConsumesTarget = 2;
constexpr int kConsumesBoth = kConsumesQuery | kConsumesTarget;

// Sets the four spans, in the direction of the record's sequence, which omits hard clips. Returns
// whether the record has at least two columns.
bool set_aligned_spans(const bam1_t& record, Mapping& mapping) {
  Span& query = mapping.query_context;
  Span& target = mapping.target_context;
  target = {record.core.pos, record.core.pos};
  std::int64_t column_count = 0;
  for (const std::uint32_t op : std::span(bam_get_cigar(&record), record.core.n_cigar)) {
    const std::int64_t length = bam_cigar_oplen(op);
    if (bam_cigar_op(op) == BAM_CREF_SKIP) {
      throw mapping.make_error(
          "spliced alignments (N in the CIGAR) are not supported, as introns would become "
          "deletions");
    }
    const int type = bam_cigar_type(bam_cigar_op(op));
    if (type == kConsumesBoth && length > 0) {
      if (column_count == 0) {
        mapping.query.begin = query.end + 1;
        mapping.target.begin = target.end + 1;
      }
      mapping.query.end = query.end + length - 1;
      mapping.target.end = target.end + length - 1;
      column_count += length;
    }
    if (bam_cigar_op(op) != BAM_CSOFT_CLIP) {
      query.end += (type & kConsumesQuery) != 0 ? length : 0;
      target.end += (type & kConsumesTarget) != 0 ? length : 0;
    } else if (query.size() == 0) {
      query = {query.begin + length, query.end + length};
    }
  }
  return column_count > 1;
}

// Replaces each `=` in `bases`, the record's sequence, with the target base that it stands for.
void substitute_target_bases(const bam1_t& record, const Mapping& mapping, std::span<char> bases) {
  std::size_t query_index = 0;
  std::size_t target_index = 0;
  for (const std::uint32_t op : std::span(bam_get_cigar(&record), record.core.n_cigar)) {
    const int type = bam_cigar_type(bam_cigar_op(op));
    const std::size_t query_length = (type & kConsumesQuery) != 0 ? bam_cigar_oplen(op) : 0;
    for (std::size_t i = 0; i < query_length; ++i, ++query_index) {
      if (bases[query_index] != '=') {
        continue;
      }
      if (type != kConsumesBoth) {
        throw mapping.make_error(
            "base " + std::to_string(query_index + 1) +
            " of SEQ is '=', but it is inserted or clipped and so has no reference base");
      }
      bases[query_index] = normalize_base(mapping.context.target[target_index + i]);
    }
    target_index += (type & kConsumesTarget) != 0 ? bam_cigar_oplen(op) : 0;
  }
}

class RealignSource final : public Source {
 public:
  RealignSource(const InputPath& path, const InputPath& targets, int thread_count,
                std::int64_t max_record_count)
      : input_(path),
        location_prefix_(input_.name() + ": record "),
        targets_(std::make_shared<SequenceIndex>(targets, thread_count,
                                                 DuplicateNames::accept_if_same_bases)),
        reader_(input_, thread_count),
        max_record_count_(max_record_count > 0 ? max_record_count
                                               : std::numeric_limits<std::int64_t>::max()) {
    set_cram_reference(reader_.get_file(), *targets_);
    const sam_hdr_t* header = &reader_.get_header();
    for (int tid = 0; tid < sam_hdr_nref(header); ++tid) {
      const char* name = sam_hdr_tid2name(header, tid);
      const std::int64_t length = sam_hdr_tid2len(header, tid);
      if (length <= 0 || !header_targets_->add(name, length).second) {
        throw ReadError(input_.name() + ": the header's reference '" + name +
                        "' is empty or duplicated");
      }
    }
  }

  [[nodiscard]] std::unique_ptr<InputChunk> create_chunk() const override {
    return std::make_unique<AlignmentChunk>();
  }

  bool read_next_chunk(InputChunk& input, std::int64_t byte_count) override {
    auto& chunk = static_cast<AlignmentChunk&>(input);
    chunk.preceding_record_count = reader_.get_record_count();
    chunk.record_bytes.clear();
    while (!is_at_end_ && std::ssize(chunk.record_bytes) < byte_count) {
      is_at_end_ = reader_.get_record_count() == max_record_count_ || !reader_.read(*record_);
      if (!is_at_end_) {
        append_bam_record(*record_, chunk.record_bytes);
      }
    }
    return chunk.record_bytes.size() > 0;
  }

  void parse_chunk(InputChunk& input) const override {
    auto& chunk = static_cast<AlignmentChunk&>(input);
    chunk.records.clear();
    chunk.target_fetches.clear();
    chunk.bases.clear();
    for (std::span bytes(chunk.record_bytes.data(), chunk.record_bytes.size()); !bytes.empty();) {
      chunk.records.push_back(take_bam_record(bytes));
    }
    for (const bam1_t& record : chunk.records) {
      add_mapping(record, chunk);
    }
    targets_->fetch(chunk.target_fetches, chunk.bases);

    // `bases` starts with the sequence of each record that has a pair.
    std::span sequences(chunk.bases.data(), chunk.bases.size());
    auto fetch = chunk.target_fetches.begin();
    for (std::size_t i = 0; i < chunk.records.size(); ++i) {
      Mapping& mapping = chunk.table.mappings[i];
      if (mapping.is_mapped) {
        const std::string_view bases(sequences.data(),
                                     static_cast<std::size_t>(mapping.query_length));
        chunk.table.reads[i].bases = bases;
        mapping.context = {mapping.query_context.get_substring(bases),
                           (fetch++)->get_view(chunk.bases.view())};
        if (bases.find('=') != std::string_view::npos) {
          substitute_target_bases(chunk.records[i], mapping, sequences);
        }
        sequences = sequences.subspan(bases.size());
        mapping.pair_index = chunk.pairs.size();
        chunk.pairs.push_back(mapping.get_pair());
      }
    }
    chunk.extra_bytes = std::ssize(chunk.record_bytes) +
                        (std::ssize(chunk.records) * std::int64_t{sizeof(Mapping) + sizeof(Read)});
  }

  [[nodiscard]] std::string locate_error(const InputChunk& chunk,
                                         const InputError& error) const override {
    return locate_base(chunk.find_mapping(error.pair()), error, input_.name(), targets_->name());
  }

  [[nodiscard]] std::optional<double> get_progress() const override {
    return input_.get_progress();
  }
  [[nodiscard]] std::shared_ptr<const SequenceDictionary> get_targets() const override {
    return header_targets_;
  }
  [[nodiscard]] const SequenceIndex* get_target_index() const override { return targets_.get(); }
  [[nodiscard]] SamInputHeader get_sam_header() const override {
    return {.text = reader_.get_header_text(), .is_aligned = true};
  }

 private:
  void add_mapping(const bam1_t& record, AlignmentChunk& chunk) const {
    const std::int64_t index = std::ssize(chunk.table.mappings);
    Read& read = chunk.table.reads.emplace_back();
    read.mapping_range = {index, index + 1};
    read.record = &record;
    Mapping& mapping = chunk.table.mappings.emplace_back();
    mapping.location_prefix = location_prefix_;
    mapping.number = chunk.preceding_record_count + index + 1;
    mapping.query_name = bam_get_qname(&record);
    mapping.query_length = record.core.l_qseq;
    mapping.is_mapped = (record.core.flag & BAM_FUNMAP) == 0 && record.core.tid >= 0 &&
                        record.core.pos >= 0 && record.core.l_qseq > 0 &&
                        set_aligned_spans(record, mapping);
    if (!mapping.is_mapped) {
      return;
    }
    mapping.target_name = header_targets_->name(static_cast<std::size_t>(record.core.tid));
    mapping.target_length = header_targets_->length(static_cast<std::size_t>(record.core.tid));
    if (mapping.target_context.end > mapping.target_length) {
      throw mapping.make_error("the alignment ends beyond the end of '" +
                               std::string(mapping.target_name) + "'");
    }
    std::vector<Fetch>& fetches = chunk.target_fetches;
    fetches.push_back(
        plan_target_fetch(mapping, *targets_, fetches.empty() ? 0 : fetches.back().id));
    append_bam_bases(record, false, chunk.bases);
  }

  RawInput input_;
  std::string location_prefix_;
  std::shared_ptr<const SequenceIndex> targets_;
  AlignmentReader reader_;
  std::shared_ptr<SequenceDictionary> header_targets_ = std::make_shared<SequenceDictionary>();
  std::int64_t max_record_count_;
  BamRecord record_ = make_bam_record();
  bool is_at_end_ = false;
};

}  // namespace

std::unique_ptr<Source> open_alignments(const InputPath& path, const InputPath& targets,
                                        int thread_count, std::int64_t max_record_count) {
  return std::make_unique<RealignSource>(path, targets, thread_count, max_record_count);
}

}  // namespace wavetile::io
