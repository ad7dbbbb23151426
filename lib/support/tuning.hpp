#pragma once

#include <cstdint>

// The thresholds that trade one cost against another. None changes an exact result. They were
// chosen on an H100 with a 16-core host. The table is in the lowest layer because the kernels read
// it too; sizes that fix a memory layout stay with that layout.

namespace wavetile::tuning {

// ---- Calls and slices

/// The CPU aligns this many bases in about the time of a GPU round trip.
inline constexpr std::int64_t kMaxTinyBatchBases = 12'000;
/// Pairs of one slice: few enough that a call of short reads has work for every thread.
inline constexpr std::int64_t kMaxSlicePairs = 8192;
/// Packed words of one slice. Holds 1 MiB of short reads' text, the command's input chunk.
inline constexpr std::int64_t kSliceWords = 5 << 14;
/// The same while no GPU is in use: smaller, so that the CPU's threads finish together.
inline constexpr std::int64_t kCpuSliceWords = 1 << 14;
/// Below this, splitting a call among threads costs more than it saves.
inline constexpr std::int64_t kMinSliceWords = 1 << 11;
/// The same in pinned memory: larger, as each pinned slice is a separate upload.
inline constexpr std::int64_t kPinnedSliceWords = 1 << 18;
/// A smaller part of a call would waste most of a pinned block.
inline constexpr std::int64_t kMinPinnedWords = kPinnedSliceWords / 3;
/// Budget of pinned slices: the running batches, and those being packed.
inline constexpr std::int64_t kPinnedSliceBytes = 128 << 20;
/// Parts of a call per thread, which balance the load. A part has kMinPartPairs, which amortize its
/// queueing, unless that gives fewer or more parts than these bounds.
inline constexpr std::int64_t kMinPartsPerThread = 8;
inline constexpr std::int64_t kMaxPartsPerThread = 32;
inline constexpr std::int64_t kMinPartPairs = 256;
/// One thread copies fewer bytes of results before the pool's threads wake.
inline constexpr std::int64_t kMinParallelCollectBytes = 1 << 20;
/// Limits on the slices kept for reuse, in all and each. New pages cost more than packing does.
inline constexpr std::int64_t kMaxPooledBytes = std::int64_t{2} << 30;
inline constexpr std::int64_t kMaxPooledSliceBytes = 8 << 20;

// ---- GPU start-up and batches

/// A GPU takes 0.3 s to start, so it starts only once the CPU was busy at this many polls.
inline constexpr int kBusyPollsBeforeGpuStart = 4;
inline constexpr int kBusyPollMilliseconds = 4;
/// While a GPU starts, one thread in this many idles: with no idle core it takes twice as long.
inline constexpr int kThreadsPerIdleThread = 8;
/// With a backlog of kLargeBacklogMilliseconds per thread, only one in this many aligns meanwhile:
/// more would delay the GPU by more than they finish.
inline constexpr int kThreadsPerBusyThread = 4;
inline constexpr int kLargeBacklogMilliseconds = 500;
/// Threads per GPU (3/4 of the pool's), so that copying, planning and kernels overlap.
inline constexpr int kMinSubmissionThreads = 2;
inline constexpr int kMaxSubmissionThreads = 12;
/// A batch fills a GPU and is quick to pin: staged, with its last slice and its pairs, it stays
/// within 8 MiB.
inline constexpr std::int64_t kBatchWords = 7 << 18;
inline constexpr std::int64_t kMaxBatchPairs = 1 << 16;
/// With fewer pairs, launch latency dominates.
inline constexpr std::int64_t kMinBatchPairs = 256;
/// The limit below kMinBatchPairs: long pairs are planned better when more are seen together.
inline constexpr std::int64_t kLongPairBatchWords = 4 * kBatchWords;
/// How long a partial batch waits for slices that are being packed.
inline constexpr int kBatchFillTimeoutMilliseconds = 8;
/// The launches of one plan overlap, so that cheap pairs run concurrently with expensive ones.
inline constexpr int kStreamsPerBatch = 8;
/// The estimated time of a planned launch on a GPU with a watchdog, whose timeout is 2 s or more.
/// The rest is for lower clocks, errors of the estimate, and concurrent launches.
inline constexpr double kWatchdogLaunchNanoseconds = 2.5e8;
/// There, the CPU takes a pair that is estimated above this time, or has a longer sequence: its
/// levels run in sequence, at a few microseconds each.
inline constexpr double kWatchdogPairNanoseconds = 1e9;
inline constexpr int kWatchdogMaxBases = 1 << 22;
/// A launch's CIGAR array is large and half empty, and pinning all of it would take longer than the
/// launch, so it is downloaded in chunks of this size.
inline constexpr int kOpsDownloadWords = 1 << 19;

// ---- Memory

/// By default, workspaces may use this fraction of a device's free memory.
inline constexpr std::int64_t kFreeMemoryDivisor = 2;
/// The most batches among which a GPU's memory and warps are divided. With more, all would wait for
/// memory between their launches.
inline constexpr int kMaxConcurrentBatches = 4;
/// Plans share this many slots, so up to this many run at once if each leaves most warps idle.
inline constexpr int kPlanSlots = 3 * kMaxConcurrentBatches;
/// A plan under this fraction of the budget does not count as one of those.
inline constexpr std::int64_t kSmallPlanMemoryDivisor = 8 * kMaxConcurrentBatches;
/// Of the budget. The rest is for quick passes and fragmentation.
inline constexpr double kPlannedMemoryFraction = 0.75;
/// Any launch may use this much: smaller shares would thin checkpoints for no saving.
inline constexpr double kMinBudgetWords = 1 << 26;
/// Beyond this, new pages cost a CPU more than recomputing between sparser checkpoints.
inline constexpr std::int64_t kCpuPreferredStoreWords = 4 << 20;
/// Or this many of the widest level, if that is more. A store has three besides its checkpoints.
inline constexpr int kCpuPreferredStoreLevels = 8;
/// One of the next releases satisfies most blocked arena requests. After this many, idle blocks are
/// freed even if that synchronizes the GPU, so that no request starves.
inline constexpr int kMaxWaitsBeforeFreeing = 16;

// ---- Cutting at certified anchors

/// Shorter pairs are never cut: the longer sequence, and the shorter.
inline constexpr int kMinCutLength = 2000;
inline constexpr int kMinCutShorterLength = 64;
/// From this length a guide is found without a sample, which would miss local difficulties.
inline constexpr int kMinUnsampledCutLength = 200'000;
/// With free ends, so is one for a pair whose lengths differ by more than the sample searches.
inline constexpr int kMaxSampledSurplus = 1000;
/// A long gap looks like noise to the sample. It is assumed if the lengths differ by more than that
/// and by this fraction, which exceeds the length bias of noisy reads.
inline constexpr double kLongGapLengthFraction = 0.125;
/// A pair's gain is its time whole over the time to cut it, at the highest edit rate that can be
/// certified. Below the first it is not sampled. From the second, a wasted guide matters little.
inline constexpr double kMinSampledGain = 3;
inline constexpr double kHighGain = 50;
/// The sampled edit rate up to which a pair gets a guide, as a fraction of that highest rate.
inline constexpr double kEditRateFraction = 0.8;
inline constexpr double kHighGainEditRateFraction = 1.3;
/// A pair whose guide costs more than this times a filter's limit is probably dropped.
inline constexpr double kMaxGuideCostPerFilterLimit = 1.5;
/// A GPU's time counts this many times that of all host threads, which can cut while it starts.
inline constexpr double kGpuTimeWeight = 2;
/// Segments are merged up to this cost, in gap extensions, and this length.
inline constexpr int kCpuSegmentWidth = 16;
inline constexpr int kGpuSegmentWidth = 128;
inline constexpr int kMaxMergedSegmentLength = 16'000;
/// The same for the short-pair pass.
inline constexpr int kShortPairSegmentWidth = 16;
inline constexpr int kShortPairSegmentLength = 380;
/// A segment's time on a CPU beyond that of its cells: in cells for each gap extension of its cost,
/// and for each base.
inline constexpr double kCpuOverheadCellsPerWidth = 100;
inline constexpr double kCpuNanosecondsPerBase = 0.5;
/// The CPU time of the segments in one slice, for each device.
inline constexpr double kCpuSegmentGroupNanoseconds = 1e6;
inline constexpr double kGpuSegmentGroupNanoseconds = 2e7;
/// The bases of a pair for which one task packs the segments.
inline constexpr int kSegmentPackingTaskLength = 1 << 20;
/// For one table of k-mers, without `Options::memory`.
inline constexpr std::int64_t kMaxAnchorTableBytes = 64 << 20;
/// Segments start a GPU once they amount to this much CPU time for each thread, estimated or spent.
inline constexpr int kSegmentMillisecondsBeforeGpuStart = 150;

// ---- Score ceilings

/// The first ceiling if the probe gave no bound: twice kMinStallTimeoutScores.
inline constexpr std::int64_t kUnboundedFirstCeiling = 1 << 18;
/// A failed attempt then costs 1/16 of the next.
inline constexpr std::int64_t kCeilingGrowth = 4;
/// Band mode adds this fraction and this margin to the probe's bound: a wider band seldom does
/// worse.
inline constexpr std::int64_t kBandCeilingDivisor = 8;
inline constexpr std::int64_t kBandCeilingMargin = 64;

// ---- Warps per pair. A pair's share is its fraction of the cells, times the resident warps

/// Per tile of a mean level. More warps would idle.
inline constexpr double kMaxWarpsPerTile = 1.5;
/// A DP worker of several blocks may have this many times more: its widest level has twice the
/// tiles.
inline constexpr int kDpMultiBlockWarpFactor = 2;
/// Workers of several blocks are all resident at once, so they get about their share.
inline constexpr double kMultiBlockShareFactor = 1.1;
/// Two to four times its share lets a pair finish well before the launch does.
inline constexpr double kSingleBlockShareFactor = 4;
/// Wide pairs get up to this many warps regardless, one per kWidePairTilesPerWarp, which keeps the
/// stores few and the live wavefronts in cache.
inline constexpr int kWidePairWarps = 4;
inline constexpr int kWidePairTilesPerWarp = 6;
/// A launch gives up workers, down to this multiple of its share, before it thins checkpoints.
inline constexpr double kMinWorkerShareFactor = 1.5;
/// Before it thins checkpoints, a launch leaves pairs that need this many times less memory than
/// its first to a launch of their own.
inline constexpr int kMaxFootprintRatio = 4;
/// Per block of such a worker, so that two blocks share a multiprocessor.
inline constexpr int kMultiBlockWorkerWarps = 8;
/// If shared memory holds the scratch of fewer warps, global memory at full occupancy is faster.
inline constexpr int kMinSharedMemoryWarps = 4;
/// Per multiprocessor. Scratch in global memory can be megabytes per warp.
inline constexpr int kGlobalScratchProbeWarps = 4;

// ---- Pre-passes

/// A warp claims several pairs per atomic operation, while enough claims remain to balance the
/// load.
inline constexpr int kMinClaimsPerWarp = 4;
inline constexpr int kMaxPairsPerClaim = 8;
/// In diagonals. Beyond this, a planned launch's wider tiles gain more than its extra passes cost.
inline constexpr std::int64_t kQuickPassMaxWidth = 1536;
/// The width is also at most this plus the pair count, as a planned launch gives a few expensive
/// pairs more than one warp each.
inline constexpr std::int64_t kQuickPassBaseWidth = 256;
/// And at most this plus half the longest sequence, which keeps the stores of short reads small.
inline constexpr std::int64_t kQuickPassMinWidth = 64;
/// Limits on its workspace, which leave most memory to the planned launches of concurrent batches.
inline constexpr std::int64_t kQuickPassMaxElements = std::int64_t{1} << 29;
inline constexpr std::int64_t kQuickPassMemoryDivisor = 8;
/// A penalty estimated after this many edits may be twice too high. Deferring a pair wrongly costs
/// its batch two more launches.
inline constexpr int kQuickPassEstimateEdits = 64;
/// If the quick pass or the wavefront's probe defers over this fraction of at least this many
/// pairs, the next batches skip it.
inline constexpr int kSamplePairs = 100;
inline constexpr double kMaxDeferredFraction = 0.9;
inline constexpr int kSkippedBatches = 32;
/// The static band's table stays within 32 KiB, and its scores within those of a typical short
/// read. Both decide which pairs band mode aligns exactly.
inline constexpr int kStaticBandMaxRows = 240;
inline constexpr int kStaticBandMaxMismatches = 16;
/// A CPU first tries half the static band on shorter queries, which finishes most at half the cost.
inline constexpr int kHalfBandMaxBases = 512;

// ---- The probe

/// Unrelated DNA advances under 4 bases, of both sequences together, per edit. A band that advances
/// under 5 between two checks is stalled.
inline constexpr int kEditsPerProgressCheck = 16;
inline constexpr int kMinBasesPerProgressCheck = 5 * kEditsPerProgressCheck;
/// Shorter stalls occur by chance.
inline constexpr int kLongStallEdits = 4 * kEditsPerProgressCheck;
/// The probe ends with no bound once a stall exceeds both this and the score before the stall.
inline constexpr int kMinStallTimeoutScores = 1 << 17;
/// Widening ends most stalls within this many edits, more cheaply than an anchor search.
inline constexpr int kAnchorSearchDelayEdits = 96;
/// The longest interval between anchor searches in one stall, in multiples of that delay.
inline constexpr int kMaxAnchorSearchBackoff = 16;
/// The longest indel that an anchor search finds. Its cost is proportional.
inline constexpr int kMaxAnchorShift = 1 << 17;
/// One key often matches in a repeat. Two are trusted if their diagonals differ by less than this.
inline constexpr int kAnchorShiftTolerance = 24;
/// If gaps to anchors cost over this fraction of the bound, a repeat may have caused one, and the
/// probe also runs without anchors.
inline constexpr int kTrustedAnchorGapDivisor = 16;

// ---- The forward pass

/// Under a lower ceiling, another probe costs more than it can prune.
inline constexpr int kMinRefinableBound = 1024;
/// Scores between two estimates of the penalty, each of which scans the wavefronts.
inline constexpr int kMinRefinementInterval = 128;
/// Of the estimated penalty. Pruning starts at half of it, so an earlier probe would only be
/// longer.
inline constexpr float kRefinementStartFraction = 0.45F;
/// The probe is repeated only if the estimate is under this fraction of the ceiling.
inline constexpr float kRefinementGainFraction = 0.93F;
/// Fast-path tiles have the full width, too wide for most levels under a ceiling of fewer gap
/// extensions.
inline constexpr int kMinFastPathExtensions = 1024;
/// After a fallback within this many levels, the general pass runs twice as many levels as before,
/// up to the maximum.
inline constexpr int kMinUsefulFastPathLevels = 8;
inline constexpr int kMaxFastPathBackoffLevels = 64;
/// The seed heuristic repays its counting from this many cells per base, and this width in
/// diagonals.
inline constexpr int kDenseSeedCellsPerBase = 32;
inline constexpr int kMinDenseSeedWidth = 384;
/// Under linear gaps it prunes half as many cells, and each cell is cheaper.
inline constexpr int kLinearDenseSeedCellsPerBase = 128;
/// Sparse seeds repay theirs from this many times fewer cells, and this width.
inline constexpr int kSparseSeedSpeedup = 8;
inline constexpr int kMinSparseSeedWidth = 192;
/// For longer sequences the key bitmap leaves the cache.
inline constexpr int kMaxSparseSeedBases = 1 << 18;

// ---- The DP

/// Levels between two checks of the probe's progress: 128 bases, over which noise averages out.
inline constexpr int kDpLevelsPerProgressCheck = 4;
/// The probe is stalled if its cost rises at over this share of the rate of unrelated DNA.
inline constexpr int kDpStallPercent = 75;
/// The most checks between two anchor searches in one stall.
inline constexpr int kDpMaxAnchorSearchChecks = 32;
/// The probe prefers a cell nearer to the final diagonal by this fraction of an extension each.
inline constexpr int kDpSteeringDivisor = 8;
/// The wavefront's probe leaves a pair to the DP's once its penalty is this many times that at
/// which both cost the same, after an allowance of this fraction of the pair.
inline constexpr int kProbeRateMargin = 2;
inline constexpr int kProbeAllowanceDivisor = 32;
/// The share of the expected cells that the seed heuristic leaves in noisy reads.
inline constexpr double kDpCellsLeftBySeeds = 0.65;
/// Of the short-pair pass. Other batches run beside it, and each thread has a table of its own.
inline constexpr int kShortPairBlocksPerMultiprocessor = 4;

// ---- The cost model, in nanoseconds of one CPU thread or of a whole GPU

struct WavefrontRates {
  float cell;
  float score;  ///< Whatever the width: the levels' overhead, and traceback.
  float probe_score;
};
struct DpRates {
  float cell;  ///< Of those expected under the ceiling, of which seeds prune a third.
  float step;  ///< Of each antidiagonal, whatever its width.
  float probe_step;
};
struct DeviceRates {
  WavefrontRates fixed_penalties;
  WavefrontRates one_piece_ring;
  WavefrontRates two_piece_ring;
  DpRates one_piece_dp;
  DpRates two_piece_dp;
  DpRates wide_dp;
};
inline constexpr DeviceRates kGpuRates{{0.0008F, 0.6F, 0.15F},   {0.003F, 1.2F, 0.4F},
                                       {0.008F, 4, 2},           {0.00015F, 0.12F, 0.03F},
                                       {0.00025F, 0.15F, 0.04F}, {0.0008F, 0.3F, 0.08F}};
inline constexpr DeviceRates kCpuRates{{1.0F, 170, 60}, {1.1F, 260, 90}, {1.7F, 380, 130},
                                       {0.11F, 30, 22}, {0.15F, 38, 28}, {0.45F, 80, 55}};
/// A GPU's rates are those of this many multiprocessors, and are scaled in proportion.
inline constexpr int kReferenceMultiprocessors = 132;
/// The instructions of the tiles with 16-bit cells, relative to those on a GPU with DPX
/// instructions. They are counted in the compiled code, not timed.
struct ArchitectureFactors {
  float wavefront;
  float dp;
};
inline constexpr ArchitectureFactors kDpxFactors{1, 1};
inline constexpr ArchitectureFactors kSm75Factors{1.9F, 3.2F};
inline constexpr ArchitectureFactors kSm80Factors{1.8F, 1.3F};
inline constexpr ArchitectureFactors kSm120Factors{1, 1.3F};
/// The rates are those of rings of up to this many rows, and grow in proportion above.
inline constexpr float kTypicalRingRows = 36;
/// A probe that bounds a pair at over this share of the cost of unrelated DNA may have missed the
/// alignment. The wavefront then first tries a ceiling that takes this share of the DP's time.
inline constexpr double kSuspectBoundShare = 0.5;
inline constexpr double kTrialCostShare = 0.0625;
/// Unless the DP takes fewer nanoseconds than this, on a CPU thread or a whole GPU.
inline constexpr double kMinTrialNanoseconds = 1e6;
/// A pair that is expected to take longer is logged.
inline constexpr double kSlowPairSeconds = 10;

// ---- Extension

/// The default Z-drop in match bonuses: minimap2's 400 at its bonus of 2.
inline constexpr int kDefaultZDropMatches = 200;
/// The first attempt has memory for this many times the diagonals that one gap within the Z-drop
/// spans, and each later one for this many times more. Only repeats keep more diagonals alive.
inline constexpr int kExtensionWidthFactor = 4;

// ---- Band mode

/// Three tiles under the default scoring: the narrowest that keeps 99.5% of PacBio CLR reads
/// optimal.
inline constexpr int kDefaultBandWidth = 704;
/// Each re-centering copies every live row, so the period is at least their count over this.
inline constexpr int kMaxBandRowsPerScore = 8;

}  // namespace wavetile::tuning
