#include "fixture.hpp"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <limits>
#include <sstream>
#include <string_view>
#include <utility>

namespace wavetile::test {
namespace {

using bounds::Point;

constexpr std::string_view kLettersByCode = "ACGTBDHKMNRSVWY-EFIJLOPQXZ";

int get_plane_count(const Sequences& sequences) {
  std::size_t max_code = 0;
  for (const char letter : sequences.query + sequences.target) {
    max_code = std::max(max_code, kLettersByCode.find(letter));
  }
  return max_code < 4 ? 1 : max_code < 16 ? 2 : 3;
}

bounds::PackedSequence pack_sequence(const std::string& text, int plane_count,
                                     std::vector<std::uint8_t>& bytes) {
  const std::size_t stride = ((text.size() + 3) / 4) + bounds::kPlanePaddingBytes;
  bytes.assign(stride * plane_count, 0);
  for (int plane = 0; plane < plane_count; ++plane) {
    for (std::size_t index = 0; index < text.size(); ++index) {
      const std::size_t bits = (kLettersByCode.find(text[index]) >> (2 * plane)) & 3U;
      bytes[(plane * stride) + (index / 4)] |= bits << (2 * (index % 4));
    }
  }
  return {bytes.data(), static_cast<std::int64_t>(stride), plane_count,
          static_cast<int>(text.size())};
}

template <class T>
T choose(Generator& generator, std::initializer_list<T> values) {
  return values.begin()[generator.draw_integer(0, static_cast<int>(values.size()) - 1)];
}

int choose_position(Generator& generator, const std::string& text) {
  return generator.draw_integer(0, static_cast<int>(text.size()));
}

}  // namespace

int scale_case_count(int count) {
  const char* scale = std::getenv("WAVETILE_TEST_SCALE");
  return scale == nullptr ? count : static_cast<int>(count * std::strtod(scale, nullptr));
}

Sequences make_misleading_pair(Generator& generator, int block_count, int block_length) {
  const bool has_ambiguous = generator.draw_integer(0, 2) == 0;
  const auto make_ambiguous_run = [&] {
    const int length = choose(generator, {1, 1, 2, 1 + (block_length / 4)});
    return std::string(length, choose(generator, {'N', 'N', 'N', 'R', 'X'}));
  };
  std::string target;
  for (int block = 0; block < block_count; ++block) {
    const int length = generator.draw_integer(1, block_length);
    const int kind = generator.draw_integer(0, 9);
    if (kind < 6) {
      target += generator.make_letters(length);
    } else if (kind < 7) {
      const std::string unit = generator.make_letters(choose(generator, {1, 2, 3, 7, 20}));
      std::string repeat;
      while (std::ssize(repeat) < length) {
        repeat += unit;
      }
      target += generator.mutate(repeat, choose(generator, {0.0, 0.02}));
    } else if (kind < 9) {
      const std::string copy = target.substr(choose_position(generator, target), length);
      target += generator.mutate(copy, choose(generator, {0.0, 0.01, 0.05}));
    } else if (has_ambiguous) {
      target += make_ambiguous_run();
    }
  }

  std::string query = generator.mutate(target, choose(generator, {0.003, 0.01, 0.03, 0.06}));
  for (int count = generator.draw_integer(0, 3); count > 0; --count) {
    const int start = choose_position(generator, query);
    const std::string middle = query.substr(start, generator.draw_integer(1, block_length));
    query.erase(start, middle.size());
    switch (generator.draw_integer(0, 5)) {
      case 0:
        query.insert(start, middle + middle);
        break;
      case 1:
        query.insert(start, generator.mutate(middle, 0.4));
        break;
      case 2:
        query.insert(
            std::min<std::size_t>(start + generator.draw_integer(0, block_length), query.size()),
            middle);
        break;
      case 3:
        query.insert(start, generator.make_letters(static_cast<int>(middle.size())) + middle);
        break;
      case 4:
        query.insert(start, std::string(middle.rbegin(), middle.rend()));
        break;
      default:
        break;
    }
  }
  for (int count = has_ambiguous ? generator.draw_integer(0, 4) : 0; count > 0; --count) {
    std::string& text = generator.draw_integer(0, 1) == 0 ? query : target;
    const std::string run = make_ambiguous_run();
    text.replace(choose_position(generator, text), run.size(), run);
  }
  if (generator.draw_integer(0, 1) == 0) {
    std::swap(query, target);
  }
  return {query, target};
}

CutCase::CutCase(Sequences sequences, const Scoring& scoring, const FreeEnds& free_ends)
    : sequences_(std::move(sequences)),
      scoring_(scoring),
      ambiguous_score_(scoring.ambiguous_score) {
  const int plane_count = get_plane_count(sequences_);
  context.pair = {pack_sequence(sequences_.query, plane_count, query_bytes_),
                  pack_sequence(sequences_.target, plane_count, target_bytes_),
                  ambiguous_score_.has_value()};
  context.penalties = bounds::fold_penalties(scoring);
  const Point size{context.pair.query.length, context.pair.target.length};
  const auto clamp_skips = [&](std::int64_t query, std::int64_t target) {
    return Point{static_cast<int>(std::min<std::int64_t>(query, size.query)),
                 static_cast<int>(std::min<std::int64_t>(target, size.target))};
  };
  whole = {{},
           size,
           clamp_skips(free_ends.query_begin, free_ends.target_begin),
           clamp_skips(free_ends.query_end, free_ends.target_end)};
}

int CutCase::get_column_score(Point point) const {
  const char query = sequences_.query[point.query];
  const char target = sequences_.target[point.target];
  if (ambiguous_score_ && std::max(kLettersByCode.find(query), kLettersByCode.find(target)) >= 4) {
    return *ambiguous_score_;
  }
  return query == target ? scoring_.match : -scoring_.mismatch;
}

bool CutCase::is_match(Point point) const {
  const char letter = sequences_.query.at(point.query);
  return letter == sequences_.target.at(point.target) &&
         (!ambiguous_score_ || kLettersByCode.find(letter) < 4);
}

std::int64_t CutCase::get_min_cost(const bounds::Region& region,
                                   std::optional<Point> forbidden) const {
  constexpr int kImpossible = std::numeric_limits<int>::min() / 2;
  struct Cell {
    int best = kImpossible;
    int gaps[2] = {kImpossible, kImpossible};  // By piece.
  };
  const bool has_second_piece = scoring_.gap_extend2 > 0;
  const int opens[] = {scoring_.gap_open,
                       has_second_piece ? scoring_.gap_open2 : scoring_.gap_open};
  const int extends[] = {scoring_.gap_extend,
                         has_second_piece ? scoring_.gap_extend2 : scoring_.gap_extend};
  const auto extend_gaps = [&](Cell& cell) {
    for (int piece = 0; piece < 2; ++piece) {
      cell.gaps[piece] = std::max(cell.gaps[piece], cell.best - opens[piece]) - extends[piece];
    }
    return std::max(cell.gaps[0], cell.gaps[1]);
  };
  const auto is_skippable = [](Point bases, Point limits) {
    return bases.get_min() == 0 && bases.query <= limits.query && bases.target <= limits.target;
  };

  const Point size = region.get_size();
  std::vector<Cell> row(size.target + 1);  // With gaps of query bases.
  int score = kImpossible;
  for (int i = 0; i <= size.query; ++i) {
    Cell left;  // With gaps of target bases.
    int diagonal = kImpossible;
    for (int j = 0; j <= size.target; ++j) {
      const Point point = region.begin + Point{i, j};
      int best = std::max(extend_gaps(left), extend_gaps(row[j]));
      if (i > 0 && j > 0 && forbidden != point - 1) {
        best = std::max(best, diagonal + get_column_score(point - 1));
      }
      if (is_skippable({i, j}, region.begin_skips)) {
        best = std::max(best, 0);
      }
      if (is_skippable(region.end - point, region.end_skips)) {
        score = std::max(score, best);
      }
      diagonal = row[j].best;
      left.best = row[j].best = best;
    }
  }
  return (std::int64_t{scoring_.match} * (size.query + size.target)) - (2 * std::int64_t{score});
}

std::string CutCase::describe() const {
  std::ostringstream text;
  text << "scoring " << scoring_.mismatch << ',' << scoring_.gap_open << ',' << scoring_.gap_extend
       << ',' << scoring_.gap_open2 << ',' << scoring_.gap_extend2 << ", match " << scoring_.match
       << ", ambiguous " << (ambiguous_score_ ? std::to_string(*ambiguous_score_) : "unset")
       << ", free ends " << whole.begin_skips.query << ',' << whole.end_skips.query << ','
       << whole.begin_skips.target << ',' << whole.end_skips.target << "\n>" << sequences_.query
       << "\n<" << sequences_.target;
  return text.str();
}

CutCase make_random_case(Generator& generator, int block_count, int block_length) {
  Sequences sequences = make_misleading_pair(generator, block_count, block_length);
  Scoring scoring = generator.make_scoring();
  scoring.ambiguous_score.reset();
  if (generator.draw_integer(0, 2) > 0) {
    scoring.ambiguous_score = generator.draw_integer(-scoring.mismatch, scoring.match);
  }
  FreeEnds free_ends;
  if (generator.draw_integer(0, 1) == 0) {
    free_ends = generator.make_free_ends(block_length);
    // Flanks that resemble the pair compete with it for the start and the end.
    const auto make_flank = [&](std::int64_t limit) {
      const int length = generator.draw_integer(0, 2 * block_length);
      const int position = choose_position(generator, sequences.query);
      return limit == 0 ? std::string()
             : generator.draw_integer(0, 1) == 0
                 ? generator.make_letters(length)
                 : generator.mutate(sequences.query.substr(position, length), 0.02);
    };
    sequences.target.insert(0, make_flank(free_ends.target_begin));
    sequences.target += make_flank(free_ends.target_end);
  }
  return {std::move(sequences), scoring, free_ends};
}

}  // namespace wavetile::test
