#pragma once

#include <string_view>

namespace wavetile::bounds {

/// Estimates the edits a base of a global alignment from 4 to 24 runs of matches, to within a
/// factor of about 1.5, in about a microsecond. Stops early once the rate is clearly above
/// `max_rate`. Gives about 0.17 for unrelated sequences, and may also if there are long gaps. The
/// sequences are text of any case.
double estimate_edit_rate(std::string_view query, std::string_view target, double max_rate);

}  // namespace wavetile::bounds
