#include "engine/cut_policy.hpp"

#include <algorithm>
#include <limits>

#include "bounds/edit_rate.hpp"
#include "support/tuning.hpp"

namespace wavetile::engine {
namespace {

using bounds::Point;
using plan::DeviceKind;

bounds::CutSettings make_cut_settings(const Model& model, const bounds::FoldedPenalties& penalties,
                                      DeviceKind device, double time_weight) {
  const plan::Parameters parameters = plan::make_parameters(model, device);
  const double scores_per_extension = penalties.get_min_extend() / (2.0 * model.penalty_gcd);
  bounds::CutSettings settings{
      .wavefront_cell_nanoseconds =
          time_weight * parameters.wavefront_rates.cell * scores_per_extension,
      .dp_cell_nanoseconds = time_weight * parameters.dp_rates.cell,
      .max_merged_width =
          device == DeviceKind::gpu ? tuning::kGpuSegmentWidth : tuning::kCpuSegmentWidth,
      .max_merged_length = tuning::kMaxMergedSegmentLength};
  // Two gap pieces have no quick pass, so their segments are sized for the short-pair pass.
  if (device == DeviceKind::gpu && model.scoring.gap_extend2 > 0) {
    settings.max_merged_width = tuning::kShortPairSegmentWidth;
    settings.max_merged_length = tuning::kShortPairSegmentLength;
    settings.wavefront_width_nanoseconds =
        time_weight * scores_per_extension *
        (parameters.wavefront_rates.score + parameters.wavefront_rates.probe_score);
    settings.dp_base_nanoseconds =
        time_weight * 2 * (parameters.dp_rates.step + parameters.dp_rates.probe_step);
  }
  return settings;
}

}  // namespace

CutPolicy::CutPolicy(const Options& options, const Model& model, int thread_count)
    : model_(model),
      penalties_(bounds::fold_penalties(model.scoring)),
      cpu_settings_(make_cut_settings(model, penalties_, DeviceKind::cpu, 1)),
      gpu_settings_(make_cut_settings(model, penalties_, DeviceKind::gpu,
                                      tuning::kGpuTimeWeight * thread_count)),
      // A band's result depends on the whole pair.
      min_length_(options.cut_at_anchors && model.band_width == 0 && !model.is_extension()
                      ? tuning::kMinCutLength
                      : std::numeric_limits<std::size_t>::max()) {}

bounds::Region CutPolicy::make_region(Point size) const {
  const auto clamp_skips = [&](int query, int target) {
    return Point{std::min(query, size.query), std::min(target, size.target)};
  };
  const ReversedFreeEnds& ends = model_.free_ends;
  return {{},
          size,
          clamp_skips(ends.query_start, ends.target_start),
          clamp_skips(ends.query_finish, ends.target_finish)};
}

double CutPolicy::get_cost_limit(Point size) const {
  if (!model_.has_filter()) {
    return std::numeric_limits<double>::infinity();
  }
  return (static_cast<double>(penalties_.skip) * (size.query + size.target)) -
         (2 * static_cast<double>(model_.get_min_score(size.query)));
}

bool CutPolicy::is_candidate(const Pair& pair, DeviceKind device) const {
  const std::size_t max_length = std::max(pair.query.size(), pair.target.size());
  if (!may_cut(max_length) || max_length > std::size_t{kMaxSequenceLength}) {
    return false;
  }
  const Point size{static_cast<int>(pair.query.size()), static_cast<int>(pair.target.size())};
  const int length = size.get_min();
  if (length < tuning::kMinCutShorterLength) {
    return false;
  }
  const bounds::CutSettings& settings = get_settings(device);
  const bounds::Region region = make_region(size);
  // A filter ends the alignment of the whole pair at its limit.
  const double cost_limit = get_cost_limit(size);
  const auto get_gain = [&](double edit_rate) {
    const double cost = (edit_rate * penalties_.get_mean_edit_cost() * length) +
                        bounds::get_forced_cost(penalties_, region);
    return bounds::estimate_align_nanoseconds(penalties_, settings, region,
                                              std::min(cost, cost_limit)) /
           bounds::estimate_cut_nanoseconds(size.get_max(), edit_rate);
  };

  const double certifiable_rate = bounds::estimate_max_edit_rate(penalties_, size.get_max());
  const double max_gain = get_gain(certifiable_rate);
  // The short-pair pass makes the gain peak at accurate pairs instead.
  constexpr double kAccurateRateFraction = 0.15;
  const bool must_be_accurate = max_gain < tuning::kMinSampledGain;
  if (must_be_accurate &&
      get_gain(kAccurateRateFraction * certifiable_rate) < tuning::kMinSampledGain) {
    return false;
  }
  // The sample looks only near the line between the corners.
  const int surplus = size.get_max() - length;
  if (length >= tuning::kMinUnsampledCutLength ||
      (surplus > tuning::kMaxSampledSurplus &&
       (!region.is_global() || surplus > tuning::kLongGapLengthFraction * length))) {
    return true;
  }
  const double max_edit_rate =
      certifiable_rate * (must_be_accurate               ? 2 * kAccurateRateFraction
                          : max_gain < tuning::kHighGain ? tuning::kEditRateFraction
                                                         : tuning::kHighGainEditRateFraction);
  const double edit_rate = bounds::estimate_edit_rate(pair.query, pair.target, max_edit_rate);
  return edit_rate <= max_edit_rate && get_gain(edit_rate) > 1;
}

bool CutPolicy::accepts(const bounds::Region& whole, std::span<const bounds::Segment> segments,
                        DeviceKind device) const {
  if (segments.size() < 2) {
    return false;
  }
  // Segments are aligned without the filter, so a pair that is far past it is dropped sooner whole.
  const auto cost = static_cast<double>(segments.back().end_cost - segments.front().begin_cost);
  if (cost > tuning::kMaxGuideCostPerFilterLimit * get_cost_limit(whole.get_size())) {
    return false;
  }
  // The CPU aligns the segments that have a free end.
  double end_nanoseconds = 0;
  for (const bounds::Segment& segment : {segments.front(), segments.back()}) {
    end_nanoseconds += segment.region.is_global() ? 0 : estimate_cpu_nanoseconds(segment);
  }
  const double whole_cost = cost + bounds::get_forced_cost(penalties_, whole);
  return device == DeviceKind::cpu ||
         end_nanoseconds <
             bounds::estimate_align_nanoseconds(penalties_, gpu_settings_, whole, whole_cost);
}

double CutPolicy::estimate_cpu_nanoseconds(const bounds::Segment& segment) const {
  const auto cost = static_cast<double>(segment.get_cost());
  const double overhead_cell_count =
      tuning::kCpuOverheadCellsPerWidth * cost / penalties_.get_min_extend();
  return bounds::estimate_align_nanoseconds(penalties_, cpu_settings_, segment.region, cost) +
         (overhead_cell_count * cpu_settings_.wavefront_cell_nanoseconds) +
         (tuning::kCpuNanosecondsPerBase * segment.region.get_size().get_max());
}

}  // namespace wavetile::engine
