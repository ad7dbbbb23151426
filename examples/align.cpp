#include <iostream>
#include <vector>
#include <wavetile/aligner.hpp>
#include <wavetile/cigar.hpp>

int main() {
  wavetile::Options options;
  options.scoring = {.mismatch = 2, .gap_open = 3, .gap_extend = 1};
  options.cigar = true;
  wavetile::Aligner aligner(options);

  const std::vector<wavetile::Pair> pairs = {{"GATTACA", "GATCACA"}, {"ACGTACGT", "ACGTTTACGT"}};
  const wavetile::Results results = aligner.align(pairs);
  for (std::size_t i = 0; i < results.size(); ++i) {
    std::cout << results[i].score << '\t' << wavetile::sam_cigar(results.ops(i)) << '\n';
  }
}
