#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "bounds/cut_context.hpp"
#include "support/generator.hpp"

namespace wavetile::test {

/// `count`, times WAVETILE_TEST_SCALE if that is set.
int scale_case_count(int count);

/// A pair built to mislead anchors: duplications, tandem repeats, runs of N, long gaps, moved
/// blocks and error bursts. The target has `block_count` blocks of up to `block_length` bases.
Sequences make_misleading_pair(Generator& generator, int block_count, int block_length);

/// One input of the cutting stage, with a reference implementation of its optimal penalties.
class CutCase {
 public:
  CutCase(Sequences sequences, const Scoring& scoring, const FreeEnds& free_ends = {});
  CutCase(const CutCase&) = delete;
  CutCase& operator=(const CutCase&) = delete;
  ~CutCase() = default;

  /// The least folded penalty of an alignment of `region`, by Gotoh's recurrence on the unfolded
  /// scoring. With `forbidden`, of one that does not align the two bases after that point.
  [[nodiscard]] std::int64_t get_min_cost(
      const bounds::Region& region, std::optional<bounds::Point> forbidden = std::nullopt) const;

  [[nodiscard]] bool is_match(bounds::Point point) const;
  [[nodiscard]] std::string describe() const;

  bounds::CutContext context;
  bounds::Region whole;

 private:
  [[nodiscard]] int get_column_score(bounds::Point point) const;

  Sequences sequences_;
  Scoring scoring_;
  std::optional<int> ambiguous_score_;
  std::vector<std::uint8_t> query_bytes_;
  std::vector<std::uint8_t> target_bytes_;
};

/// A misleading pair under a random scoring, ambiguity score and free ends.
CutCase make_random_case(Generator& generator, int block_count, int block_length);

}  // namespace wavetile::test
