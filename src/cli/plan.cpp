#include "cli/plan.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <deque>
#include <limits>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "cli/exit.hpp"
#include "cli/limits.hpp"
#include "cli/report.hpp"
#include "io/file/errors.hpp"
#include "io/file/output_file.hpp"
#include "io/pairs/input_chunk.hpp"

namespace wavetile::cli {
namespace {

std::string format_plan(const PlanSummary& plan, std::int64_t first_pair_index,
                        std::int64_t pairs) {
  std::string text;
  if (first_pair_index == 0) {
    text = fmt::format("device: {}\nelement bound: {}\nmemory budget: {} bytes\n", plan.device,
                       plan.element_bound, plan.memory_budget);
  }
  text += fmt::format("batch: {} pairs from pair {}, {} settled by the first passes, {} launches\n",
                      pairs, first_pair_index + 1, plan.settled_pairs, plan.launches.size());
  const auto append_launch = [&](const char* kind, const LaunchSummary& launch) {
    text += fmt::format(
        "  {}: pairs={} ceiling={} threads={} blocks={} checkpoint_spacing={} "
        "elements={} ({} x {} workers + {}) bound={} bytes={} algorithm={}\n",
        kind, launch.pairs, launch.ceiling, launch.threads_per_block, launch.blocks,
        launch.checkpoint_spacing, launch.elements, launch.elements_per_worker, launch.workers,
        launch.result_elements, plan.element_bound, launch.bytes, get_name(launch.algorithm));
  };
  if (plan.cuts.pairs > 0) {
    text += fmt::format("  anchors: cut_pairs={} segments={} long_segment_share={:.4f}\n",
                        plan.cuts.pairs, plan.cuts.segments, get_long_segment_share(plan.cuts));
  }
  if (plan.quick_pass) {
    append_launch("quick pass", *plan.quick_pass);
  }
  if (plan.short_pair_pass) {
    append_launch("short-pair pass", *plan.short_pair_pass);
  }
  for (const LaunchSummary& launch : plan.launches) {
    append_launch("launch", launch);
  }
  return text;
}

// Collects the source's chunks into the batches that a GPU would take.
class BatchPlanner {
 public:
  BatchPlanner(const Settings& settings, io::Source& source, Aligner& aligner)
      : source_(&source),
        aligner_(&aligner),
        remaining_pair_count_(settings.max_pair_count > 0
                                  ? settings.max_pair_count
                                  : std::numeric_limits<std::int64_t>::max()),
        batch_size_(settings.options.hints.batch_size > 0
                        ? std::min(settings.options.hints.batch_size, kMaxPairsInFlight)
                        : kMaxPairsInFlight),
        max_bytes_(std::min(kMaxBytesInFlight, available_memory() / 3)) {}

  void plan_all_batches() {
    while (remaining_pair_count_ > 0 && read_chunk()) {
      const io::InputChunk& chunk = *chunks_.back();
      for (std::size_t i = 0; i < chunk.pairs.size() && remaining_pair_count_ > 0;
           ++i, --remaining_pair_count_) {
        pairs_.push_back(chunk.pairs[i]);
        bytes_ += count_bases({&pairs_.back(), 1}) + kBytesPerPair;
        if (std::ssize(pairs_) == batch_size_ || bytes_ >= max_bytes_) {
          plan_batch();
          chunks_.erase(chunks_.begin(), chunks_.end() - 1);
          planned_pair_count_ = static_cast<std::int64_t>(i) + 1;
        }
      }
    }
    if (!pairs_.empty() || first_pair_index_ == 0) {
      plan_batch();
    }
  }

 private:
  bool read_chunk() {
    io::InputChunk& chunk = *chunks_.emplace_back(source_->create_chunk());
    if (!source_->read_next_chunk(chunk, io::kChunkBytes)) {
      return false;
    }
    try {
      source_->parse_chunk(chunk);
    } catch (const io::ReadError&) {
      if (std::ssize(chunk.pairs) < remaining_pair_count_) {
        throw;
      }
    }
    return true;
  }

  // The chunk that holds the error's pair, and the pair's index there.
  [[nodiscard]] std::pair<const io::InputChunk*, std::int64_t> find_pair(
      const PairError& error) const {
    std::int64_t pair = planned_pair_count_ + error.pair();
    auto chunk = chunks_.begin();
    for (; pair >= std::ssize((*chunk)->pairs); ++chunk) {
      pair -= std::ssize((*chunk)->pairs);
    }
    return {chunk->get(), pair};
  }

  void plan_batch() {
    try {
      output_.write(format_plan(aligner_->plan(pairs_), first_pair_index_, std::ssize(pairs_)));
    } catch (const InputError& error) {
      const auto [chunk, pair] = find_pair(error);
      throw source_->make_read_error(*chunk, {pair, error.side(), error.position(), error.cause()});
    } catch (const LimitError& error) {
      const auto [chunk, pair] = find_pair(error);
      const std::int64_t first_index =
          source_->get_first_pair_index() + first_pair_index_ + error.pair() - pair;
      throw PairLimitError(io::format_pair_location(chunk, first_index, pair), error);
    }
    first_pair_index_ += std::ssize(pairs_);
    pairs_.clear();
    bytes_ = 0;
  }

  io::Source* source_;
  Aligner* aligner_;
  std::int64_t remaining_pair_count_;
  std::int64_t batch_size_;
  std::int64_t max_bytes_;
  io::OutputFile output_{STDOUT_FILENO};
  std::deque<std::unique_ptr<io::InputChunk>> chunks_;  // They hold the text of pairs_.
  std::int64_t planned_pair_count_ = 0;  // Pairs of the first chunk that earlier batches took.
  std::vector<Pair> pairs_;
  std::int64_t bytes_ = 0;
  std::int64_t first_pair_index_ = 0;
};

}  // namespace

void print_plan(const Settings& settings, io::Source& source, Aligner& aligner) {
  BatchPlanner(settings, source, aligner).plan_all_batches();
}

}  // namespace wavetile::cli
