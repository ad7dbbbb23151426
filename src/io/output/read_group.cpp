#include "io/output/read_group.hpp"

#include <algorithm>
#include <cctype>
#include <set>

#include "io/file/text.hpp"
#include "wavetile/errors.hpp"

namespace wavetile::io {
namespace {

bool is_header_field(std::string_view field) {
  return field.size() > 3 && std::isalpha(static_cast<unsigned char>(field[0])) != 0 &&
         std::isalnum(static_cast<unsigned char>(field[1])) != 0 && field[2] == ':' &&
         std::ranges::none_of(field, [](unsigned char c) { return std::iscntrl(c) != 0; });
}

[[noreturn]] void throw_option_error(const std::string& cause) {
  throw OptionError(cause + R"(; a read group looks like '@RG\tID:run1\tSM:sample')");
}

}  // namespace

ReadGroup::ReadGroup(std::string_view text) : line(text) {
  for (auto index = line.find("\\t"); index != std::string::npos; index = line.find("\\t", index)) {
    line.erase(index, 1)[index] = '\t';
  }
  std::string_view rest = line;
  if (take_field(rest) != "@RG" || line.ends_with('\t')) {
    throw_option_error("this is not an @RG line");
  }
  for (std::set<std::string_view> tags; !rest.empty();) {
    const std::string_view field = take_field(rest);
    if (!is_header_field(field)) {
      throw_option_error(std::string("expected TAG:value, not '").append(field).append("'"));
    }
    if (!tags.insert(field.substr(0, 2)).second) {
      throw_option_error(std::string(field.substr(0, 2)) + " is given twice");
    }
    if (field.starts_with("ID:")) {
      id = field.substr(3);
    }
  }
  if (id.empty()) {
    throw_option_error("there is no ID");
  }
}

}  // namespace wavetile::io
