#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <utility>

namespace wavetile::bench {

/// Simulated pairs: a random target, and a query that copies it with substitutions, insertions and
/// deletions in equal thirds. A pair depends only on its index, so fewer pairs are a prefix.
struct GeneratorOptions {
  std::int64_t pairs = 1;
  std::pair<std::int64_t, std::int64_t> length = {150, 150};
  std::pair<double, double> error_rate = {0, 0};
  std::int64_t unit = 0;                  ///< If not 0, the target repeats this many bases.
  std::int64_t indel = 0;                 ///< Bases that only the target has, beyond `length`.
  double indel_position = 0.5;            ///< Where they are, from 0 at the start to 1 at the end.
  std::optional<std::int64_t> unrelated;  ///< The length of a query that copies nothing.
  bool iupac = false;                     ///< One target letter in 100 is N or another IUPAC code.
  /// If set, a FASTA file of one record, from whose two strands the queries are copied.
  std::string reference;
};

/// Appends the pairs to `path` as .seq, or with `paf` to PATH.paf, PATH.query.fa and
/// PATH.target.fa. With a reference it writes PATH.paf and PATH.query.fq.
void generate_pairs(const GeneratorOptions& options, const std::string& path, bool paf);

}  // namespace wavetile::bench
