#include "tiling/store_plan.hpp"

#include <algorithm>

#include "support/checked_cast.hpp"

namespace wavetile {
namespace {

/// With this many parts, traceback takes about 85 times as long as with one.
constexpr int kMaxSegmentPartCount = 256;

struct SectionSizes {
  std::int64_t double_buffer = 0;
  std::int64_t checkpoint_index = 0;
  std::int64_t checkpoint_cells = 0;
  std::int64_t segment_index = 0;
  std::int64_t segment_cells = 0;
};

SectionSizes get_section_sizes(const Footprint& footprint, int spacing) {
  SectionSizes words;
  words.double_buffer = spacing == 1 ? 0 : footprint.level_word_count;
  if (spacing > 0) {
    words.checkpoint_index = footprint.levels / spacing * kIndexEntryWords;
    // Widths rise and then fall, so evenly spaced ones sum to their share plus the widest at most.
    words.checkpoint_cells =
        round_up(footprint.total_word_count / spacing, 4) + footprint.level_word_count;
  }
  if (spacing > 1) {
    const std::int64_t level_count =
        (spacing + footprint.segment_part_count - 1) / footprint.segment_part_count;
    const std::int64_t mean_cone =
        footprint.cone_word_count + (footprint.cone_growth * (level_count + 1) / 2);
    words.segment_index = level_count * kIndexEntryWords;
    words.segment_cells =
        std::min(multiply_add(std::min(footprint.level_word_count, mean_cone), level_count, 0),
                 footprint.total_word_count);
  }
  return words;
}

}  // namespace

void Footprint::merge(const Footprint& other) {
  levels = std::max(levels, other.levels);
  level_word_count = std::max(level_word_count, other.level_word_count);
  total_word_count = std::max(total_word_count, other.total_word_count);
  seed_word_count = std::max(seed_word_count, other.seed_word_count);
  cone_word_count = std::max(cone_word_count, other.cone_word_count);
  cone_growth = std::max(cone_growth, other.cone_growth);
  traces = other.traces;
  can_split_segments = other.can_split_segments;
}

std::int64_t round_up_words(double word_count) {
  return round_up(static_cast<std::int64_t>(std::min(word_count, 0x1p60)) + 1, 4);
}

std::int64_t get_store_word_count(const Footprint& footprint, int spacing) {
  const SectionSizes words = get_section_sizes(footprint, spacing);
  return (2 * words.double_buffer) + words.checkpoint_index + words.checkpoint_cells +
         words.segment_index + words.segment_cells + footprint.seed_word_count;
}

StoreLayout make_store_layout(const Footprint& footprint, int spacing) {
  const SectionSizes words = get_section_sizes(footprint, spacing);
  const auto make_layout = [](std::int64_t start, std::int64_t index, std::int64_t cells) {
    return CheckpointLayout{checked_cast<int>(start), checked_cast<int>(start + index),
                            checked_cast<int>(start + index + cells)};
  };
  const CheckpointLayout checkpoints =
      make_layout(2 * words.double_buffer, words.checkpoint_index, words.checkpoint_cells);
  return {spacing, checked_cast<int>(words.double_buffer), checkpoints,
          make_layout(checkpoints.end, words.segment_index, words.segment_cells),
          footprint.seed_word_count};
}

int choose_spacing(const Footprint& footprint, std::int64_t capacity) {
  if (!footprint.traces) {
    return 0;
  }
  int best = 1;
  std::int64_t min_word_count = INT64_MAX;
  for (int spacing = 1; spacing <= footprint.levels && min_word_count > capacity;
       spacing += 1 + (spacing / 8)) {
    const std::int64_t word_count = get_store_word_count(footprint, spacing);
    if (word_count < min_word_count) {
      min_word_count = word_count;
      best = spacing;
    }
  }
  return best;
}

void shrink_to_capacity(Footprint& footprint, std::int64_t capacity) {
  while (get_store_word_count(footprint, choose_spacing(footprint, capacity)) > capacity) {
    if (footprint.seed_word_count > 0) {
      footprint.seed_word_count = 0;
    } else if (footprint.can_split_segments &&
               footprint.segment_part_count < kMaxSegmentPartCount) {
      footprint.segment_part_count *= 4;
    } else {
      return;
    }
  }
}

}  // namespace wavetile
