#include "io/file/text.hpp"

#include <array>
#include <utility>

#include "io/file/errors.hpp"

namespace wavetile::io {

std::int64_t count_newlines(std::string_view text) {
  // Sums that fit a byte let the compiler keep one in each vector lane.
  constexpr std::size_t kBlock = 240;
  std::int64_t total = 0;
  for (; text.size() >= kBlock; text.remove_prefix(kBlock)) {
    std::uint8_t sum = 0;
    for (std::size_t i = 0; i < kBlock; ++i) {
      sum = static_cast<std::uint8_t>(sum + (text[i] == '\n' ? 1 : 0));
    }
    total += sum;
  }
  return total + std::ranges::count(text, '\n');
}

std::size_t get_bom_size(std::string_view text) {
  constexpr std::string_view kBom = "\xef\xbb\xbf";
  return text.starts_with(kBom) ? kBom.size() : 0;
}

void validate_text_format(std::string_view start, const std::string& name) {
  constexpr std::string_view kUtf16 = "UTF-16 text; save it as ASCII or UTF-8";
  constexpr std::string_view kSam =
      "SAM; give it to --realign, or convert unaligned reads with samtools view -b";
  constexpr std::string_view kWebPage = "a web page, perhaps from a download that failed";
  constexpr auto kSignatures = std::to_array<std::pair<std::string_view, std::string_view>>({
      {"\xff\xfe", kUtf16},
      {"\xfe\xff", kUtf16},
      {"{\\rtf", "rich text; save it as plain text"},
      {"\x1f\x8b", "compressed twice; decompress it once"},
      {"BZh", "compressed with bzip2; only gzip and BGZF are read"},
      {"\xfd\x37zXZ", "compressed with xz; only gzip and BGZF are read"},
      {"\x28\xb5\x2f\xfd", "compressed with zstd; only gzip and BGZF are read"},
      {"PK\x03\x04", "a zip archive; only gzip and BGZF are read"},
      {"@HD\tVN:", kSam},
      {"@SQ\tSN:", kSam},
      {"BAM\x01", "BAM without its BGZF compression; restore that with bgzip"},
      {"MMI\x02", "a minimap2 index; give the FASTA file that it was made from"},
      {"<!DOCTYPE ", kWebPage},
      {"<!doctype ", kWebPage},
      {"<html>", kWebPage},
      {"version https://git-lfs", "a Git LFS pointer; run git lfs pull"},
  });
  const auto throw_error = [&](std::string_view cause) {
    throw ReadError(name + ":1: the file is " + std::string(cause));
  };
  for (const auto& [signature, cause] : kSignatures) {
    if (start.starts_with(signature)) {
      throw_error(cause);
    }
  }
  constexpr std::size_t kTarMagic = 257;
  if (start.size() > kTarMagic && start[kTarMagic - 1] == '\0' &&
      start.substr(kTarMagic).starts_with("ustar")) {
    throw_error("a tar archive; extract it first");
  }
  const std::string_view line = take_line(start);
  if (line.find('\0') != std::string_view::npos) {
    throw_error("binary, or in an unknown format");
  }
  if (line.find('\r') != std::string_view::npos) {
    throw_error("text with CR-only line ends; save it with LF or CRLF");
  }
}

std::string describe_invalid_byte(char byte) {
  switch (byte) {
    case '>':
    case '@':
      return "; if files were concatenated, one lacks its final newline";
    case '<':
      return "; a .seq file goes with -i alone, and has one sequence on each line";
    case '-':
    case '.':
      return "; if the sequences are already aligned, remove their gaps";
    case '\r':
      return "; save the file with LF or CRLF line ends";
    default:
      return static_cast<unsigned char>(byte) < 0x80
                 ? ""
                 : "; this is not ASCII, and may be the byte order mark of a concatenated file";
  }
}

std::string format_length_error(std::string_view what) {
  return "the " + std::string(what) + " is too long: a sequence may have up to " +
         std::to_string(kMaxSequenceLength) + " bases";
}

}  // namespace wavetile::io
