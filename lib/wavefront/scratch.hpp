#pragma once

#include "support/tuning.hpp"
#include "tiling/geometry.hpp"
#include "wavefront/penalties.hpp"

// The sizes, in words, of a worker's scratch memory. `padding` is the lanes type's kRowPadding.

namespace wavetile::wavefront {

/// The width of the static band, and of the probe's adaptive band while it is not stalled.
inline constexpr int kProbeWidth = 32;
inline constexpr int kMaxProbeWidth = 256;

/// The words of a WavefrontTable with the live rows and `extra` more scores.
WT_INLINE constexpr int get_table_word_count(const WavefrontPenalties& penalties, int width,
                                             int extra, int padding) {
  return ((penalties.rows + (penalties.get_matrix_count() * extra)) * (width + padding)) + padding;
}

WT_INLINE constexpr int get_cone_width(const WavefrontPenalties& penalties) {
  return round_up(2 * penalties.halo, 32);
}

/// The scores that the static band computes: those that it can prove optimal, up to the tuned
/// limits. The same on every device, as it decides which pairs band mode aligns exactly.
WT_INLINE constexpr int get_static_band_score_count(const WavefrontPenalties& penalties) {
  const auto certified_limit =
      penalties.get_gap_cost(kI, kProbeWidth / 2) + penalties.get_gap_cost(kD, kProbeWidth / 2);
  return min(
      min(static_cast<int>(certified_limit), tuning::kStaticBandMaxMismatches * penalties.mismatch),
      max(0, tuning::kStaticBandMaxRows - penalties.rows) / penalties.get_matrix_count());
}

/// The same, but below the cost of any gap for which the second piece is as cheap as the first.
WT_INLINE constexpr bool is_counted_in_cells(const WavefrontPenalties& penalties, int penalty) {
  return penalty >= get_static_band_score_count(penalties);
}

/// The widths that one kind of worker uses, and the scratch that follows from them.
struct ScratchShape {
  int ring_width;  ///< 0 if tiles keep their history in registers.
  int probe_width;
  int padding;
  int extra_rows;    ///< Per matrix in a ring: 0 if a new row replaces the oldest.
  int staged_words;  ///< For the bases that a tile reads. They follow its ring.

  [[nodiscard]] WT_INLINE constexpr int get_ring_word_count(const WavefrontPenalties& penalties,
                                                            int width) const {
    return ring_width > 0
               ? round_up(get_table_word_count(penalties, width, extra_rows, padding), 16)
               : 0;
  }
  [[nodiscard]] WT_INLINE constexpr int get_tile_word_count(
      const WavefrontPenalties& penalties) const {
    return get_ring_word_count(penalties, ring_width) + staged_words;
  }
  /// The offset of the probe's wavefronts, which follow its ring.
  [[nodiscard]] WT_INLINE constexpr int get_probe_wavefront_start(
      const WavefrontPenalties& penalties) const {
    return get_ring_word_count(penalties, probe_width);
  }
  [[nodiscard]] WT_INLINE constexpr int get_band_word_count(
      const WavefrontPenalties& penalties) const {
    return get_probe_wavefront_start(penalties) + (penalties.rows * probe_width);
  }
  /// The offset at which the static band writes its CIGAR, or the wavefronts from which the probe
  /// continues.
  [[nodiscard]] WT_INLINE constexpr int get_export_start(
      const WavefrontPenalties& penalties) const {
    return round_up(max(get_band_word_count(penalties),
                        get_table_word_count(penalties, kProbeWidth,
                                             get_static_band_score_count(penalties), padding)),
                    16);
  }
  [[nodiscard]] WT_INLINE constexpr int get_probe_word_count(
      const WavefrontPenalties& penalties) const {
    return get_export_start(penalties) +
           round_up(max(penalties.rows * kProbeWidth, 2 * get_static_band_score_count(penalties)),
                    16);
  }
  /// For a worker of `warps` warps. The first warp uses all of it to probe and to trace back.
  [[nodiscard]] WT_INLINE constexpr int get_align_word_count(const WavefrontPenalties& penalties,
                                                             int warps) const {
    const int table = get_table_word_count(penalties, get_cone_width(penalties),
                                           penalties.scores_per_level, padding);
    return round_up(
        max(warps * get_tile_word_count(penalties), max(table, get_band_word_count(penalties))),
        16);
  }
};

}  // namespace wavetile::wavefront
