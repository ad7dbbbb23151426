#pragma once

#include <cstdint>

#include "tiling/checkpoint_store.hpp"

namespace wavetile {

/// Upper bounds on what the forward pass of a pair, or of any one of several, stores.
struct Footprint {
  std::int64_t levels = 0;
  std::int64_t level_word_count = 0;  ///< Of the widest checkpoint.
  std::int64_t total_word_count = 0;  ///< Of all checkpoints together.
  int seed_word_count = 0;
  /// The d-th last checkpoint that traceback recomputes has cone_word_count + d * cone_growth
  /// words.
  std::int64_t cone_word_count = 0;
  int cone_growth = 0;
  bool traces = false;
  /// Whether traceback can recompute the levels between two checkpoints in several parts.
  bool can_split_segments = false;
  int segment_part_count = 1;

  void merge(const Footprint& other);
};

/// Rounds up to whole vectors. Far beyond any store it saturates.
std::int64_t round_up_words(double word_count);

/// The words of a store that keeps every `spacing`-th checkpoint, or none if that is 0.
std::int64_t get_store_word_count(const Footprint& footprint, int spacing);
/// That store's layout. It must be under 2^31 words.
StoreLayout make_store_layout(const Footprint& footprint, int spacing);

/// The closest spacing whose store has at most `capacity` words; failing that, the one of the
/// smallest store.
int choose_spacing(const Footprint& footprint, std::int64_t capacity);

/// Where no store of at most `capacity` words holds the footprint, gives up time for memory: first
/// the seed heuristic, and then recomputing each segment only once.
void shrink_to_capacity(Footprint& footprint, std::int64_t capacity);

}  // namespace wavetile
