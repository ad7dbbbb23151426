#pragma once

#include <cstdint>
#include <span>

#include "gpu/shared_gpu.hpp"
#include "model/slice.hpp"

namespace wavetile::gpu {

/// Words that are readable past the end of `DeviceBatch::get_ops`.
inline constexpr int kOpsOverhang = 16;

/// The device memory of one batch: its sequences, and the output of the pre-passes. Commands on its
/// stream use that memory, so they must complete before it is destroyed.
class DeviceBatch {
 public:
  DeviceBatch(SharedGpu& shared, Stream& stream, const plan::Parameters& parameters,
              std::span<Slice* const> slices);

  [[nodiscard]] int get_pair_count() const { return pair_count_; }
  [[nodiscard]] std::int64_t get_word_count() const { return word_count_; }
  /// The most bases in one sequence.
  [[nodiscard]] int get_max_length() const { return max_length_; }
  /// The fewest bases in one pair.
  [[nodiscard]] int get_min_pair_length() const { return min_pair_length_; }

  /// Allocates device memory, with capacity for CIGARs of penalty up to `max_penalty` and
  /// `scratch_words` for the probe. If that fails, returns false or, if `blocking`, waits for other
  /// batches and finally throws DeviceError.
  bool allocate(int max_penalty, std::int64_t scratch_words, bool blocking);
  void upload();
  /// For passes that leave some results unwritten, as all are downloaded.
  void clear_results();
  /// Waits for the stream, and then for the counters and results.
  void download_results();
  /// Only queues the copy.
  void download_ops();

  // Device addresses.
  [[nodiscard]] BatchKernelArguments get_arguments() const;
  /// Covers every pair, and has no grid.
  [[nodiscard]] PrePass make_pre_pass() const;
  [[nodiscard]] int* get_deferred_pairs() const {
    return reinterpret_cast<int*>(memory_.get() + layout_.deferred_pairs);
  }
  [[nodiscard]] std::uint32_t* get_scratch() const { return memory_.get() + layout_.scratch; }

  // Host copies.
  [[nodiscard]] const BatchCounters& get_counters() const {
    return *reinterpret_cast<const BatchCounters*>(staging_.get() + layout_.counters);
  }
  /// One for each pair of the slices, in order.
  [[nodiscard]] const PairResult* get_results() const {
    return reinterpret_cast<const PairResult*>(staging_.get() + layout_.results);
  }
  /// The array that those results' `first_op` indexes.
  [[nodiscard]] const std::uint32_t* get_ops() const { return ops_.get(); }

 private:
  /// Offsets in words into the device memory, which starts with the pairs. The staging buffer has
  /// the same layout up to and including the pageable `words`.
  struct Layout {
    std::int64_t counters;
    std::int64_t results;
    std::int64_t words;
    std::int64_t table;
    std::int64_t deferred_pairs;
    std::int64_t ops;
    std::int64_t scratch;
    std::int64_t total;
  };

  SharedGpu& shared_;
  Stream& stream_;
  const plan::Parameters& parameters_;
  std::span<Slice* const> slices_;

  int pair_count_ = 0;
  std::int64_t word_count_ = 0;
  int max_length_ = 0;
  int min_pair_length_ = INT32_MAX;
  Layout layout_{};
  Arena::Lease staging_;
  Arena::Lease memory_;
  Arena::Lease ops_;
};

}  // namespace wavetile::gpu
