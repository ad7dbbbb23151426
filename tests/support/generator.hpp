#pragma once

#include <cstdint>
#include <random>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "wavetile/aligner.hpp"

namespace wavetile::test {

/// A pair that owns its letters.
struct Sequences {
  std::string query;
  std::string target;

  [[nodiscard]] Pair view() const { return {.query = query, .target = target}; }
};

std::vector<Pair> make_views(std::span<const Sequences> pairs);

/// Every pair of sequences over `alphabet`, from empty up to `max_length` letters each.
std::vector<Sequences> make_all_pairs(std::string_view alphabet, int max_length);

/// Random sequences and models. A seed gives the same ones with any standard library.
class Generator {
 public:
  explicit Generator(std::uint64_t seed, std::string_view alphabet = "ACGT")
      : engine_(seed), alphabet_(alphabet) {}

  /// Uniform from `low` to `high`, both included.
  int draw_integer(int low, int high);
  std::string make_letters(int length);
  /// A copy with substitutions, insertions and deletions in equal thirds.
  std::string mutate(std::string_view source, double error_rate);

  Sequences make_similar(int length, double error_rate);
  Sequences make_unrelated(int query_length, int target_length);
  /// A similar pair with `indel` more letters at `position` of one side.
  Sequences make_with_indel(int length, double error_rate, int position, int indel);
  /// Tandem repeats and homopolymers whose copy numbers differ, which gives many ties.
  Sequences make_repetitive(int length, double error_rate);
  /// A similar pair with up to `flank` unrelated letters at each of its four ends.
  Sequences make_flanked(int length, double error_rate, int flank);
  /// Pairs of all those shapes, of up to about `max_length` letters.
  std::vector<Sequences> make_mixture(int count, int max_length);

  /// Small penalties. Half have a second piece, half a match bonus, and a third an ambiguous score.
  Scoring make_scoring();
  /// Each end is closed, unlimited, or limited to at most `limit`.
  FreeEnds make_free_ends(int limit);

 private:
  Sequences make_any_shape(int max_length);

  std::mt19937_64 engine_;
  std::string alphabet_;
};

}  // namespace wavetile::test
