#include <stdio.h>
#include <wfa_gpu.h>

int main(void) {
  wfagpu_aligner_t aligner = {0};
  const affine_penalties_t penalties = {.x = 2, .o = 3, .e = 1};
  bool ok = wfagpu_initialize_aligner(&aligner) &&
            wfagpu_add_sequences(&aligner, "GATTACA", "GATCACA") &&
            wfagpu_add_sequences(&aligner, "ACGTACGT", "ACGTTTACGT") &&
            wfagpu_initialize_parameters(&aligner, penalties);
  aligner.alignment_options.compute_cigar = true;
  ok = ok && wfagpu_align(&aligner);

  if (!ok) fprintf(stderr, "%s\n", wfagpu_last_error());
  for (size_t i = 0; ok && i < aligner.num_sequence_pairs; ++i) {
    printf("%u\t%s\n", aligner.results[i].error, aligner.results[i].cigar.buffer);
  }
  wfagpu_destroy_aligner(&aligner);
  return ok ? 0 : 1;
}
