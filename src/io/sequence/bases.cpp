#include "io/sequence/bases.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <numeric>
#include <ranges>

namespace wavetile::io {
namespace {

constexpr auto kComplement = [] {
  constexpr std::string_view kFrom = "ACGTURYKMBVDHacgturykmbvdh";
  constexpr std::string_view kTo = "TGCAAYRMKVBHDtgcaayrmkvbhd";
  std::array<char, 256> table{};
  std::iota(table.begin(), table.end(), std::uint8_t{0});
  for (std::size_t i = 0; i < kFrom.size(); ++i) {
    table[static_cast<std::uint8_t>(kFrom[i])] = kTo[i];
  }
  return table;
}();

// The compilers' portable vectors: SSE2 on x86-64, NEON on Arm. A comparison gives 0 or all ones.
using Lanes = std::int8_t __attribute__((vector_size(16)));

Lanes load_lanes(const char* text) {
  Lanes lanes;
  std::memcpy(&lanes, text, sizeof lanes);
  return lanes;
}

// By words, as the baseline x86-64 has no vector shuffle of bytes.
using Words = std::uint64_t __attribute__((vector_size(sizeof(Lanes))));

Lanes reverse_lanes(Lanes lanes) {
  const auto words = std::bit_cast<Words>(lanes);
  return std::bit_cast<Lanes>(Words{__builtin_bswap64(words[1]), __builtin_bswap64(words[0])});
}

bool is_all_set(Lanes mask) {
  const auto words = std::bit_cast<Words>(mask);
  return ~(words[0] & words[1]) == 0;
}

Lanes match_letter(Lanes bases, std::int8_t letter) { return (bases & ~0x20) == letter; }

void reverse_complement_by_table(std::string_view bases, char* out) {
  std::ranges::transform(bases | std::views::reverse, out,
                         [](char base) { return kComplement[static_cast<std::uint8_t>(base)]; });
}

}  // namespace

void reverse(std::string_view text, char* out) {
  for (; text.size() >= sizeof(Lanes); text.remove_suffix(sizeof(Lanes)), out += sizeof(Lanes)) {
    const Lanes lanes = reverse_lanes(load_lanes(text.data() + text.size() - sizeof(Lanes)));
    std::memcpy(out, &lanes, sizeof lanes);
  }
  std::ranges::reverse_copy(text, out);
}

void reverse_complement(std::string_view bases, char* out) {
  for (; bases.size() >= sizeof(Lanes); bases.remove_suffix(sizeof(Lanes)), out += sizeof(Lanes)) {
    const char* last = bases.data() + bases.size() - sizeof(Lanes);
    Lanes lanes = reverse_lanes(load_lanes(last));
    const Lanes weak = match_letter(lanes, 'A') | match_letter(lanes, 'T');
    const Lanes strong = match_letter(lanes, 'C') | match_letter(lanes, 'G');
    if (is_all_set(weak | strong)) {
      lanes ^= (weak & ('A' ^ 'T')) | (strong & ('C' ^ 'G'));
      std::memcpy(out, &lanes, sizeof lanes);
    } else {
      reverse_complement_by_table({last, sizeof(Lanes)}, out);
    }
  }
  reverse_complement_by_table(bases, out);
}

bool normalize(std::string_view bases, char* out) {
  std::uint8_t highest = 0;
  for (const char base : bases) {
    const char normal = normalize_base(base);
    highest = std::max(highest, static_cast<std::uint8_t>(normal - 'A'));
    *out++ = normal;
  }
  return highest <= 'Z' - 'A';
}

bool is_unambiguous(std::string_view bases) {
  for (; bases.size() >= sizeof(Lanes); bases.remove_prefix(sizeof(Lanes))) {
    const Lanes lanes = load_lanes(&bases.front());
    if (!is_all_set(match_letter(lanes, 'A') | match_letter(lanes, 'C') | match_letter(lanes, 'G') |
                    match_letter(lanes, 'T') | match_letter(lanes, 'U'))) {
      return false;
    }
  }
  return std::ranges::all_of(bases, [](char base) {
    const char normal = normalize_base(base);
    return normal == 'A' || normal == 'C' || normal == 'G' || normal == 'T';
  });
}

}  // namespace wavetile::io
