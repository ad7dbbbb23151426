#include "gpu/pre_pass_runner.hpp"

#include <algorithm>
#include <utility>

#include "support/tuning.hpp"
#include "wavefront/scratch.hpp"

namespace wavetile::gpu {

namespace {

PrePass configure_grid(PrePass pass, const plan::BlockShape& block) {
  pass.grid = make_grid(block, std::min(pass.pair_count, block.resident));
  pass.pairs_per_claim = std::clamp(pass.pair_count / pass.grid.blocks / tuning::kMinClaimsPerWarp,
                                    1, tuning::kMaxPairsPerClaim);
  return pass;
}

/// Whether a pass deferred so many of its pairs that the next batches should skip it.
bool is_ineffective(int pair_count, int deferred_count) {
  return pair_count >= tuning::kSamplePairs &&
         deferred_count > tuning::kMaxDeferredFraction * pair_count;
}

}  // namespace

void PrePassRunner::run(const plan::Parameters& parameters, const Hints& hints) {
  const plan::DeviceLimits limits = shared_.get_limits();
  const int pair_count = batch_.get_pair_count();
  auto quick =
      plan::plan_quick_pass(parameters, hints, limits, pair_count, batch_.get_max_length());
  if (quick && shared_.quick_pass_skip_count > 0 && quick->limit <= shared_.quick_pass_skip_limit) {
    --shared_.quick_pass_skip_count;
    quick.reset();
  }

  auto short_pairs =
      quick ? std::nullopt
            : plan::plan_short_pair_pass(parameters, hints, limits, pair_count,
                                         batch_.get_min_pair_length(), 2 * batch_.get_max_length());

  const plan::BlockShape probe_block = plan::plan_probe_block(parameters, limits);
  const plan::BlockShape dp_probe_block = plan::plan_dp_probe_block(parameters, limits);
  const auto get_scratch_words = [&](const plan::BlockShape& block, int words) {
    return std::int64_t{std::min(pair_count, block.resident)} * words;
  };
  const std::int64_t scratch_words =
      std::max(get_scratch_words(probe_block, probe_block.shared ? 0 : probe_block.scratch_words),
               get_scratch_words(dp_probe_block, plan::get_dp_probe_word_count(parameters)));
  const int static_band_limit = wavefront::get_static_band_score_count(parameters.penalties);
  const int pass_limit = quick ? quick->limit : short_pairs ? short_pairs->max_penalty : 0;
  if (!batch_.allocate(std::max(static_band_limit, pass_limit), scratch_words, false)) {
    // The CIGARs of those passes can need several times the memory of the sequences.
    quick.reset();
    short_pairs.reset();
    batch_.allocate(static_band_limit, scratch_words, true);
  }
  batch_.upload();

  pass_ = batch_.make_pre_pass();
  if (quick) {
    run_quick_pass(*quick);
  } else if (short_pairs) {
    run_short_pair_pass(*short_pairs);
  }
  if (pass_.pair_count > 0) {
    run_probes(parameters, probe_block, dp_probe_block);
  }
  batch_.download_ops();
}

void PrePassRunner::run_probes(const plan::Parameters& parameters,
                               const plan::BlockShape& probe_block,
                               const plan::BlockShape& dp_probe_block) {
  const bool is_dp_only =
      parameters.algorithm == Algorithm::dp ||
      (shared_.probe_skip_count > 0 && shared_.probe_skip_count.fetch_sub(1) > 0);
  if (!is_dp_only) {
    stream_.launch(ProbeLaunch{configure_grid(pass_, probe_block), batch_.get_scratch()});
    batch_.download_results();
    if (parameters.algorithm == Algorithm::automatic &&
        is_ineffective(pass_.pair_count, batch_.get_counters().dp_probe_count)) {
      shared_.probe_skip_count = tuning::kSkippedBatches;
    }
  }
  if (is_dp_only || batch_.get_counters().dp_probe_count > 0) {
    PrePass pass = configure_grid(pass_, dp_probe_block);
    pass.pairs_per_claim = 1;  // Its pairs are long, or few.
    stream_.launch(DpProbeLaunch{pass, batch_.get_scratch(), is_dp_only});
    batch_.download_results();
  }
}

void PrePassRunner::run_quick_pass(const plan::QuickPass& quick) {
  workspace_ = shared_.workspaces.acquire(quick.get_element_count() * plan::kElementBytes, false);
  if (!workspace_) {
    return;  // Waiting for memory would take longer than the planned launches do.
  }
  enable_deferral();
  stream_.launch(QuickLaunch{configure_grid(pass_, {1, quick.scratch_words, true, quick.blocks}),
                             quick.limit, quick.layout, workspace_.get()});
  paths_.quick_pass = collect_finished_pairs();
  workspace_.reset();
  quick_pass_ = quick;
  if (is_ineffective(batch_.get_pair_count(), pass_.pair_count)) {
    // A small batch has a low ceiling, so it predicts nothing for batches with a higher one.
    shared_.quick_pass_skip_limit = quick.limit + (quick.limit / 4);
    shared_.quick_pass_skip_count = tuning::kSkippedBatches;
  }
}

void PrePassRunner::run_short_pair_pass(const plan::ShortPairPass& short_pairs) {
  workspace_ =
      shared_.workspaces.acquire(short_pairs.get_element_count() * plan::kElementBytes, false);
  if (!workspace_) {
    return;
  }
  enable_deferral();
  ShortPairLaunch launch{pass_, short_pairs, workspace_.get()};
  launch.grid = {short_pairs.blocks, plan::ShortPairPass::kBlockWarps * kWarpSize, 0, false};
  stream_.launch(launch);
  paths_.short_pair_pass = collect_finished_pairs();
  workspace_.reset();
}

void PrePassRunner::enable_deferral() {
  pass_.deferred_pairs = batch_.get_deferred_pairs();
  batch_.clear_results();
}

/// Restricts `pass_` to the deferred pairs, and returns the number of the others.
int PrePassRunner::collect_finished_pairs() {
  batch_.download_results();
  const int deferred_count = batch_.get_counters().deferred_count;
  return std::exchange(pass_.pair_count, deferred_count) - deferred_count;
}

}  // namespace wavetile::gpu
