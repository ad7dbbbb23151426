#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "io/file/errors.hpp"
#include "io/file/text.hpp"
#include "io/pairs/comment_tags.hpp"
#include "io/pairs/input_chunk.hpp"
#include "io/sequence/dictionary.hpp"
#include "wavetile/aligner.hpp"

namespace wavetile::io {

class SequenceIndex;

struct SamInputHeader {
  std::string text;  ///< Empty unless the input is SAM, BAM or CRAM.
  /// Whether the output has the input's records and order, and so its @HD and @SQ lines.
  bool is_aligned = false;
};

/// Yields the pairs of an input, chunk by chunk. Its functions throw `ReadError`, and accept only
/// chunks from its own `create_chunk`.
class Source {
 public:
  Source() = default;
  Source(const Source&) = delete;
  Source& operator=(const Source&) = delete;
  Source(Source&&) = delete;
  Source& operator=(Source&&) = delete;
  virtual ~Source() = default;

  [[nodiscard]] virtual std::unique_ptr<InputChunk> create_chunk() const = 0;

  /// The sequential step: assigns the next part of the input, with about `byte_count` bases, to a
  /// cleared `chunk`. Returns false at the end. From a slow pipe it takes what is available.
  virtual bool read_next_chunk(InputChunk& chunk, std::int64_t byte_count) = 0;

  /// The parallel step: fills `pairs`, `labels` and `table`, possibly with nothing. If it throws,
  /// they hold the pairs before the error. The aligner validates the bases as it packs them.
  virtual void parse_chunk(InputChunk& chunk) const = 0;

  /// `file:line` of the byte that the aligner rejected in a parsed chunk.
  [[nodiscard]] virtual std::string locate_error(const InputChunk& chunk,
                                                 const InputError& error) const = 0;
  /// The aligner's error, with its location in the file.
  [[nodiscard]] ReadError make_read_error(const InputChunk& chunk, const InputError& error) const {
    const Pair& pair = chunk.pairs.at(static_cast<std::size_t>(error.pair()));
    const std::string_view bases = error.side() == Side::query ? pair.query : pair.target;
    return ReadError{locate_error(chunk, error) + ": " + error.cause() +
                     describe_invalid_byte(bases.at(static_cast<std::size_t>(error.position())))};
  }

  /// The fraction of the input that has been read; nothing for a pipe, where `read_next_chunk` may
  /// block indefinitely. Never called during `read_next_chunk`.
  [[nodiscard]] virtual std::optional<double> get_progress() const = 0;

  /// Whether a parsed chunk needs `InputChunk::bases` only for bases, qualities and comments.
  [[nodiscard]] virtual bool has_separate_bases() const { return false; }
  /// The number of the input's pairs that precede those it yields.
  [[nodiscard]] virtual std::int64_t get_first_pair_index() const { return 0; }
  /// Every target, or null if the source does not know them before its first pair.
  [[nodiscard]] virtual std::shared_ptr<const SequenceDictionary> get_targets() const {
    return nullptr;
  }
  /// The file of the targets, or null if each pair has its own.
  [[nodiscard]] virtual const SequenceIndex* get_target_index() const { return nullptr; }
  [[nodiscard]] virtual SamInputHeader get_sam_header() const { return {}; }
  /// The read groups in the tags of the queries. It may read a whole file.
  [[nodiscard]] virtual ReadGroupIds scan_read_groups() const { return {}; }
};

}  // namespace wavetile::io
