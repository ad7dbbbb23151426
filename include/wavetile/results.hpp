#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>

namespace wavetile {

enum class Status : std::uint8_t {
  aligned,
  filtered,  ///< Dropped by `max_score` or `min_score`; no other field is meaningful.
};

/// BAM's operation codes, with SAM's meaning: an insertion is a base only in the query.
enum class Op : std::uint8_t { insertion = 1, deletion = 2, match = 7, mismatch = 8 };

constexpr Op op_kind(std::uint32_t op) { return static_cast<Op>(op & 0xfU); }
constexpr std::uint32_t op_length(std::uint32_t op) { return op >> 4U; }

/// One pair's result. Spans are half-open and leave out skipped free ends. With free ends they are
/// known only from the CIGAR, and are all -1 without it.
struct Alignment {
  std::int64_t score;
  std::int64_t first_op;  ///< Where its operations start in `Results::ops()`.
  std::int32_t op_count;
  std::int32_t query_begin;
  std::int32_t query_end;
  std::int32_t target_begin;
  std::int32_t target_end;
  Status status;
};

/// The results of one batch, in input order, in two flat arrays.
class Results {
 public:
  [[nodiscard]] std::size_t size() const { return alignments_.view.size(); }
  [[nodiscard]] const Alignment& operator[](std::size_t i) const { return alignments_.view[i]; }
  [[nodiscard]] auto begin() const { return alignments().begin(); }
  [[nodiscard]] auto end() const { return alignments().end(); }
  [[nodiscard]] std::span<const Alignment> alignments() const { return alignments_.view; }

  /// Every pair's operations, one pair after another. A filtered pair has none.
  [[nodiscard]] std::span<const std::uint32_t> ops() const { return ops_.view; }
  /// The BAM-encoded operations of pair `i`, over its aligned spans. Empty without `cigar`.
  [[nodiscard]] std::span<const std::uint32_t> ops(std::size_t i) const {
    const Alignment& alignment = (*this)[i];
    return ops().subspan(static_cast<std::size_t>(alignment.first_op),
                         static_cast<std::size_t>(alignment.op_count));
  }

  /// For whoever fills the results: each sets an array's size and leaves its contents undefined,
  /// but for the first `kept`. Up to the capacity, that allocates nothing.
  std::span<Alignment> reset_alignments(std::size_t count) { return alignments_.reset(count, 0); }
  std::span<std::uint32_t> reset_ops(std::size_t count, std::size_t kept = 0) {
    return ops_.reset(count, kept);
  }
  [[nodiscard]] std::size_t ops_capacity() const { return ops_.storage ? ops_.capacity : 0; }

 private:
  // Unlike a vector it does not clear its memory, which would take one thread longer than the
  // alignment of short reads takes.
  template <class T>
  struct Array {
    std::unique_ptr<T[]> storage;  // NOLINT(*-avoid-c-arrays)
    std::size_t capacity = 0;
    std::span<T> view;

    std::span<T> reset(std::size_t count, std::size_t kept) {
      if (count > (storage ? capacity : 0)) {
        auto larger = std::make_unique_for_overwrite<T[]>(count);  // NOLINT(*-avoid-c-arrays)
        std::copy_n(storage.get(), kept, larger.get());
        storage = std::move(larger);
        capacity = count;
      }
      return view = {storage.get(), count};
    }
  };

  Array<Alignment> alignments_;
  Array<std::uint32_t> ops_;
};

}  // namespace wavetile
