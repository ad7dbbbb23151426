#pragma once

#include <cstddef>
#include <span>

#include "bounds/cutter.hpp"
#include "model/model.hpp"
#include "plan/parameters.hpp"
#include "wavetile/aligner.hpp"

namespace wavetile::engine {

/// Decides which pairs are cut at certified anchors, and how finely. No decision changes a result.
class CutPolicy {
 public:
  /// `thread_count` host threads share the time that a GPU saves.
  CutPolicy(const Options& options, const Model& model, int thread_count);

  /// False if no pair whose longer sequence has at most `max_length` bases is a candidate.
  [[nodiscard]] bool may_cut(std::size_t max_length) const { return max_length >= min_length_; }
  /// Whether a guide is worth finding, judged from the lengths and a sample of the text.
  [[nodiscard]] bool is_candidate(const Pair& pair, plan::DeviceKind device) const;
  /// Whether to align `segments`, which were cut from `whole`, instead of the whole pair.
  [[nodiscard]] bool accepts(const bounds::Region& whole, std::span<const bounds::Segment> segments,
                             plan::DeviceKind device) const;

  /// The matrix of a pair of that size, in the reversed coordinates of its packed form.
  [[nodiscard]] bounds::Region make_region(bounds::Point size) const;
  [[nodiscard]] double estimate_cpu_nanoseconds(const bounds::Segment& segment) const;
  [[nodiscard]] const bounds::FoldedPenalties& get_penalties() const { return penalties_; }
  [[nodiscard]] const bounds::CutSettings& get_settings(plan::DeviceKind device) const {
    return device == plan::DeviceKind::gpu ? gpu_settings_ : cpu_settings_;
  }

 private:
  /// The highest folded penalty that passes the score filters.
  [[nodiscard]] double get_cost_limit(bounds::Point size) const;

  const Model& model_;
  bounds::FoldedPenalties penalties_;
  bounds::CutSettings cpu_settings_;
  bounds::CutSettings gpu_settings_;
  std::size_t min_length_;
};

}  // namespace wavetile::engine
