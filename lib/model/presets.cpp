#include <array>
#include <string>
#include <vector>

#include "wavetile/errors.hpp"
#include "wavetile/options.hpp"

namespace wavetile {
namespace {

// In the order of Scoring: mismatch, open, extend, second open, second extend, match, ambiguous.
// All but the first two are minimap2 2.24's, or 2.27's for lr:hq.
constexpr auto kPresets = std::to_array<Preset>({
    {"edit", {1, 0, 1, 0, 0, 0}},
    {"bwa", {4, 6, 1, 0, 0, 1, -1}},
    // minimap2's manual says 32 for `gap_open2`; its code uses 24.
    {"sr", {8, 12, 2, 24, 1, 2, -1}},
    {"map-ont", {4, 4, 2, 24, 1, 2, -1}},
    {"map-pb", {4, 4, 2, 24, 1, 2, -1}},
    {"lr:hq", {4, 4, 2, 24, 1, 2, -1}},
    {"map-hifi", {4, 6, 2, 26, 1, 1, -1}},
    {"asm5", {19, 39, 3, 81, 1, 1, -1}},
    {"asm10", {9, 16, 2, 41, 1, 1, -1}},
    {"asm20", {4, 6, 2, 26, 1, 1, -1}},
});

struct Mode {
  std::string_view name;
  FreeEnds free_ends;
};

constexpr auto kModes = std::to_array<Mode>({
    {"global", {}},
    {"infix", {.target_begin = FreeEnds::kAll, .target_end = FreeEnds::kAll}},
    {"prefix", {.target_end = FreeEnds::kAll}},
});

struct NamedAlgorithm {
  std::string_view name;
  Algorithm algorithm;
};

/// In the order of the enumerators.
constexpr auto kAlgorithms = std::to_array<NamedAlgorithm>(
    {{"auto", Algorithm::automatic}, {"wavefront", Algorithm::wavefront}, {"dp", Algorithm::dp}});

template <class Table>
const auto& find_named(const Table& table, std::string_view name, const std::string& kind) {
  std::string names;
  for (const auto& entry : table) {
    if (entry.name == name) {
      return entry;
    }
    names.append(names.empty() ? "" : ", ").append(entry.name);
  }
  throw OptionError("unknown " + kind + " '" + std::string(name) + "'; choose from " + names);
}

}  // namespace

std::span<const Preset> presets() { return kPresets; }

Scoring preset(std::string_view name) { return find_named(kPresets, name, "preset").scoring; }

FreeEnds mode(std::string_view name) { return find_named(kModes, name, "mode").free_ends; }

void set_mode(Options& options, std::string_view name) {
  constexpr std::string_view kExtension = "extension";
  auto modes = std::vector(kModes.begin(), kModes.end());
  modes.push_back({kExtension, {}});
  options.free_ends = find_named(modes, name, "mode").free_ends;
  options.extension =
      name == kExtension ? std::optional(options.extension.value_or(Extension{})) : std::nullopt;
}

Algorithm parse_algorithm(std::string_view name) {
  return find_named(kAlgorithms, name, "algorithm").algorithm;
}

std::string_view get_name(Algorithm algorithm) {
  return kAlgorithms.at(static_cast<std::size_t>(algorithm)).name;
}

}  // namespace wavetile
