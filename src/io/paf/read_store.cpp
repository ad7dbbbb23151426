#include "io/paf/read_store.hpp"

#include <cstdint>
#include <utility>

#include "io/file/errors.hpp"
#include "io/pairs/input_chunk.hpp"

namespace wavetile::io {
namespace {

constexpr const char* kPairedReadsAdvice =
    "; for paired reads, -Q must hold all first mates before their second mates, and the PAF's "
    "names must end in /1 and /2";

// An index takes up to a few hundred bytes a read. That is too much only if the reads are short and
// there are millions, as estimated from the first megabyte.
bool should_index(const InputFile& file) {
  constexpr std::int64_t kSampleBytes = 1 << 20;
  constexpr std::int64_t kMinLongRecordBytes = 2048;
  constexpr std::int64_t kMaxShortRecordCount = 2'000'000;
  ByteBuffer sample;
  file.read_at(sample, 0, kSampleBytes);
  const std::string_view text = sample.view();
  std::int64_t record_count = 0;
  for (auto end = text.find('\n'); end < text.size() - 1; end = text.find('\n', end + 1)) {
    record_count += text[end + 1] == '>' || text[end + 1] == '+' ? 1 : 0;
  }
  return record_count * kMinLongRecordBytes <= kSampleBytes ||
         record_count * (file.size().value_or(0) / kSampleBytes) < kMaxShortRecordCount;
}

// `name` without its `/1` or `/2`, or nothing if it has neither.
std::optional<std::string_view> remove_mate_suffix(std::string_view name) {
  if (!name.ends_with("/1") && !name.ends_with("/2")) {
    return std::nullopt;
  }
  return name.substr(0, name.size() - 2);
}

}  // namespace

ReadStore::ReadStore(InputPath path, int thread_count, std::shared_ptr<const SequenceIndex> index)
    : path_(std::move(path)),
      thread_count_(thread_count),
      file_name_(path_.get_display_name()),
      index_(std::move(index)) {
  if (index_) {
    return;
  }
  if (const InputFile file(path_, 1, BamInput::convert_to_fastq);
      file.is_seekable() && should_index(file)) {
    index_ = std::make_shared<SequenceIndex>(path_, thread_count_, DuplicateNames::accept);
  } else {
    stream_ = std::make_unique<RecordStream>(path_, thread_count_, kChunkBytes);
  }
}

void ReadStore::switch_to_index() {
  stream_.reset();
  streamed_names_ = {};
  index_ = std::make_shared<SequenceIndex>(path_, thread_count_, DuplicateNames::accept);
}

void ReadStore::validate_index() {
  if (!index_ || std::exchange(is_index_validated_, true)) {
    return;
  }
  const SequenceDictionary& names = index_->dictionary();
  const std::string first_name = first_name_.value_or("");
  const auto fragment_name = remove_mate_suffix(first_name);
  if (!fragment_name || names.find(first_name)) {
    try {
      index_->validate_duplicates(DuplicateNames::accept_if_same_bases);
    } catch (const ReadError& error) {
      throw ReadError(std::string(error.what()) + kPairedReadsAdvice);
    }
    return;
  }
  mate_ids_.resize(names.size());
  for (std::size_t id = names.get_first_duplicate().value_or(names.size()); id < names.size();
       ++id) {
    if (const std::size_t first_id = names.find(names.name(id)).value_or(id); first_id != id) {
      mate_ids_[first_id] = mate_ids_[first_id] == 0 ? id : SIZE_MAX;
    }
  }
}

// Returns false at the end of the file, and after switching to an index.
bool ReadStore::advance_stream() {
  if (!block_ || next_record_index_ == block_->records.size()) {
    auto block = stream_->next();
    if (!block) {
      return false;
    }
    block_ = std::move(block);
    next_record_index_ = 0;
  }
  current_ = &block_->records[next_record_index_++];
  if (!streamed_names_.insert(current_->name)) {
    switch_to_index();  // Only an index can compare the two records.
  }
  return stream_ != nullptr;
}

const Record* ReadStore::seek_to_read(const Mapping& mapping) {
  const std::string_view name = mapping.query_name;
  if (!first_name_) {
    first_name_ = name;
  }
  const auto is_current = [&] { return current_ != nullptr && current_->name == name; };
  if (stream_ && !is_current()) {
    const auto fragment_name = remove_mate_suffix(name);
    const bool is_next = block_ && next_record_index_ < block_->records.size() &&
                         block_->records[next_record_index_].name == name;
    const bool is_passed = !is_next && streamed_names_.contains(name);
    while (!is_passed && advance_stream() && !is_current() && current_->name != fragment_name) {
    }
    if (stream_ && !is_current()) {
      if (!is_passed && !fragment_name) {
        throw make_missing_error(mapping);
      }
      switch_to_index();
    }
  }
  validate_index();
  return stream_ ? current_ : nullptr;
}

void ReadStore::validate_remaining_reads() {
  while (stream_ && advance_stream()) {
  }
  validate_index();
}

std::size_t ReadStore::find_id(const Mapping& mapping, std::size_t previous_id) const {
  const SequenceDictionary& names = index_->dictionary();
  const std::string_view name = mapping.query_name;
  const bool has_mates = !mate_ids_.empty();
  const auto fragment_name = remove_mate_suffix(name);
  auto id = has_mates ? names.find(name) : names.find(name, previous_id);
  const bool is_mate = !id && fragment_name;
  if (is_mate) {
    id = names.find(*fragment_name);
  }
  if (!id) {
    throw make_missing_error(mapping);
  }
  const std::size_t mate_id = has_mates ? mate_ids_[*id] : 0;
  if (mate_id == SIZE_MAX || (mate_id != 0 && !is_mate)) {
    throw mapping.make_error("the query '" + std::string(name) + "' matches several records of " +
                             file_name_ + kPairedReadsAdvice);
  }
  if (!is_mate || name.ends_with('1')) {
    return *id;
  }
  if (mate_id == 0) {
    throw ReadError(std::string(make_missing_error(mapping).what()) + kPairedReadsAdvice);
  }
  return mate_id;
}

ReadError ReadStore::make_missing_error(const Mapping& mapping) const {
  return mapping.make_error("the query '" + std::string(mapping.query_name) + "' is not in " +
                            file_name_);
}

}  // namespace wavetile::io
