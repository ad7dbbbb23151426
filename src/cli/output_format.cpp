#include "cli/output_format.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <filesystem>

#include "wavetile/errors.hpp"

namespace wavetile::cli {
namespace {

std::optional<FormatKind> find_format(std::string_view name) {
  constexpr auto kNames = std::to_array<std::string_view>({"text", "paf", "sam", "bam", "cram"});
  const auto* found = std::ranges::find(kNames, name);
  if (found == kNames.end()) {
    return std::nullopt;
  }
  return static_cast<FormatKind>(found - kNames.begin());
}

// In lower case, without the dot.
std::string get_extension(const std::filesystem::path& path) {
  std::string extension = path.extension().string().erase(0, 1);
  std::ranges::transform(extension, extension.begin(),
                         [](unsigned char c) { return static_cast<char>(std::tolower(c)); });
  return extension;
}

}  // namespace

FormatKind parse_format(std::string_view name) {
  if (const auto kind = find_format(name)) {
    return *kind;
  }
  throw OptionError("expected text, paf, sam, bam or cram, not '" + std::string(name) + "'");
}

bool is_compressed_path(const std::string& path) {
  const std::string extension = get_extension(path);
  return extension == "gz" || extension == "bgz";
}

bool has_unsupported_extension(const std::string& path) {
  constexpr auto kUnsupported = std::to_array<std::string_view>({"bz2", "xz", "zip", "zst"});
  return std::ranges::find(kUnsupported, get_extension(path)) != kUnsupported.end();
}

std::optional<FormatKind> infer_format(const std::string& path) {
  const std::filesystem::path file(path);
  return find_format(get_extension(is_compressed_path(path) ? file.stem() : file));
}

}  // namespace wavetile::cli
