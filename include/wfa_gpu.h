/* wavetile's C interface, which programs written for WFA-GPU compile against. Link with -lwfagpu.
 *
 * Every call that returns bool gives false on failure; wfagpu_last_error() then says why. One
 * thread at a time may use an aligner. Separate aligners may run at once. */

#ifndef WFA_GPU_H
#define WFA_GPU_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h> /* Programs written for WFA-GPU rely on it. */

#ifdef __cplusplus
extern "C" {
#endif

#define BAND_NONE (-1)
/* As num_workers: as many as fill the GPU. */
#define WFAGPU_ALL_WORKERS 65535
/* As a free end: any number of bases. As max_score, or negated as min_score: no filter. */
#define WFAGPU_UNLIMITED INT64_MAX

/* A mismatch costs x, and a gap of L bases o + L * e. */
typedef struct {
  int x;
  int o;
  int e;
} affine_penalties_t;

/* How many bases may be skipped at no cost. */
typedef struct {
  int64_t query_begin;
  int64_t query_end;
  int64_t target_begin;
  int64_t target_end;
} wfagpu_free_ends_t;

typedef enum { WFAGPU_DEVICE_AUTO, WFAGPU_DEVICE_CPU, WFAGPU_DEVICE_GPU } wfagpu_device_t;

typedef struct {
  /* Hints, which never change an exact result. 0 or less chooses. */
  int max_error;
  int threads_per_block;
  int num_workers;
  /* Scores between re-centrings of a heuristic band. 0 or less: exact. */
  int band;
  /* A hint. 0 chooses. */
  size_t batch_size;
  /* To be read only: the number of pairs added. */
  size_t num_alignments;
  affine_penalties_t penalties;
  bool compute_cigar;

  /* WFA-GPU has none of the fields below. */
  int gap_open2;
  int gap_extend2; /* 0: gaps have no second piece. */
  int match;       /* The bonus for each match. */
  wfagpu_free_ends_t free_ends;
  int64_t max_score;  /* Drops pairs whose penalty exceeds this. */
  int64_t min_score;  /* Drops pairs whose score is below this. */
  int64_t band_width; /* 0 takes threads_per_block, or chooses. */
  wfagpu_device_t device;
  int gpu;        /* A CUDA ordinal, or -1 for every GPU. */
  int threads;    /* Host threads; 0: one for each allowed CPU. */
  int64_t memory; /* Bytes of workspace; 0: a share of what is free. */
  /* If set, a column with a letter other than A, C, G and T scores ambiguous_score. */
  bool has_ambiguous_score;
  int ambiguous_score;
  /* Drops pairs whose score is below this times the query's length. 0: no filter. */
  double min_score_per_base;
  /* Aligns from both starts to the best-scoring cell. It needs a match bonus and no free ends. */
  bool extension;
  int64_t z_drop; /* The drop in score that ends an extension's path; 0: 200 times match. */
  int end_bonus;  /* Favours an extension that reaches the query's end. */
} wfa_alignment_options_t;

typedef struct {
  /* Run-length M, X, I (a base only in the target) and D (a base only in the query), over the whole
   * of both sequences. Empty without compute_cigar, and for a dropped pair. */
  char* buffer;
} wfa_cigar_t;

typedef struct {
  /* The penalty, which is minus the score; 0 if a match bonus makes the score positive. UINT_MAX
   * for a dropped pair. */
  unsigned int error;
  wfa_cigar_t cigar;

  /* WFA-GPU has none of the fields below. */
  bool filtered; /* Dropped by a score filter; the rest is then meaningless. */
  int64_t score;
  /* Half-open aligned spans. All -1 with free ends but without compute_cigar. */
  int32_t query_begin;
  int32_t query_end;
  int32_t target_begin;
  int32_t target_end;
} wfa_alignment_result_t;

typedef struct {
  size_t num_sequence_pairs;
  /* One for each pair that the last wfagpu_align aligned, or NULL if it failed. They last until the
   * next call to align, clear or destroy. */
  wfa_alignment_result_t* results;
  wfa_alignment_options_t alignment_options;
  struct wfagpu_state* state; /* Private. */
} wfagpu_aligner_t;

#pragma GCC visibility push(default)

bool wfagpu_initialize_aligner(wfagpu_aligner_t* aligner);
/* Copies both strings. */
bool wfagpu_add_sequences(wfagpu_aligner_t* aligner, const char* query, const char* target);
/* Sets the penalties, and every other option to its default. */
bool wfagpu_initialize_parameters(wfagpu_aligner_t* aligner, affine_penalties_t penalties);
bool wfagpu_set_batch_size(wfagpu_aligner_t* aligner, size_t batch_size);
/* Aligns every pair added, under the options as they now stand. */
bool wfagpu_align(wfagpu_aligner_t* aligner);
/* Frees everything and zeroes the struct. NULL and a zeroed struct are allowed. */
void wfagpu_destroy_aligner(wfagpu_aligner_t* aligner);

/* Sets penalties, gap_open2, gap_extend2, match and the ambiguous score to a well-known scoring,
 * such as "map-ont". */
bool wfagpu_set_preset(wfagpu_aligner_t* aligner, const char* name);
/* Sets free_ends and extension for "global", "infix", "prefix" or "extension". */
bool wfagpu_set_mode(wfagpu_aligner_t* aligner, const char* name);
/* Forgets the pairs and results, and keeps the options and the warm device for the next batch. */
bool wfagpu_clear_sequences(wfagpu_aligner_t* aligner);
/* Why the last failed call on this thread failed; "" if none has. */
const char* wfagpu_last_error(void);

#pragma GCC visibility pop

static inline int get_num_workers(int threads_per_block) {
  (void)threads_per_block; /* The planner fits the count to each launch. */
  return WFAGPU_ALL_WORKERS;
}

#ifdef __cplusplus
}
#endif

#endif
