#include "io/fastx/sequence_index.hpp"

#include <algorithm>
#include <array>
#include <cstring>

#include "io/fastx/range_scanner.hpp"
#include "io/file/errors.hpp"
#include "io/sequence/bases.hpp"
#include "support/ordered_pipeline.hpp"

namespace wavetile::io {
namespace {

InputPath make_seekable(const InputPath& path, int thread_count) {
  return path.is_rereadable() && InputFile(path, 1, BamInput::convert_to_fastq).is_seekable()
             ? path
             : spool_to_temporary_file(path, thread_count);
}

// Several ranges for each thread, so that all finish together, yet large enough that little is
// read twice.
std::int64_t choose_range_bytes(const InputFile& file, int thread_count) {
  return std::clamp<std::int64_t>(file.size().value_or(0) / thread_count / 4, 1 << 20, 16 << 20);
}

}  // namespace

std::string format_duplicate_name_error(std::string_view name) {
  return "the name '" + std::string(name) + "' is duplicated";
}

SequenceIndex::SequenceIndex(const InputPath& path, int thread_count, DuplicateNames duplicates,
                             std::int64_t range_bytes)
    : reader_(make_seekable(path, thread_count), 1) {
  RangeScanner scanner(
      reader_, range_bytes > 0 ? range_bytes : choose_range_bytes(reader_.file(), thread_count),
      Retain::names);
  std::vector<NameList> lists;
  std::size_t record_count = 0;
  const auto commit = [&](ScannedRange& scanned) {
    scanner.commit(scanned);
    if (scanned.error) {
      std::rethrow_exception(scanned.error);
    }
    first_ids_.push_back(std::exchange(record_count, record_count + scanned.names.size()));
    ranges_.push_back(std::move(scanned.layout));
    lists.push_back(std::move(scanned.names));
    return true;
  };
  // A chromosome spans many ranges, and the threads must get past them to the next one.
  constexpr int kMaxRangesInFlight = 1024;
  const auto scan = [&](ScannedRange& scanned) {
    scanner.scan_speculatively(scanned);
    return true;
  };
  OrderedPipeline<ScannedRange>(
      {.thread_count = thread_count, .chunk_count = kMaxRangesInFlight},
      [&](ScannedRange& scanned) { return scanner.assign_range(scanned); },
      {{StageOrder::parallel, scan}, {StageOrder::sequential, commit}})
      .wait();
  NameList names(lists);
  lists.clear();
  dictionary_ = SequenceDictionary(std::move(names), thread_count);
  validate_duplicates(duplicates);
}

void SequenceIndex::validate_duplicates(DuplicateNames duplicates) const {
  if (duplicates == DuplicateNames::accept) {
    return;
  }
  const std::size_t count = dictionary_.size();
  for (std::size_t id = dictionary_.get_first_duplicate().value_or(count); id < count; ++id) {
    const std::string_view key = dictionary_.name(id);
    const std::size_t first_id = dictionary_.find(key).value_or(id);
    const bool is_accepted = duplicates == DuplicateNames::accept_if_same_bases;
    if (first_id == id || (is_accepted && have_same_bases(first_id, id))) {
      continue;
    }
    const auto format_line = [&](std::size_t record) {
      return std::to_string(reader_.file().get_line_number(get_layout(record).second->header));
    };
    throw ReadError(name() + ":" + format_line(id) + ": " + format_duplicate_name_error(key) +
                    ": line " + format_line(first_id) + " has it too" +
                    (is_accepted ? ", with different bases" : ""));
  }
}

bool SequenceIndex::have_same_bases(std::size_t first_id, std::size_t second_id) const {
  constexpr std::int64_t kStepBases = 1 << 20;
  const std::int64_t length = dictionary_.length(first_id);
  bool is_same = length == dictionary_.length(second_id);
  ByteBuffer text;
  for (std::int64_t begin = 0; is_same && begin < length; begin += kStepBases) {
    const Span span{begin, std::min(length, begin + kStepBases)};
    std::array fetches{Fetch{first_id, Field::bases, span}, Fetch{second_id, Field::bases, span}};
    text.clear();
    fetch(fetches, text);
    is_same = std::ranges::equal(fetches[0].get_view(text.view()), fetches[1].get_view(text.view()),
                                 {}, normalize_base, normalize_base);
  }
  return is_same;
}

std::pair<const FileLayout*, const RecordLayout*> SequenceIndex::get_layout(std::size_t id) const {
  const auto first = std::ranges::upper_bound(first_ids_, id) - 1;
  const FileLayout& range = ranges_[static_cast<std::size_t>(first - first_ids_.begin())];
  return {&range, &range.records[id - *first]};
}

SequenceLines SequenceIndex::get_lines(const Fetch& fetch) const {
  const auto [range, record] = get_layout(fetch.id);
  return fetch.field == Field::bases ? range->get_bases(*record) : range->get_qualities(*record);
}

Span SequenceIndex::get_extent(const Fetch& fetch) const {
  if (fetch.field == Field::comment) {
    const std::int64_t offset = get_layout(fetch.id).second->get_comment().begin;
    return {offset + fetch.span.begin, offset + fetch.span.end};
  }
  return get_lines(fetch).get_extent(fetch.span);
}

void SequenceIndex::fetch(std::span<Fetch> fetches, ByteBuffer& out) const {
  // Covers a short read's qualities and header, which cost less to copy than a system call.
  constexpr std::int64_t kMaxGapBytes = 512;
  Span pending;  // Not yet read; it will follow what `out` holds.
  std::vector<const Fetch*> wrapped;
  for (Fetch& fetch : fetches) {
    if (fetch.span.size() == 0) {
      fetch.buffer_offset = 0;
      continue;
    }
    const Span extent = get_extent(fetch);
    if (extent.begin < pending.end || extent.begin > pending.end + kMaxGapBytes) {
      reader_.file().read_at(out, pending.begin, pending.size());
      pending.begin = extent.begin;
    }
    pending.end = extent.end;
    fetch.buffer_offset = std::ssize(out) + extent.begin - pending.begin;
    if (extent.size() > fetch.span.size()) {
      wrapped.push_back(&fetch);
    }
  }
  reader_.file().read_at(out, pending.begin, pending.size());
  for (const Fetch* fetch : wrapped) {
    char* const text = out.data() + fetch->buffer_offset;
    get_lines(*fetch).copy_letters(fetch->span, text, text);
  }
}

}  // namespace wavetile::io
