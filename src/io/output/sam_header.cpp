#include "io/output/sam_header.hpp"

#include <algorithm>
#include <limits>
#include <utility>

#include "io/file/errors.hpp"
#include "io/file/text.hpp"
#include "io/file/warnings.hpp"
#include "io/output/fields.hpp"
#include "wavetile/options.hpp"

namespace wavetile::io {
namespace {

constexpr std::int64_t kMaxTargetLength = std::numeric_limits<std::int32_t>::max();

bool is_control(unsigned char c) { return c < ' ' || c == 0x7f; }

// Whether htslib reads the name back unchanged.
bool is_usable_reference_name(std::string_view name) {
  return !name.empty() && name != "*" && name != "=" && std::ranges::none_of(name, is_control);
}

bool is_standard_reference_name(std::string_view name) {
  constexpr std::string_view kForbidden = "\\,\"`'()[]{}<>";
  return name.front() != '*' && name.front() != '=' &&
         name.find_first_of(kForbidden) == std::string_view::npos &&
         std::ranges::all_of(name, [](char c) { return c >= '!' && c <= '~'; });
}

// A tab or a line end would break the header line.
std::string replace_control_characters(std::string_view text) {
  std::string field(text);
  std::ranges::replace_if(field, is_control, ' ');
  return field;
}

std::vector<std::string_view> select_header_lines(std::string_view header, std::string_view type) {
  std::vector<std::string_view> lines;
  while (!header.empty()) {
    if (const std::string_view line = take_line(header); line.starts_with(type)) {
      lines.push_back(line);
    }
  }
  return lines;
}

std::string_view find_header_id(std::string_view line) {
  while (!line.empty()) {
    if (const std::string_view field = take_field(line); field.starts_with("ID:")) {
      return field.substr(3);
    }
  }
  return {};
}

}  // namespace

SamHeader::SamHeader(const Source& source, std::optional<ReadGroup> forced_read_group,
                     std::string_view command_line)
    : targets_(source.get_targets()), forced_read_group_(std::move(forced_read_group)) {
  const auto [input_header, is_aligned] = source.get_sam_header();
  const std::string_view aligned_header = is_aligned ? std::string_view(input_header) : "";
  const auto first_lines = select_header_lines(aligned_header, "@HD");
  append_fields(text_, first_lines.empty() ? "@HD\tVN:1.6\tSO:unsorted" : first_lines[0], "\n");
  append_targets(select_header_lines(aligned_header, "@SQ"));
  append_read_groups(source, input_header);
  append_programs(input_header, command_line);
  for (const std::string_view line : select_header_lines(input_header, "@CO")) {
    append_fields(text_, line, "\n");
  }

  hts_header_.text = text_.data();
  hts_header_.l_text = text_.size();
  hts_header_.target_name = names_.data();
  hts_header_.target_len = lengths_.data();
}

void SamHeader::append_targets(std::span<const std::string_view> input_lines) {
  bool has_warned = false;
  for (std::size_t id = 0; id < targets_->size(); ++id) {
    const std::string_view name = targets_->name(id);
    const std::int64_t length = targets_->length(id);
    if (length == 0) {  // SAM has no empty reference, and nothing is mapped to one.
      tids_.push_back(-1);
      continue;
    }
    if (const std::size_t first_id =
            targets_->get_first_duplicate() ? targets_->find(name).value_or(id) : id;
        first_id != id) {
      tids_.push_back(tids_[first_id]);
      continue;
    }
    const auto make_error = [&](const std::string& cause) {
      return ReadError("SAM does not allow the target '" + std::string(name) + "': " + cause);
    };
    if (!is_usable_reference_name(name)) {
      throw make_error("its name is empty, * or =, or has a control character");
    }
    if (!has_warned && !is_standard_reference_name(name)) {
      has_warned = true;
      report_warning("the SAM specification forbids the reference name '" + std::string(name) +
                     "'; samtools accepts such names, but other tools may not");
    }
    if (length > kMaxTargetLength) {
      throw make_error("it is longer than " + std::to_string(kMaxTargetLength) + " bases");
    }
    if (input_lines.size() == targets_->size()) {
      append_fields(text_, input_lines[id], "\n");
    } else {
      append_fields(text_, "@SQ\tSN:", name, "\tLN:", length, "\n");
    }
    if (std::ssize(text_) > kMaxTargetLength) {
      throw make_error("the header would exceed 2 GiB");
    }
    tids_.push_back(hts_header_.n_targets++);
    names_.push_back(const_cast<char*>(name.data()));
    lengths_.push_back(static_cast<std::uint32_t>(length));
  }
}

void SamHeader::append_read_groups(const Source& source, std::string_view input_header) {
  if (forced_read_group_) {
    append_fields(text_, forced_read_group_->line, "\n");
    return;
  }
  for (const std::string_view line : select_header_lines(input_header, "@RG")) {
    read_groups_.emplace(find_header_id(line));
    append_fields(text_, line, "\n");
  }
  if (read_groups_.empty()) {
    read_groups_ = source.scan_read_groups();
    for (const std::string& id : read_groups_) {
      append_fields(text_, "@RG\tID:", id, "\n");
    }
  }
}

void SamHeader::append_programs(std::string_view input_header, std::string_view command_line) {
  std::vector<std::string_view> ids;
  for (const std::string_view line : select_header_lines(input_header, "@PG")) {
    ids.push_back(find_header_id(line));
    append_fields(text_, line, "\n");
  }
  std::string id = "wavetile";
  for (int suffix = 1; std::ranges::find(ids, id) != ids.end(); ++suffix) {
    id = "wavetile." + std::to_string(suffix);
  }
  append_fields(text_, "@PG\tID:", id, "\tPN:wavetile");
  if (!ids.empty()) {
    append_fields(text_, "\tPP:", ids.back());
  }
  append_fields(text_, "\tVN:", version(), "\tCL:", replace_control_characters(command_line), "\n");
}

std::int32_t SamHeader::find_target(std::string_view name, std::size_t& previous_id) const {
  const auto id = targets_->find(name, previous_id);
  previous_id = id.value_or(0);
  return id ? tids_[*id] : -1;
}

}  // namespace wavetile::io
