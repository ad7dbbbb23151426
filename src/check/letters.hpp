#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <string_view>

#include "wavetile/options.hpp"

namespace wavetile::check {

constexpr bool is_ambiguous(char letter) {
  return letter != 'A' && letter != 'C' && letter != 'G' && letter != 'T';
}

/// The score of a column of two letters.
constexpr int score_column(const Scoring& scoring, char query, char target) {
  if (scoring.ambiguous_score && (is_ambiguous(query) || is_ambiguous(target))) {
    return *scoring.ambiguous_score;
  }
  return query == target ? scoring.match : -scoring.mismatch;
}

/// A sequence as it is compared: upper case, with U as T.
class Letters {
 public:
  /// Bytes that may be read past the end.
  static constexpr std::int64_t kPadding = 8;

  explicit Letters(std::string_view text) : padded_(text.size() + kPadding, '\0') {
    std::ranges::transform(text, padded_.begin(), [](char letter) {
      const auto upper = static_cast<char>(letter & ~('a' - 'A'));
      return upper == 'U' ? 'T' : upper;
    });
  }

  [[nodiscard]] std::int64_t size() const { return std::ssize(padded_) - kPadding; }
  [[nodiscard]] const char* data() const { return padded_.data(); }
  [[nodiscard]] bool has_ambiguous() const {
    return std::any_of(data(), data() + size(), is_ambiguous);
  }

 private:
  std::string padded_;
};

}  // namespace wavetile::check
