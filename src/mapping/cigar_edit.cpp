#include "mapping/cigar_edit.hpp"

#include <algorithm>
#include <string_view>

#include "io/sequence/bases.hpp"

namespace wavetile::mapping {

void CigarAppender::append_op(std::uint32_t op) {
  const bool can_merge = ops_->size() > begin_ && op_kind(ops_->back()) == op_kind(op) &&
                         op_length(ops_->back()) + op_length(op) <= kMaxSequenceLength;
  if (can_merge) {
    ops_->back() = make_op(op_kind(op), op_length(ops_->back()) + op_length(op));
  } else if (op_length(op) > 0) {
    ops_->push_back(op);
  }
}

void CigarAppender::append_ops(std::span<const std::uint32_t> ops) {
  if (!ops.empty()) {
    append_op(ops.front());
    ops_->insert(ops_->end(), ops.begin() + 1, ops.end());
  }
}

// `sequence` is the one that has the gap's bases, up to the last of them.
void CigarAppender::append_shifted_gap(std::uint32_t gap, std::string_view sequence) {
  const Op kind = op_kind(gap);
  std::size_t length = op_length(gap);
  const auto can_shift = [&] {
    return sequence.size() > length &&
           io::normalize_base(sequence.back()) ==
               io::normalize_base(sequence[sequence.size() - length - 1]);
  };
  std::vector<std::uint32_t> passed_ops;  // From right to left.
  while (ops_->size() > begin_) {
    const std::uint32_t previous = ops_->back();
    const bool is_first = ops_->size() == begin_ + 1;
    std::uint32_t shift = 0;
    if (op_kind(previous) == kind) {
      length += op_length(previous);
      ops_->pop_back();
      continue;
    }
    if (!is_gap(previous)) {
      for (; shift < op_length(previous) - (is_first ? 1 : 0) && can_shift(); ++shift) {
        sequence.remove_suffix(1);
      }
    } else if (!is_first && (op_kind(ops_->end()[-2]) == kind || can_shift())) {
      shift = op_length(previous);  // Adjacent gaps commute.
    }
    if (shift > 0) {
      passed_ops.push_back(make_op(op_kind(previous), shift));
    }
    if (shift < op_length(previous)) {
      ops_->back() = make_op(op_kind(previous), op_length(previous) - shift);
      break;
    }
    ops_->pop_back();
  }
  append_op(make_op(kind, static_cast<std::int64_t>(length)));
  std::ranges::for_each(passed_ops.rbegin(), passed_ops.rend(),
                        [&](std::uint32_t op) { append_op(op); });
}

void CigarAppender::append_left_aligned(std::span<const std::uint32_t> ops, const Pair& bases) {
  std::size_t query_end = 0;
  std::size_t target_end = 0;
  for (const std::uint32_t op : ops) {
    query_end += static_cast<std::size_t>(get_query_length(op));
    target_end += static_cast<std::size_t>(get_target_length(op));
    if (is_gap(op)) {
      append_shifted_gap(op, op_kind(op) == Op::insertion ? bases.query.substr(0, query_end)
                                                          : bases.target.substr(0, target_end));
    } else {
      append_op(op);
    }
  }
}

}  // namespace wavetile::mapping
