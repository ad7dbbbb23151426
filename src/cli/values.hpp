#pragma once

#include <cstdint>
#include <limits>
#include <string_view>

#include "io/output/difference_tags.hpp"
#include "io/sequence/shard.hpp"
#include "wavetile/options.hpp"

// Parsers of option values. Each throws `OptionError`, saying what it expected.
namespace wavetile::cli {

/// A decimal integer: `010` is ten.
std::int64_t parse_integer(std::string_view text, std::int64_t min,
                           std::int64_t max = std::numeric_limits<std::int64_t>::max());

/// A finite decimal number.
double parse_real(std::string_view text);

/// Bytes, or a number with K, M, G or T for a power of 1024, such as `512M` or `1.5GiB`.
std::int64_t parse_size(std::string_view text);

/// `x,o,e` or `x,o,e,o2,e2`. Signs are dropped.
Scoring parse_penalties(std::string_view text);

/// `QB,QE,TB,TE`, each a count or `all`.
FreeEnds parse_free_ends(std::string_view text);

/// `I/N`, with I from 1 to N.
io::Shard parse_shard(std::string_view text);

/// `long`, or `short`, which empty text also means.
io::CsForm parse_cs_form(std::string_view text);

/// `auto`, `cpu`, `gpu`, `all`, or GPU ordinals such as `0,1`.
void parse_device(std::string_view text, Options& options);

}  // namespace wavetile::cli
