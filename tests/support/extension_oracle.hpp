#pragma once

#include "support/oracle.hpp"

namespace wavetile::test {

/// The extension that docs/scoring.md specifies. It takes the time of the whole matrix.
Optimum run_extension_oracle(const Pair& pair, const Scoring& scoring, const Extension& extension);

}  // namespace wavetile::test
