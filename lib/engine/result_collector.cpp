#include "engine/result_collector.hpp"

#include <utility>

#include "engine/assemble.hpp"
#include "support/checked_cast.hpp"
#include "support/huge_pages.hpp"
#include "support/tuning.hpp"

namespace wavetile::engine {
namespace {

template <class T>
std::span<T> advise_huge_pages(std::span<T> array) {
  prefer_huge_pages(array.data(), array.size_bytes());
  return array;
}

}  // namespace

ResultCollector::ResultCollector(const Options& options, const Model& model, Results& results,
                                 std::int64_t pairs, std::int64_t parts)
    : options_(options),
      model_(model),
      results_(results),
      parts_(checked_cast<std::size_t>(parts)),
      alignments_(advise_huge_pages(results.reset_alignments(checked_cast<std::size_t>(pairs)))),
      ops_(results.reset_ops(results.ops_capacity())) {}

ResultCollector::~ResultCollector() {
  if (!complete_) {
    results_.reset_alignments(0);
    results_.reset_ops(0);
  }
}

void ResultCollector::finish(std::int64_t index) {
  Part& part = get_part(index);
  for (const auto& slice : part.slices) {
    part.failed = part.failed || slice->error;
    if (!part.failed && model_.has_filter()) {
      drop_filtered(model_, *slice);
    }
    part.op_count += options_.cigar ? slice->ops.size() : 0;
  }
  part.finished = true;
}

void ResultCollector::collect_ready() {
  while (Part* part = claim_ready()) {
    collect(*part);
  }
}

ResultCollector::Part* ResultCollector::claim_ready() {
  const std::scoped_lock lock(mutex_);
  if (claimed_parts_ == std::ssize(parts_)) {
    return nullptr;
  }
  Part& part = get_part(claimed_parts_);
  if (!part.finished || part.failed || claimed_ops_ + part.op_count > std::ssize(ops_)) {
    return nullptr;
  }
  ++claimed_parts_;
  part.first_op = std::exchange(claimed_ops_, claimed_ops_ + part.op_count);
  return &part;
}

void ResultCollector::collect_remaining(ThreadPool* pool) {
  const std::span<Part> rest = std::span(parts_).subspan(checked_cast<std::size_t>(claimed_parts_));
  std::int64_t ops = claimed_ops_;
  std::int64_t pairs = 0;
  for (Part& part : rest) {
    for (const auto& slice : part.slices) {
      if (slice->error) {
        std::rethrow_exception(slice->error);
      }
      pairs += slice->pairs.size();
    }
    part.first_op = std::exchange(ops, ops + part.op_count);
  }
  ops_ = advise_huge_pages(
      results_.reset_ops(checked_cast<std::size_t>(ops), checked_cast<std::size_t>(claimed_ops_)));

  const std::int64_t bytes = (pairs * std::int64_t{sizeof(Alignment)}) +
                             ((ops - claimed_ops_) * std::int64_t{sizeof(std::uint32_t)});
  if (pool != nullptr && bytes > tuning::kMinParallelCollectBytes) {
    pool->for_each(std::ssize(rest),
                   [&](std::int64_t i) { collect(get_part(claimed_parts_ + i)); });
  } else {
    for (Part& part : rest) {
      collect(part);
    }
  }
  complete_ = true;
}

void ResultCollector::collect(Part& part) {
  std::int64_t first_op = part.first_op;
  for (const auto& slice : std::exchange(part.slices, {})) {
    assemble(options_, model_, *slice, alignments_, ops_, first_op);
    first_op += slice->ops.size();
  }
}

}  // namespace wavetile::engine
