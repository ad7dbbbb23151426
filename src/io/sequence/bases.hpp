#pragma once

#include <string_view>

namespace wavetile::io {

// Each of these writes as many bytes as it reads, to memory that does not overlap its input.

void reverse(std::string_view text, char* out);

/// Complements the IUPAC codes and U, keeps case, and leaves any other byte as it is.
void reverse_complement(std::string_view bases, char* out);

/// Writes upper case, with T for U. Returns false if any byte is not a letter.
bool normalize(std::string_view bases, char* out);

/// Whether every base is A, C, G, T or U, in either case.
bool is_unambiguous(std::string_view bases);

constexpr char normalize_base(char base) {
  const auto upper = static_cast<char>(base & ~0x20);
  return upper == 'U' ? 'T' : upper;
}

}  // namespace wavetile::io
