#pragma once

#include <htslib/sam.h>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "io/output/read_group.hpp"
#include "io/pairs/source.hpp"
#include "io/sequence/dictionary.hpp"
#include "support/byte_buffer.hpp"

namespace wavetile::io {

/// The header of a SAM, BAM or CRAM file.
class SamHeader {
 public:
  /// `forced_read_group` replaces the read groups of `source`. Throws `ReadError` for a target
  /// whose name or length cannot be written.
  SamHeader(const Source& source, std::optional<ReadGroup> forced_read_group,
            std::string_view command_line);

  [[nodiscard]] std::string_view get_text() const { return text_.view(); }
  [[nodiscard]] const std::optional<ReadGroup>& get_forced_read_group() const {
    return forced_read_group_;
  }
  [[nodiscard]] bool has_read_group(std::string_view id) const { return read_groups_.contains(id); }
  /// A target's `tid`, or -1 if it is not listed. The caller keeps `previous_id` between calls,
  /// which makes targets that come in order fast to find.
  [[nodiscard]] std::int32_t find_target(std::string_view name, std::size_t& previous_id) const;
  /// Only for htslib functions that do not modify it.
  [[nodiscard]] const sam_hdr_t* get_hts_header() const { return &hts_header_; }

 private:
  void append_targets(std::span<const std::string_view> input_lines);
  void append_read_groups(const Source& source, std::string_view input_header);
  void append_programs(std::string_view input_header, std::string_view command_line);

  std::shared_ptr<const SequenceDictionary> targets_;
  std::optional<ReadGroup> forced_read_group_;
  ReadGroupIds read_groups_;
  std::vector<std::int32_t> tids_;  // By ID in `targets_`.

  // `hts_header_` points into these. A header that htslib has parsed allocates for each field of
  // each line, and there may be a target for every pair.
  ByteBuffer text_;
  std::vector<char*> names_;
  std::vector<std::uint32_t> lengths_;
  sam_hdr_t hts_header_{};
};

}  // namespace wavetile::io
