#pragma once

#include "cli/settings.hpp"
#include "io/pairs/source.hpp"
#include "wavetile/aligner.hpp"

namespace wavetile::cli {

/// Prints the launches that would align the source, on standard output.
void print_plan(const Settings& settings, io::Source& source, Aligner& aligner);

}  // namespace wavetile::cli
