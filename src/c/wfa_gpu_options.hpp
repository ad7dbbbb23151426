#pragma once

#include <wfa_gpu.h>

#include <string_view>

#include "wavetile/options.hpp"

namespace wavetile::c {

/// The engine's defaults, as the C struct spells them.
wfa_alignment_options_t get_default_options();
void set_scoring(wfa_alignment_options_t& options, const Scoring& scoring);
void set_mode(wfa_alignment_options_t& options, std::string_view name);

Options convert_options(const wfa_alignment_options_t& options);
/// Whether both make the same engine options, so that a warm aligner can be kept.
bool are_equivalent(const wfa_alignment_options_t& a, const wfa_alignment_options_t& b);

}  // namespace wavetile::c
