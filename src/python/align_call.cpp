#include "align_call.hpp"

#include <algorithm>
#include <array>
#include <chrono>
#include <future>
#include <stdexcept>
#include <string>
#include <utility>

namespace nb = nanobind;

namespace wavetile::python {
namespace {

// Ctrl-C waits for the slices in flight. So the first are small, and later ones have the weight
// that the device aligns in kSliceTime. Several overlap, so that the device never drains between
// them.
constexpr std::int64_t kMinSliceWeight = std::int64_t{1} << 21;
constexpr std::int64_t kMaxSliceWeight = std::int64_t{1} << 29;
/// The GIL is held while a slice is taken, and no pair of it is aligned meanwhile.
constexpr std::int64_t kMaxSlicePairs = 1 << 16;
/// A slice of fewer pairs does not use the pool.
constexpr std::int64_t kLargeSlicePairs = kMaxSlicePairs / 2;
constexpr std::size_t kMaxPooledOps = 8 << 20;
constexpr std::int64_t kPairOverheadWeight = 256;
constexpr std::chrono::duration<double> kSliceTime{0.25};
constexpr std::size_t kMaxPendingSlices = 8;

// Each sequence object is a cache miss, and the misses would cost more than a GPU takes to align.
constexpr std::int64_t kPrefetchDistance = 16;

std::int64_t count_pairs(const SequenceSource& queries, const SequenceSource& targets) {
  const auto query_count = queries.get_size();
  const auto target_count = targets.get_size();
  if (query_count && target_count && *query_count != *target_count) {
    throw std::invalid_argument(std::to_string(*query_count) + " queries but " +
                                std::to_string(*target_count) + " targets");
  }
  return query_count.value_or(target_count.value_or(1));
}

/// Aligns the slice and returns the weight for a later one.
std::int64_t align_and_estimate_weight(Aligner& aligner, Slice& slice) {
  const auto start = std::chrono::steady_clock::now();
  slice.align(aligner);
  const double growth = std::min(kSliceTime / (std::chrono::steady_clock::now() - start), 64.0);
  return std::clamp(static_cast<std::int64_t>(static_cast<double>(slice.weight()) * growth),
                    kMinSliceWeight, kMaxSliceWeight);
}

/// Slices being aligned. It never waits while it holds the GIL.
class PendingSlices {
 public:
  PendingSlices() = default;
  PendingSlices(const PendingSlices&) = delete;
  PendingSlices& operator=(const PendingSlices&) = delete;
  ~PendingSlices() {
    if (slices_.empty()) return;
    const nb::gil_scoped_release release;
    slices_.clear();
  }

  [[nodiscard]] std::size_t size() const { return slices_.size(); }

  void start(Aligner& aligner, Slice& slice) {
    slices_.push_back(std::async(std::launch::async, align_and_estimate_weight, std::ref(aligner),
                                 std::ref(slice)));
  }

  std::int64_t wait_for_oldest() {
    const nb::gil_scoped_release release;
    std::future<std::int64_t> oldest = std::move(slices_.front());
    slices_.pop_front();
    return oldest.get();
  }

 private:
  std::deque<std::future<std::int64_t>> slices_;
};

}  // namespace

StoragePool::Storage StoragePool::acquire(std::int64_t pairs) {
  return pairs < kLargeSlicePairs || count_ == 0 ? Storage{} : std::move(idle_[--count_]);
}

void StoragePool::release(Storage storage) noexcept {
  const bool large = std::ssize(storage.owners) >= 2 * kLargeSlicePairs;
  storage.owners.clear();  // First, as a finalizer may call this again.
  if (large && count_ < idle_.size() && storage.results.ops_capacity() <= kMaxPooledOps) {
    idle_[count_++] = std::move(storage);
  }
}

Slice::Slice(SequenceSource& queries, SequenceSource& targets, std::int64_t first,
             std::int64_t count, std::int64_t min_pairs, std::int64_t weight,
             const std::shared_ptr<StoragePool>& pool)
    : first_(first), pool_(pool) {
  // Capacity that is never touched costs less, under the GIL, than growing the vectors does.
  const std::int64_t max_pairs = std::min(
      {count - first, kMaxSlicePairs, std::max(min_pairs, 1 + (weight / kPairOverheadWeight))});
  pairs_.reserve(static_cast<std::size_t>(max_pairs));
  storage_ = pool->acquire(max_pairs);
  storage_.owners.reserve(2 * static_cast<std::size_t>(max_pairs));
  std::array<std::array<nb::handle, 2>, kPrefetchDistance> prefetched;
  const auto fetch = [&](std::int64_t i) {
    auto& items = prefetched[static_cast<std::size_t>(i) % prefetched.size()];
    if (i >= count) return items;
    return std::exchange(items, {queries.prefetch_item(i), targets.prefetch_item(i)});
  };
  // Python code, in another thread or in a conversion, may have changed either list.
  const auto restart_prefetch = [&](std::int64_t begin) {
    queries.check_size();
    targets.check_size();
    for (std::int64_t i = begin; i < std::min(begin + kPrefetchDistance, count); ++i) fetch(i);
  };
  restart_prefetch(first);
  for (std::int64_t i = first; i < first + max_pairs && (weight_ < weight || i - first < min_pairs);
       ++i) {
    const auto items = fetch(i + kPrefetchDistance);
    // The reserved capacity keeps both references valid.
    nb::object& query = storage_.owners.emplace_back(nb::borrow(items[0]));
    nb::object& target = storage_.owners.emplace_back(nb::borrow(items[1]));
    if (!queries.is_owner(query) || !targets.is_owner(target)) {
      query = queries.convert_item(query, i);
      target = targets.convert_item(target, i);
      restart_prefetch(i + 1);
    }
    const Pair pair{.query = get_letters(query, i), .target = get_letters(target, i)};
    pairs_.push_back(pair);
    weight_ += std::ssize(pair.query) + std::ssize(pair.target) + kPairOverheadWeight;
  }
}

Slice::~Slice() {
  if (const auto pool = pool_.lock()) pool->release(std::move(storage_));
}

void Slice::align(Aligner& aligner) {
  try {
    // Freed here, their pages serve a later slice: fresh ones would be faulted in under the GIL.
    aligner.align(std::exchange(pairs_, {}), storage_.results);
  } catch (const InputError& error) {
    throw InputError(first_ + error.pair(), error.side(), error.position(), error.cause());
  } catch (const LimitError& error) {
    throw LimitError(first_ + error.pair(), error.cause());
  }
}

AlignCall::AlignCall(Aligner& aligner, const std::shared_ptr<StoragePool>& pool, nb::handle queries,
                     nb::handle targets)
    : has_cigars_(aligner.options().cigar) {
  static const int kAllowedCpus = allowed_cpus();
  const int threads = aligner.options().threads > 0 ? aligner.options().threads : kAllowedCpus;
  SequenceSource query_source(queries, "queries");
  SequenceSource target_source(targets, "targets");
  const std::int64_t count = count_pairs(query_source, target_source);
  if (count == 0) return;
  std::int64_t weight = kMinSliceWeight;
  const auto take_slice = [&]() -> Slice& {
    return slices_.emplace_back(query_source, target_source, size(), count, threads, weight, pool);
  };
  Slice& first_slice = take_slice();
  if (size() == count) {
    const nb::gil_scoped_release release;
    first_slice.align(aligner);
    return;
  }
  PendingSlices pending;
  pending.start(aligner, first_slice);
  while (size() < count || pending.size() > 0) {
    if (size() < count && pending.size() < kMaxPendingSlices) {
      pending.start(aligner, take_slice());
    } else {
      weight = pending.wait_for_oldest();
      if (PyErr_CheckSignals() != 0) throw nb::python_error();
    }
  }
}

AlignCall::AlignCall(bool has_cigars, StoragePool::Storage storage) : has_cigars_(has_cigars) {
  slices_.emplace_back(std::move(storage));
}

Pair AlignCall::get_pair(std::int64_t index) const {
  const auto owners = at(index).owners;
  return {.query = get_letters(owners[0], index), .target = get_letters(owners[1], index)};
}

AlignCall::Entry AlignCall::at(std::int64_t index) const {
  if (index < 0 || index >= size()) throw nb::index_error();
  const Slice& slice = *std::ranges::upper_bound(slices_, index, {}, &Slice::end);
  const auto i = static_cast<std::size_t>(index - slice.first());
  const Alignment& alignment = slice.results()[i];
  return {slice.get_owners(i), alignment,
          alignment.status == Status::aligned ? slice.results().ops(i)
                                              : std::span<const std::uint32_t>()};
}

}  // namespace wavetile::python
