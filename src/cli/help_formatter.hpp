#pragma once

#include <CLI/CLI.hpp>
#include <cstddef>
#include <set>
#include <string>

namespace wavetile::cli {

/// An option's names, the form of its value, and its constraints.
inline std::string format_option_usage(const CLI::Option& option) {
  std::string usage;
  for (const std::string& name : option.get_snames()) {
    usage += (usage.empty() ? "-" : ",-") + name;
  }
  for (const std::string& name : option.get_lnames()) {
    usage += (usage.empty() ? "--" : ",--") + name;
  }
  if (option.get_items_expected_max() > 0) {
    usage += option.get_items_expected_min() > 0 ? " " + option.get_type_name()
                                                 : " [" + option.get_type_name() + "]";
  }
  const auto append_names = [&](const char* label, const std::set<CLI::Option*>& options) {
    std::set<std::string> names;
    for (const CLI::Option* other : options) {
      names.insert(other->get_name());
    }
    usage += names.empty() ? "" : label;
    for (const std::string& name : names) {
      usage += " " + name;
    }
  };
  append_names(" Needs:", option.get_needs());
  append_names(" Excludes:", option.get_excludes());
  return usage;
}

/// For `CLI::App::formatter_fn`. cmake/from_help.awk parses this layout, and CLI11's own changes
/// between its versions.
inline std::string format_help(const CLI::App* app, const std::string& /*name*/,
                               CLI::AppFormatMode /*mode*/) {
  constexpr std::size_t kDescriptionColumn = 32;
  std::string help = app->get_description() + "\nUsage: " + app->get_name() + " [OPTIONS]\n";
  const auto append_section = [&](const std::string& title, const CLI::App& owner,
                                  const std::string& group) {
    help += "\n" + title + ":\n";
    for (const CLI::Option* option : owner.get_options()) {
      if (option->get_group() == group) {
        const std::string usage = "  " + format_option_usage(*option);
        help += usage.size() + 2 <= kDescriptionColumn
                    ? usage + std::string(kDescriptionColumn - usage.size(), ' ')
                    : usage + "\n" + std::string(kDescriptionColumn, ' ');
        help += option->get_description() + "\n";
      }
    }
  };
  for (const std::string& group : app->get_groups()) {
    if (!group.empty()) {  // The empty group hides its options.
      append_section(group == "OPTIONS" ? "Options" : group, *app, group);
    }
  }
  return help + "\n" + app->get_footer() + "\n";
}

}  // namespace wavetile::cli
