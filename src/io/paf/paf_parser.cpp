#include "io/paf/paf_parser.hpp"

#include <algorithm>
#include <array>
#include <cstddef>
#include <string>

#include "io/file/text.hpp"

namespace wavetile::io {
namespace {

constexpr std::size_t kColumnCount = 12;
constexpr std::size_t kMaxDigits = 18;
constexpr std::size_t kMaxQuotedBytes = 40;

// Column numbers start at 1, as in PAF's specification.
class Columns {
 public:
  // Sets `mapping.columns` and `mapping.tags`.
  Columns(std::string_view line, Mapping& mapping) : mapping_(&mapping) {
    std::string_view rest = line;
    for (std::size_t i = 0; i < kColumnCount; ++i) {
      if (rest.empty()) {
        throw mapping.make_error("a PAF line needs 12 columns separated by tabs, and this has " +
                                 std::to_string(i));
      }
      // Converts the digits while it finds the tab: this runs in the sequential stage.
      std::size_t length = 0;
      std::uint64_t value = 0;
      for (; length < rest.size() && rest[length] >= '0' && rest[length] <= '9'; ++length) {
        value = (10 * value) + static_cast<std::uint64_t>(rest[length] - '0');
      }
      const bool is_at_end = length == rest.size() || rest[length] == '\t';
      const bool is_number = is_at_end && length > 0 && length <= kMaxDigits;
      numbers_[i] = is_number ? static_cast<std::int64_t>(value) : -1;
      texts_[i] = rest.substr(0, is_at_end ? length : rest.find('\t', length));
      rest.remove_prefix(std::min(texts_[i].size() + 1, rest.size()));
    }
    mapping.columns = {line.begin(), texts_.back().end()};
    mapping.tags = rest;
  }

  [[nodiscard]] std::string_view get_text(std::size_t column) const { return texts_[column - 1]; }

  [[nodiscard]] std::int64_t get_number(std::size_t column) const {
    if (numbers_[column - 1] < 0) {
      throw mapping_->make_error("column " + std::to_string(column) + " is '" +
                                 std::string(get_text(column).substr(0, kMaxQuotedBytes)) +
                                 "', not a non-negative integer below 10^18");
    }
    return numbers_[column - 1];
  }

  // From `column` and the one after it.
  [[nodiscard]] Span get_span(std::size_t column, std::int64_t length, const char* side) const {
    const Span span{get_number(column), get_number(column + 1)};
    const auto make_error = [&](const std::string& cause) {
      return mapping_->make_error(std::string("the ") + side + " span " +
                                  std::to_string(span.begin) + "-" + std::to_string(span.end) +
                                  " " + cause);
    };
    if (span.begin > span.end) {
      throw make_error("ends before it starts");
    }
    if (span.end > length) {
      throw make_error("exceeds the sequence's length, " + std::to_string(length));
    }
    if (span.size() > kMaxSequenceLength) {
      throw make_error("exceeds the limit of " + std::to_string(kMaxSequenceLength) + " bases");
    }
    return span;
  }

 private:
  const Mapping* mapping_;
  std::array<std::string_view, kColumnCount> texts_;
  std::array<std::int64_t, kColumnCount> numbers_{};  // -1 where the text is not a number.
};

void parse_columns(std::string_view line, Mapping& mapping) {
  const Columns columns(line, mapping);
  const std::string_view strand = columns.get_text(5);
  mapping.query_name = columns.get_text(1);
  mapping.query_length = columns.get_number(2);
  mapping.target_name = columns.get_text(6);
  mapping.is_mapped = mapping.target_name != "*" && strand != "*";
  if (!mapping.is_mapped) {
    return;
  }
  if (strand != "+" && strand != "-") {
    throw mapping.make_error("the strand is '" + std::string(strand.substr(0, kMaxQuotedBytes)) +
                             "', not + or -");
  }
  mapping.is_reverse = strand == "-";
  mapping.query = columns.get_span(3, mapping.query_length, "query");
  mapping.target_length = columns.get_number(7);
  mapping.target = columns.get_span(8, mapping.target_length, "target");
  const std::int64_t quality = columns.get_number(12);
  if (quality > Mapping::kUnknownQuality) {
    throw mapping.make_error("the mapping quality " + std::to_string(quality) + " exceeds 255");
  }
  mapping.quality = static_cast<std::uint8_t>(quality);
}

}  // namespace

std::optional<Mapping> PafLines::parse_next_line() {
  std::optional<Mapping> mapping;
  while (!mapping && !text.empty()) {
    ++preceding_line_count;
    if (const std::string_view line = take_line(text); is_data_line(line)) {
      mapping = Mapping{};
      mapping->location_prefix = location_prefix;
      mapping->number = preceding_line_count;
      parse_columns(line, *mapping);
    }
  }
  return mapping;
}

void parse_paf_tags(Mapping& mapping) {
  // The position of the strand column of a second line, whose name merged with the last tag.
  constexpr std::size_t kColumnsBeforeStrand = 4;
  constexpr std::ptrdiff_t kTabsAfterStrand = 6;
  std::size_t plain_column_count = 0;  // A few may be the user's own columns, which are kept.
  for (std::string_view tags = mapping.tags; !tags.empty();) {
    const std::string_view tag = take_field(tags);
    // `i` marks a secondary inversion.
    mapping.is_secondary |= mapping.is_mapped && (tag == "tp:A:S" || tag == "tp:A:i");
    if (tag.starts_with("ts:A:") ||
        (tag.starts_with("cg:Z:") && tag.find('N') != std::string_view::npos)) {
      throw mapping.make_error(
          "spliced alignments (ts:A, or N in cg:Z) are not supported, as introns would become "
          "deletions");
    }
    plain_column_count += tag.size() < 5 || tag[2] != ':' ? 1 : 0;
    if (plain_column_count >= kColumnsBeforeStrand && (tag == "+" || tag == "-" || tag == "*") &&
        std::ranges::count(tags, '\t') >= kTabsAfterStrand) {
      throw mapping.make_error(
          "this is two PAF lines run together: a line end is missing, or is CR alone");
    }
  }
}

}  // namespace wavetile::io
