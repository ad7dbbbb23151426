#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string_view>

#include "support/byte_buffer.hpp"
#include "wavetile/aligner.hpp"

// The tags that describe the differences in an alignment.
namespace wavetile::io {

/// The form of minimap2's `cs` tag: runs of identical bases as lengths, or as the bases.
enum class CsForm : std::uint8_t { none, short_form, long_form };

/// Appends the value of the MD tag, and returns that of the NM tag. By the SAM specification only
/// A, C, G and T can match, so N against N is a mismatch.
std::int64_t compute_md_and_nm(std::span<const std::uint32_t> ops, std::string_view target,
                               ByteBuffer& md);

/// Appends the value of the cs tag. As in minimap2, every letter but A, C, G, T and U reads as N,
/// and N is identical to N.
void append_cs(std::span<const std::uint32_t> ops, const Pair& bases, CsForm form, ByteBuffer& out);

/// The prefixes of the tags that describe a base-level alignment, and so are invalid for a new one.
/// SAM reserves the upper-case names; a lower-case name with another type is another tool's tag.
inline constexpr auto kAlignmentTags =
    std::to_array<std::string_view>({"AS:", "CG:", "MD:", "NM:", "SA:", "cg:Z", "cs:Z"});
/// Those that do so only where minimap2 or wfmash wrote them, and not in a read's own tags.
inline constexpr auto kMapperAlignmentTags =
    std::to_array<std::string_view>({"bi:f", "de:f", "ds:Z", "gi:f", "ms:i", "nn:i", "zd:i"});

/// Whether `tag`, in text form, starts with one of `prefixes`.
bool has_any_prefix(std::string_view tag, std::span<const std::string_view> prefixes);

}  // namespace wavetile::io
