#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "io/fastx/record_stream.hpp"
#include "io/fastx/sequence_index.hpp"
#include "io/file/input_path.hpp"
#include "io/pairs/mapping.hpp"
#include "io/sequence/name_set.hpp"

namespace wavetile::io {

/// Finds the reads of a PAF file. Where an index would be expensive (a compressed file, or very
/// many short reads) it streams the file, until a name is repeated or requested out of order.
///
/// If the file has no `NAME/1` or `NAME/2`, those mean the first and the second record named
/// `NAME`. Unless the first line relies on that, records that share a name must have equal bases.
/// Its functions throw `ReadError`.
class ReadStore {
 public:
  /// `index` is that of `path` if one exists already, and otherwise null.
  ReadStore(InputPath path, int thread_count, std::shared_ptr<const SequenceIndex> index);

  [[nodiscard]] const std::string& get_file_name() const { return file_name_; }

  // Only one thread at a time may call these four.

  /// Null while the file is streamed. Once it is set, it does not change.
  [[nodiscard]] const SequenceIndex* get_index() const { return index_.get(); }
  /// Streams to the read of `mapping`. Returns null if there is an index: use `find_id` then.
  const Record* seek_to_read(const Mapping& mapping);
  /// The owner of the last result of `seek_to_read`.
  [[nodiscard]] const std::shared_ptr<const RecordBlock>& get_block() const { return block_; }
  /// Validates the records that were not requested, as one may duplicate a name that was.
  void validate_remaining_reads();

  /// The ID in the index of the read of `mapping`. It is fastest if that is `previous_id` or the
  /// next. Thread-safe, once `seek_to_read` has returned null.
  [[nodiscard]] std::size_t find_id(const Mapping& mapping, std::size_t previous_id) const;

 private:
  bool advance_stream();
  void switch_to_index();
  void validate_index();
  [[nodiscard]] ReadError make_missing_error(const Mapping& mapping) const;

  InputPath path_;
  int thread_count_;
  std::string file_name_;
  std::optional<std::string> first_name_;  // Of the first PAF line.

  std::shared_ptr<const SequenceIndex> index_;
  bool is_index_validated_ = false;
  /// Only for mates that share a name. By a name's first ID: its second, 0 if it has none, or
  /// SIZE_MAX if it has several.
  std::vector<std::size_t> mate_ids_;

  std::unique_ptr<RecordStream> stream_;
  std::shared_ptr<const RecordBlock> block_;
  std::size_t next_record_index_ = 0;
  const Record* current_ = nullptr;
  NameSet streamed_names_;
};

}  // namespace wavetile::io
