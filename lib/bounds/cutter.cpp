#include "bounds/cutter.hpp"

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <optional>

#include "bounds/guide.hpp"
#include "bounds/kmer_sampler.hpp"

namespace wavetile::bounds {
namespace {

/// Each pass is linear in the length, so this bounds the time on any input.
constexpr int kMaxPassCount = 10;

/// The passes that a segment may get, in order.
enum class PassKind : std::uint8_t {
  sparse,   ///< The sparsest words that should do. Only for the whole pair.
  dense,    ///< For what that leaves.
  swapped,  ///< The other sequence's words, which pass the opposite gaps.
  none,
};

PassKind get_next_kind(PassKind kind) { return static_cast<PassKind>(static_cast<int>(kind) + 1); }

/// The host time of one pass over `length` bases.
double estimate_pass_nanoseconds(int length, int pattern_bits) {
  return 1000 + (length * (0.6 + (5.0 / (1 << pattern_bits))));
}

/// The lower bound that the words give for each base of a sequence without repeats.
double estimate_bound_rate(const FoldedPenalties& penalties, int word_length, int pattern_bits) {
  constexpr double kUsableShare = 0.85;
  return penalties.get_word_cost(penalties.skip, word_length) /
         (word_length - 1 + ((1 << pattern_bits) / kUsableShare));
}

class Cutter {
 public:
  Cutter(const CutContext& context, const CutSettings& settings, const Region& region)
      : context_(context),
        settings_(settings),
        max_merged_cost_(std::int64_t{settings.max_merged_width} *
                         context.penalties.get_min_extend()),
        guide_(find_guide(context, region)) {}

  [[nodiscard]] std::int64_t get_guide_cost() const { return guide_.cost; }

  /// Appends the parts of `segment` to `output`. `pass` counts the passes over it so far.
  void cut_segment(const Segment& segment, PassKind kind, int pass,
                   std::vector<Segment>& output) const {
    std::vector<Cut> cuts;
    for (; kind != PassKind::none && cuts.empty() && pass < kMaxPassCount;
         kind = get_next_kind(kind), ++pass) {
      if (const std::optional<WordSettings> words = select_words(segment, kind)) {
        cuts = certify_cuts(context_, guide_, segment, *words);
      }
    }
    if (cuts.empty()) {
      output.push_back(segment);
      return;
    }

    const std::vector<Segment> parts = split_segment(segment, cuts);
    cuts = {};
    const int part_count = static_cast<int>(parts.size());
    const int task_count =
        std::clamp(segment.region.get_size().get_min() / context_.block_length, 1, part_count);
    std::vector<std::vector<Segment>> outputs(task_count);
    context_.run_tasks(task_count, [&](int task) {
      std::vector<Segment>& task_output = task == 0 ? output : outputs[task];
      for (int index = get_part_offset(part_count, task_count, task);
           index < get_part_offset(part_count, task_count, task + 1); ++index) {
        if (parts[index].get_cost() <= 2 * max_merged_cost_) {
          task_output.push_back(parts[index]);
        } else {
          // The same kind of pass would find little in a part that is not much shorter.
          const bool is_shorter =
              parts[index].region.get_size().get_max() < 0.75 * segment.region.get_size().get_max();
          cut_segment(parts[index], is_shorter ? PassKind::dense : kind, pass, task_output);
        }
      }
    });
    for (const std::vector<Segment>& task_output : outputs) {
      output.insert(output.end(), task_output.begin(), task_output.end());
    }
  }

 private:
  /// None if the pass cannot certify anything, or would take longer than it could save.
  [[nodiscard]] std::optional<WordSettings> select_words(const Segment& segment,
                                                         PassKind kind) const {
    const FoldedPenalties& penalties = context_.penalties;
    const Region& region = segment.region;
    const Point size = region.get_size();
    // The shorter sequence's words pass the longer one's gaps and free ends.
    const bool uses_target_words = (size.get_diagonal() < 0) != (kind == PassKind::swapped);
    const int length = uses_target_words ? size.target : size.query;
    const int min_word_length =
        std::max(4, get_ceil_log4(get_window_length(context_, segment, uses_target_words)) + 1);
    const auto cost = static_cast<double>(segment.get_cost());
    const double excess_cost = std::max(0.0, cost - get_forced_cost(penalties, region));
    if (size.get_min() < 4 * min_word_length ||
        excess_cost > length * estimate_bound_rate(penalties, min_word_length, 0)) {
      return std::nullopt;
    }

    // The faster the bound outgrows the guide's cost, the shorter the segments.
    const bool is_sparse = kind == PassKind::sparse;
    const double min_bound_rate = (is_sparse ? 1.5 : 4) * excess_cost / length;
    // Longer words are less often repeated, and cost little where words are far apart.
    const auto get_word_length = [&](int pattern_bits) {
      return min_word_length + (pattern_bits < 2 ? 0 : pattern_bits < 4 ? 1 : pattern_bits - 2);
    };
    const auto is_sufficient = [&](int word_length, int pattern_bits) {
      return estimate_bound_rate(penalties, word_length, pattern_bits) >= min_bound_rate;
    };
    int pattern_bits = is_sparse ? kMaxWordPatternBits : 3;
    // A segment of the longest merged length should have several anchors to end at.
    while (pattern_bits > 0 && (!is_sufficient(get_word_length(pattern_bits), pattern_bits) ||
                                (8 << pattern_bits) > settings_.max_merged_length)) {
      --pattern_bits;
    }

    const double merged_length =
        std::min<double>(settings_.max_merged_length,
                         static_cast<double>(max_merged_cost_) * length / (excess_cost + 1));
    const double host_nanoseconds =
        estimate_pass_nanoseconds(size.get_max(), pattern_bits) +
        (kSegmentNanoseconds * length / std::max(merged_length, 128.0)) +
        (is_sparse ? kPairNanoseconds : 0);
    // Later passes face what resisted an earlier one, and save a smaller share of the cells.
    const double saved_share = is_sparse ? 0.9 : kind == PassKind::dense ? 0.5 : 0.1;
    if (saved_share * estimate_align_nanoseconds(penalties, settings_, region, cost) <
        host_nanoseconds) {
      return std::nullopt;
    }
    const int cut_spacing =
        is_sparse ? static_cast<int>(std::clamp(merged_length / 5, 32.0, 512.0)) : 32;
    return WordSettings{uses_target_words, get_word_length(pattern_bits), pattern_bits,
                        cut_spacing};
  }

  /// Splits at as few of `cuts` as keep the parts within the limits on merging.
  [[nodiscard]] std::vector<Segment> split_segment(const Segment& segment,
                                                   const std::vector<Cut>& cuts) const {
    const Region& region = segment.region;
    const Cut end{region.end, segment.end_cost};
    std::vector<Segment> parts;
    Cut begin{region.begin, segment.begin_cost};
    for (std::size_t index = 0; index < cuts.size(); ++index) {
      const bool is_last = index + 1 == cuts.size();
      const Cut& next = is_last ? end : cuts[index + 1];
      // A part with a free end is kept as short as possible.
      if (next.cost - begin.cost > max_merged_cost_ ||
          (next.point - begin.point).get_max() > settings_.max_merged_length ||
          (index == 0 && region.begin_skips != Point{}) ||
          (is_last && region.end_skips != Point{})) {
        parts.push_back({{begin.point, cuts[index].point}, begin.cost, cuts[index].cost});
        begin = cuts[index];
      }
    }
    parts.push_back({{begin.point, end.point}, begin.cost, end.cost});

    Segment& first = parts.front();
    const Point begin_trim = trim_free_end(first, region.begin_skips, first.region.begin_skips);
    first.region.begin = first.region.begin + begin_trim;
    first.begin_cost += std::int64_t{context_.penalties.skip} * begin_trim.get_max();
    Segment& last = parts.back();
    const Point end_trim = trim_free_end(last, region.end_skips, last.region.end_skips);
    last.region.end = last.region.end - end_trim;
    last.end_cost -= std::int64_t{context_.penalties.skip} * end_trim.get_max();
    return parts;
  }

  /// For a `part` that has a cut at one end and may skip `skips` at the other, returns the bases
  /// that every optimal alignment skips, and sets `remaining_skips` to those it may skip after
  /// them.
  Point trim_free_end(const Segment& part, Point skips, Point& remaining_skips) const {
    const FoldedPenalties& penalties = context_.penalties;
    const Point size = part.region.get_size();
    remaining_skips = {std::min(skips.query, size.query), std::min(skips.target, size.target)};
    // Each surplus base of the longer sequence is skipped or lies in a gap, which costs more.
    const int surplus = std::abs(size.get_diagonal());
    const std::int64_t max_gap_bases =
        (part.get_cost() - (std::int64_t{penalties.skip} * surplus)) /
        (penalties.get_min_extend() - penalties.skip);
    // One base fewer, so that the new corner is not an optimal end.
    const auto trim = static_cast<int>(std::max<std::int64_t>(0, surplus - max_gap_bases - 1));
    if (trim == 0) {
      return {};
    }
    const Point trimmed = size.get_diagonal() > 0 ? Point{0, trim} : Point{trim, 0};
    remaining_skips = size.get_diagonal() > 0 ? Point{0, remaining_skips.target - trim}
                                              : Point{remaining_skips.query - trim, 0};
    return trimmed;
  }

  const CutContext& context_;
  CutSettings settings_;
  std::int64_t max_merged_cost_;
  Guide guide_;
};

}  // namespace

double get_forced_cost(const FoldedPenalties& penalties, const Region& region) {
  const int diagonal = region.get_size().get_diagonal();
  const Point skips = region.begin_skips + region.end_skips;
  const double skipped = std::min(std::abs(diagonal), diagonal < 0 ? skips.query : skips.target);
  return (skipped * penalties.skip) + ((std::abs(diagonal) - skipped) * penalties.get_min_extend());
}

double estimate_align_nanoseconds(const FoldedPenalties& penalties, const CutSettings& settings,
                                  const Region& region, double cost) {
  // What a gap or a free end costs even without edits, in cells for each of its diagonals.
  constexpr double kCellsPerDiagonal = 32;
  const Point size = region.get_size();
  const double surplus = std::abs(size.get_diagonal());
  const double excess_width =
      std::max(0.0, cost - get_forced_cost(penalties, region)) / penalties.get_min_extend();
  // Every diagonal between the corners is computed, and a triangle on either side.
  const double mean_width = surplus + (excess_width / 2);
  const double wavefront_nanoseconds =
      excess_width *
      ((mean_width * settings.wavefront_cell_nanoseconds) + settings.wavefront_width_nanoseconds);
  const double dp_nanoseconds =
      size.get_min() * ((mean_width * settings.dp_cell_nanoseconds) + settings.dp_base_nanoseconds);
  return (surplus * kCellsPerDiagonal * settings.wavefront_cell_nanoseconds) +
         std::min(wavefront_nanoseconds, dp_nanoseconds);
}

double estimate_max_edit_rate(const FoldedPenalties& penalties, int length) {
  return estimate_bound_rate(penalties, std::max(4, get_ceil_log4(length) + 1), 0) /
         penalties.get_mean_edit_cost();
}

std::vector<Segment> cut_region(const CutContext& context, const CutSettings& settings,
                                const Region& region) {
  const Cutter cutter(context, settings, region);
  std::vector<Segment> segments;
  cutter.cut_segment({region, 0, cutter.get_guide_cost()}, PassKind::sparse, 0, segments);
  return segments;
}

}  // namespace wavetile::bounds
