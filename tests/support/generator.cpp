#include "support/generator.hpp"

#include <algorithm>
#include <cstddef>
#include <iterator>
#include <utility>

namespace wavetile::test {

std::vector<Pair> make_views(std::span<const Sequences> pairs) {
  std::vector<Pair> result;
  std::ranges::transform(pairs, std::back_inserter(result), &Sequences::view);
  return result;
}

std::vector<Sequences> make_all_pairs(std::string_view alphabet, int max_length) {
  std::vector<std::string> words = {""};
  for (std::size_t i = 0; std::ssize(words[i]) < max_length; ++i) {
    for (const char letter : alphabet) {
      words.push_back(words[i] + letter);
    }
  }
  std::vector<Sequences> pairs;
  for (const std::string& query : words) {
    for (const std::string& target : words) {
      pairs.push_back({.query = query, .target = target});
    }
  }
  return pairs;
}

int Generator::draw_integer(int low, int high) {
  return low + static_cast<int>(engine_() % (static_cast<std::uint64_t>(high - low) + 1));
}

std::string Generator::make_letters(int length) {
  std::string result(static_cast<std::size_t>(length), ' ');
  std::ranges::generate(result, [&] { return alphabet_[engine_() % alphabet_.size()]; });
  return result;
}

std::string Generator::mutate(std::string_view source, double error_rate) {
  constexpr int kSteps = 1 << 24;
  std::string result;
  for (const char letter : source) {
    if (draw_integer(0, kSteps - 1) >= error_rate * kSteps) {
      result += letter;
    } else if (const int kind = draw_integer(0, 2); kind == 0) {
      const char other = make_letters(1).front();
      result +=
          other != letter ? other : alphabet_[(alphabet_.find(letter) + 1) % alphabet_.size()];
    } else if (kind == 1) {
      result += make_letters(1) + letter;
    }
  }
  return result;
}

Sequences Generator::make_similar(int length, double error_rate) {
  const std::string target = make_letters(length);
  return {.query = mutate(target, error_rate), .target = target};
}

Sequences Generator::make_unrelated(int query_length, int target_length) {
  return {.query = make_letters(query_length), .target = make_letters(target_length)};
}

Sequences Generator::make_with_indel(int length, double error_rate, int position, int indel) {
  Sequences pair = make_similar(length, error_rate);
  pair.target.insert(static_cast<std::size_t>(position), make_letters(indel));
  if (draw_integer(0, 1) == 0) {
    std::swap(pair.query, pair.target);
  }
  return pair;
}

Sequences Generator::make_repetitive(int length, double error_rate) {
  Sequences pair;
  while (std::ssize(pair.target) < length) {
    const std::string unit = make_letters(draw_integer(1, 6));
    const int copies = draw_integer(1, 1 + (length / 8));
    const int query_copies = copies + draw_integer(-2, 2);
    for (int copy = 0; copy < std::max(copies, query_copies); ++copy) {
      pair.target += copy < copies ? unit : "";
      pair.query += copy < query_copies ? unit : "";
    }
  }
  pair.query = mutate(pair.query, error_rate);
  return pair;
}

Sequences Generator::make_flanked(int length, double error_rate, int flank) {
  Sequences pair = make_similar(length, error_rate);
  for (std::string* side : {&pair.query, &pair.target}) {
    side->insert(0, make_letters(std::max(0, draw_integer(-flank, flank))));
    side->append(make_letters(std::max(0, draw_integer(-flank, flank))));
  }
  return pair;
}

Sequences Generator::make_any_shape(int max_length) {
  const int length = draw_integer(0, max_length);
  const double error_rate = draw_integer(0, draw_integer(0, 30)) / 100.0;
  const int extra = draw_integer(0, max_length / 2);
  switch (draw_integer(0, 7)) {
    case 0:
      return make_unrelated(length / 2, extra);
    case 1:
    case 2:
      return make_with_indel(length, error_rate,
                             std::clamp(draw_integer(-extra, length + extra), 0, length), extra);
    case 3:
      return make_repetitive(length, error_rate / 2);
    case 4:
      return make_flanked(length, error_rate, extra);
    default:
      return make_similar(length, error_rate);
  }
}

std::vector<Sequences> Generator::make_mixture(int count, int max_length) {
  std::vector<Sequences> pairs(static_cast<std::size_t>(count));
  std::ranges::generate(pairs, [&] { return make_any_shape(max_length); });
  return pairs;
}

Scoring Generator::make_scoring() {
  Scoring result{.mismatch = draw_integer(1, 9),
                 .gap_open = draw_integer(0, 8),
                 .gap_extend = draw_integer(1, 4)};
  if (draw_integer(0, 1) == 0) {
    result.gap_open2 = draw_integer(0, 26);
    result.gap_extend2 = draw_integer(1, 2);
  }
  result.match = std::max(0, draw_integer(-2, 3));
  if (draw_integer(0, 2) == 0) {
    result.ambiguous_score = draw_integer(-result.mismatch, result.match);
  }
  return result;
}

FreeEnds Generator::make_free_ends(int limit) {
  const auto end = [&]() -> std::int64_t {
    const int kind = draw_integer(0, 2);
    return kind == 0 ? FreeEnds::kAll : (kind - 1) * draw_integer(1, limit);
  };
  return {.query_begin = end(), .query_end = end(), .target_begin = end(), .target_end = end()};
}

}  // namespace wavetile::test
