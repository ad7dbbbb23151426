#pragma once

#include "model/model.hpp"
#include "wavefront/penalties.hpp"

namespace wavetile::wavefront {

/// A model with what the wavefront algorithm derives from it. Its `band_width` is rounded up to a
/// width that tiles cover exactly.
struct Parameters : Model {
  WavefrontPenalties penalties;
  PenaltyVariant variant;
  int period;  ///< Scores between changes of the diagonal range; `scores_per_level` if exact.

  /// Whether the penalties are known only at run time, and have one affine gap piece.
  [[nodiscard]] constexpr bool uses_one_piece_ring() const {
    return variant == PenaltyVariant::runtime && penalties.gap_piece_count == 1;
  }
};

Parameters make_parameters(const Model& model);

}  // namespace wavetile::wavefront
