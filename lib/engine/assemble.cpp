#include "engine/assemble.hpp"

#include <algorithm>

#include "model/cigar_writer.hpp"

namespace wavetile::engine {
namespace {

static_assert(op_kind(kOpQueryOnly) == Op::insertion && op_kind(kOpTargetOnly) == Op::deletion &&
              op_kind(kOpMatch) == Op::match && op_kind(kOpMismatch) == Op::mismatch);

/// Sets the end coordinates of `alignment` from `ops`, and returns their penalty.
std::int64_t rescore_cigar(const Penalties& penalties, int query_length,
                           std::span<const std::uint32_t> ops, Alignment& alignment) {
  std::int64_t penalty = 0;
  int query = 0;
  int target = 0;
  for (const std::uint32_t op : ops) {
    const Op kind = op_kind(op);
    const auto length = static_cast<int>(op_length(op));
    query += kind == Op::deletion ? 0 : length;
    target += kind == Op::insertion ? 0 : length;
    if (kind == Op::mismatch) {
      penalty += std::int64_t{penalties.mismatch} * length;
    } else if (kind != Op::match) {
      penalty += penalties.get_gap_cost(kind == Op::deletion ? kI : kD, length);
    }
  }
  alignment.query_end = alignment.query_begin + query;
  alignment.target_end = alignment.target_begin + target;
  return penalty + (std::int64_t{penalties.match_bonus} * (query_length - query));
}

/// A band can pay twice to open one gap, so its CIGAR may cost less than the band found.
bool is_banded(const Model& model, const PackedPair& pair) {
  return model.band_width > 0 && !model.requires_dp(pair);
}

std::int64_t to_user_score(const Model& model, int query_length, std::int64_t penalty) {
  return (std::int64_t{model.scoring.match} * query_length) - (model.penalty_gcd * penalty);
}

}  // namespace

void drop_filtered(const Model& model, Slice& slice) {
  const Penalties penalties = model.get_penalties();
  const std::uint32_t* next_op = slice.ops.data();
  std::uint32_t* kept = slice.ops.data();
  for (std::int64_t i = 0; i < slice.pairs.size(); ++i) {
    PairResult& result = slice.results[i];
    const std::span ops(next_op, next_op + result.op_count);
    next_op += result.op_count;
    const int length = slice.pairs[i].query_length;
    Alignment unused{};
    const std::int64_t penalty = is_banded(model, slice.pairs[i])
                                     ? rescore_cigar(penalties, length, ops, unused)
                                     : result.score;
    if (to_user_score(model, length, penalty) < model.get_min_score(length)) {
      result = make_pair_result(PairState::over_ceiling);
    } else {
      kept = kept == ops.data() ? kept + ops.size() : std::ranges::copy(ops, kept).out;
    }
  }
  slice.ops.resize(kept - slice.ops.data());
}

void assemble(const Options& options, const Model& model, const Slice& slice,
              std::span<Alignment> alignments, std::span<std::uint32_t> ops,
              std::int64_t first_op) {
  const bool global = options.free_ends == FreeEnds{};
  const bool rescores = model.trace && (!global || model.band_width > 0);
  const bool cigar = options.cigar;
  const Penalties penalties = model.get_penalties();
  const Model local_model = model;  // A local copy, which stores through `alignment` cannot alias.
  const std::uint32_t* const slice_ops = slice.ops.data();
  const PackedPair* pair = slice.pairs.data();
  Alignment* alignment = alignments.data() + slice.first_pair;
  std::int64_t next_op = 0;
  for (const PairResult result : slice.results.span()) {
    constexpr int kPrefetchDistance = 64;
    __builtin_prefetch(alignment + kPrefetchDistance, 1);
    *alignment = {.score = to_user_score(local_model, pair->query_length, result.score),
                  .first_op = cigar ? first_op + next_op : 0,
                  .op_count = cigar ? result.op_count : 0,
                  .query_begin = std::max(+result.skipped, 0),
                  .query_end = pair->query_length,
                  .target_begin = std::max(-result.skipped, 0),
                  .target_end = pair->target_length,
                  .status = Status::aligned};
    if (!result.is(PairState::done)) {
      *alignment = {0, alignment->first_op, 0, -1, -1, -1, -1, Status::filtered};
    } else if (rescores) {
      const std::span pair_ops(slice_ops + next_op, slice_ops + next_op + result.op_count);
      const std::int64_t penalty =
          rescore_cigar(penalties, pair->query_length, pair_ops, *alignment);
      if (is_banded(local_model, *pair)) {
        alignment->score = to_user_score(local_model, pair->query_length, penalty);
      }
    }
    if (!global && !cigar) {
      alignment->query_begin = alignment->query_end = alignment->target_begin =
          alignment->target_end = -1;
    }
    next_op += result.op_count;
    ++alignment;
    ++pair;
  }
  if (options.cigar) {
    std::ranges::copy(slice.ops.span(), ops.begin() + first_op);
  }
}

}  // namespace wavetile::engine
