#include "engine/segmented_pair.hpp"

#include <algorithm>
#include <string>

#include "wavetile/errors.hpp"

namespace wavetile::engine {
namespace {

/// Copies each segment's CIGAR to `output`, which may alias the slice's, and returns the new end.
/// `begin` is where the pair's CIGAR starts.
std::uint32_t* append_cigars(const Slice& slice, const std::uint32_t* begin,
                             std::uint32_t* output) {
  const std::uint32_t* input = slice.ops.data();
  for (const PairResult& result : slice.results.span()) {
    const std::uint32_t* const input_end = input + result.op_count;
    if (input != input_end && output != begin) {
      // A cut lies between two matches of every optimal alignment.
      if (op_kind(output[-1]) != Op::match || op_kind(*input) != Op::match) {
        throw Error("internal error: an optimal alignment has no match next to a certified cut");
      }
      output[-1] += *input++ & ~0xfU;
    }
    output = output == input ? output + (input_end - input) : std::copy(input, input_end, output);
    input = input_end;
  }
  return output;
}

void join_results(const Model& model, const SegmentedPair& pair, Slice& joined) {
  if (!pair.is_queued) {
    throw Error("the pair's segments could not be queued");
  }
  std::int64_t penalty = std::int64_t{model.get_penalties().match_bonus} * pair.trimmed_query_bases;
  std::int64_t op_count = 0;
  for (const SegmentGroup& group : pair.groups) {
    if (group.slice->error) {
      std::rethrow_exception(group.slice->error);
    }
    for (const PairResult& result : group.slice->results.span()) {
      penalty += result.score;
    }
    op_count += group.slice->ops.size();
  }
  if (penalty > kMaxScore) {
    throw LimitError(pair.pair_index,
                     "its penalty is past the limit of " +
                         std::to_string(std::int64_t{kMaxScore} * model.penalty_gcd));
  }

  joined.ops.reserve(op_count);
  std::uint32_t* ops_end = joined.ops.data();
  for (const SegmentGroup& group : pair.groups) {
    ops_end = append_cigars(*group.slice, joined.ops.data(), ops_end);
  }
  joined.ops.resize(ops_end - joined.ops.data());

  PairResult result = make_pair_result(PairState::done, static_cast<int>(penalty));
  result.op_count = static_cast<int>(joined.ops.size());
  result.skipped = pair.trimmed_begin + joined.results[0].skipped;
  joined.results.resize(1);
  joined.results[0] = result;
  joined.pairs.resize(1);
  joined.pairs[0] = pair.whole;
}

}  // namespace

void SegmentedPair::join(const Model& model) noexcept {
  Slice& joined = *groups.front().slice;
  try {
    try {
      join_results(model, *this, joined);
    } catch (const LimitError& error) {
      throw LimitError(pair_index, error.cause());  // It had the index of a segment.
    }
  } catch (...) {
    joined.error = std::current_exception();
  }
  later_slices.clear();
}

}  // namespace wavetile::engine
