#include "mapping/pair_batch.hpp"

#include <algorithm>

#include "io/sequence/bases.hpp"

namespace wavetile::mapping {

Options make_refinement_options(const Options& options) {
  Options refinement;
  refinement.scoring = options.scoring;
  refinement.algorithm = options.algorithm;
  refinement.cut_at_anchors = options.cut_at_anchors;
  refinement.cigar = true;
  refinement.device = Device::cpu;
  refinement.threads = options.threads;
  refinement.memory = options.memory;
  return refinement;
}

void PairBatch::clear() {
  bases_.clear();
  entries_.clear();
}

io::Span PairBatch::store_sequence(std::string_view sequence, Orientation orientation) {
  const std::int64_t begin = std::ssize(bases_);
  char* const start = bases_.reserve_tail(sequence.size());
  switch (orientation) {
    case Orientation::forward:
      std::ranges::copy(sequence, start);
      break;
    case Orientation::reversed:
      io::reverse(sequence, start);
      break;
    case Orientation::reverse_complemented:
      io::reverse_complement(sequence, start);
      break;
  }
  bases_.set_end(start + sequence.size());
  return {begin, std::ssize(bases_)};
}

void PairBatch::add_pair(const Pair& pair, Orientation query_orientation,
                         Orientation target_orientation, std::size_t parent_index) {
  entries_.push_back({store_sequence(pair.query, query_orientation),
                      store_sequence(pair.target, target_orientation), parent_index});
}

void PairBatch::align_pairs(Aligner& aligner) {
  pairs_.clear();
  for (const Entry& entry : entries_) {
    pairs_.push_back(
        {entry.query.get_substring(bases_.view()), entry.target.get_substring(bases_.view())});
  }
  try {
    if (!pairs_.empty()) {
      aligner.align(pairs_, results_);
    }
  } catch (const LimitError& error) {
    const Entry& entry = entries_[static_cast<std::size_t>(error.pair())];
    throw LimitError(static_cast<std::int64_t>(entry.parent_index), error.cause());
  }
}

}  // namespace wavetile::mapping
