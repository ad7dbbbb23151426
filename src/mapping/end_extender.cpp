#include "mapping/end_extender.hpp"

#include <algorithm>
#include <string_view>

#include "io/sequence/bases.hpp"
#include "mapping/cigar_edit.hpp"
#include "mapping/cigar_scan.hpp"

namespace wavetile::mapping {
namespace {

bool is_letter(char base) {
  const char normal = io::normalize_base(base);
  return normal >= 'A' && normal <= 'Z';
}

// Base `index` of a flank, counted outwards.
char get_base(std::string_view flank, std::size_t index, bool is_leftward) {
  return flank[is_leftward ? flank.size() - 1 - index : index];
}

// The length of the run of matches at the start of `flanks`, counted outwards.
std::size_t count_matches(const Pair& flanks, bool is_leftward) {
  std::size_t count = 0;
  for (; count < std::min(flanks.query.size(), flanks.target.size()); ++count) {
    const char base = get_base(flanks.query, count, is_leftward);
    if (!is_unambiguous_base(base) ||
        io::normalize_base(base) !=
            io::normalize_base(get_base(flanks.target, count, is_leftward))) {
      break;
    }
  }
  return count;
}

// Up to `length` bases next to the alignment. Flanks are not validated, so any byte that is not a
// letter ends them.
std::string_view select_letters(std::string_view flank, std::int64_t length, bool is_leftward) {
  const std::size_t limit = std::min(flank.size(), static_cast<std::size_t>(length));
  std::size_t count = 0;
  while (count < limit && is_letter(get_base(flank, count, is_leftward))) {
    ++count;
  }
  return flank.substr(is_leftward ? flank.size() - count : 0, count);
}

}  // namespace

Options make_extension_options(const Options& options, std::int64_t zdrop) {
  Options extension = make_refinement_options(options);
  Scoring& scoring = extension.scoring;
  // Without a bonus nothing would be extended, and with a large one unrelated bases would be.
  if (scoring.match == 0 || 2 * scoring.match > scoring.mismatch) {
    scoring = kScanScoring;
  }
  scoring.ambiguous_score = std::min(scoring.ambiguous_score.value_or(0), 0);
  // The end bonus keeps a substitution at a read's last base.
  extension.extension = Extension{.z_drop = std::min(zdrop, Extension::kMaxZDrop),
                                  .end_bonus = std::min(scoring.mismatch + 1, kMaxPenalty)};
  return extension;
}

void EndExtender::clear() {
  extensions_.clear();
  ops_.clear();
  pending_.clear();
  batch_.clear();
}

// Most flanks of accurate reads match exactly, and need no aligner.
std::size_t EndExtender::add_request(Request request, const io::FlankLimits& limits) {
  const bool is_leftward = request.is_leftward;
  const std::size_t count = count_matches(request.flanks, is_leftward);
  for (std::string_view* flank : {&request.flanks.query, &request.flanks.target}) {
    *flank = flank->substr(is_leftward ? 0 : count, flank->size() - count);
  }
  const std::string_view query =
      select_letters(request.flanks.query, limits.max_query_length, is_leftward);
  const std::string_view target = select_letters(
      request.flanks.target, limits.get_target_length(std::ssize(query)), is_leftward);
  if (!query.empty() && !target.empty()) {
    const auto orientation = is_leftward ? Orientation::reversed : Orientation::forward;
    batch_.add_pair({query, target}, orientation, orientation, request.pair_index);
    pending_.push_back({extensions_.size(), is_leftward,
                        request.includes_read_end && query.size() == request.flanks.query.size()});
  }
  const auto length = static_cast<std::int64_t>(count);
  extensions_.push_back({length, length, length, {}});
  return extensions_.size() - 1;
}

void EndExtender::extend_ends(Aligner& aligner) {
  batch_.align_pairs(aligner);
  for (std::size_t i = 0; i < pending_.size(); ++i) {
    const Pending& pending = pending_[i];
    // The end bonus is not for a gap, or for a flank that stops short of the read's end.
    auto ops = batch_.get_results().ops(i);
    while (!ops.empty() && op_kind(ops.back()) != Op::match &&
           (is_gap(ops.back()) || !pending.includes_read_end)) {
      ops = ops.first(ops.size() - 1);
    }
    Extension& extension = extensions_[pending.extension_index];
    for (const std::uint32_t op : ops) {
      extension.query_length += get_query_length(op);
      extension.target_length += get_target_length(op);
    }
    extension.op_range = {std::ssize(ops_), std::ssize(ops_) + std::ssize(ops)};
    if (pending.is_leftward) {
      ops_.insert(ops_.end(), ops.rbegin(), ops.rend());
    } else {
      ops_.insert(ops_.end(), ops.begin(), ops.end());
    }
  }
}

}  // namespace wavetile::mapping
