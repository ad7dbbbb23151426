#pragma once

#include <nanobind/nanobind.h>

#include <array>
#include <cstdint>
#include <deque>
#include <memory>
#include <span>
#include <utility>
#include <vector>

#include "sequence_source.hpp"
#include "wavetile/aligner.hpp"

namespace wavetile::python {

/// Keeps the memory of destroyed large slices for later ones, to avoid page faults.
/// Used under the GIL.
class StoragePool {
 public:
  struct Storage {
    std::vector<nanobind::object> owners;
    Results results;
  };

  Storage acquire(std::int64_t pairs);
  void release(Storage storage) noexcept;

 private:
  std::array<Storage, 16> idle_;
  std::size_t count_ = 0;
};

/// Consecutive pairs, viewed in their owners (see sequence_source.hpp), and their results. It is
/// made and destroyed under the GIL; `align` needs none.
class Slice {
 public:
  /// Takes pairs from index `first` until it has both `min_pairs` and `weight`, or reaches `count`.
  Slice(SequenceSource& queries, SequenceSource& targets, std::int64_t first, std::int64_t count,
        std::int64_t min_pairs, std::int64_t weight, const std::shared_ptr<StoragePool>& pool);
  /// Holds results that are already computed, from index 0.
  explicit Slice(StoragePool::Storage storage) : first_(0), storage_(std::move(storage)) {}
  Slice(const Slice&) = delete;
  Slice& operator=(const Slice&) = delete;
  ~Slice();

  /// Errors name a pair by its index in the call.
  void align(Aligner& aligner);

  [[nodiscard]] std::int64_t first() const { return first_; }
  [[nodiscard]] std::int64_t end() const { return first_ + (std::ssize(storage_.owners) / 2); }
  /// Its bases, plus a constant for each pair.
  [[nodiscard]] std::int64_t weight() const { return weight_; }
  /// Of the query and the target at `index` in this slice.
  [[nodiscard]] std::span<const nanobind::object, 2> get_owners(std::size_t index) const {
    return std::span(storage_.owners).subspan(2 * index).first<2>();
  }
  [[nodiscard]] const Results& results() const { return storage_.results; }

 private:
  std::int64_t first_;
  std::int64_t weight_ = 0;
  std::weak_ptr<StoragePool> pool_;  ///< It is destroyed with its aligner.
  StoragePool::Storage storage_;
  std::vector<Pair> pairs_;  ///< Until they are aligned.
};

/// One call's pairs and results.
class AlignCall {
 public:
  struct Entry {
    std::span<const nanobind::object, 2> owners;  ///< Of the query and the target.
    const Alignment& alignment;
    std::span<const std::uint32_t> ops;
  };

  /// `queries` and `targets` are as `SequenceSource` takes them. Called with the GIL, which it
  /// releases while it waits.
  AlignCall(Aligner& aligner, const std::shared_ptr<StoragePool>& pool, nanobind::handle queries,
            nanobind::handle targets);
  /// Holds results that are already computed.
  AlignCall(bool has_cigars, StoragePool::Storage storage);
  AlignCall(const AlignCall&) = delete;
  AlignCall& operator=(const AlignCall&) = delete;

  [[nodiscard]] std::int64_t size() const { return slices_.empty() ? 0 : slices_.back().end(); }
  [[nodiscard]] bool has_cigars() const { return has_cigars_; }
  [[nodiscard]] Entry at(std::int64_t index) const;
  [[nodiscard]] Pair get_pair(std::int64_t index) const;
  [[nodiscard]] const std::deque<Slice>& slices() const { return slices_; }

 private:
  bool has_cigars_;
  std::deque<Slice> slices_;
};

}  // namespace wavetile::python
