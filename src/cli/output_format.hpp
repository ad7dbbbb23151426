#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace wavetile::cli {

enum class FormatKind : std::uint8_t { text, paf, sam, bam, cram };

/// Throws `OptionError`.
FormatKind parse_format(std::string_view name);

/// The format that a file's extension names, before any `.gz`.
std::optional<FormatKind> infer_format(const std::string& path);
bool is_compressed_path(const std::string& path);
/// Whether its extension is that of a well-known format or compression that is not supported.
bool has_unsupported_extension(const std::string& path);

}  // namespace wavetile::cli
