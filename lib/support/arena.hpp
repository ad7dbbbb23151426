#pragma once

#include <condition_variable>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <mutex>

namespace wavetile {

/// `allocate` returns null if it is out of memory.
struct Allocator {
  std::function<void*(std::int64_t)> allocate;
  std::function<void(void*)> release;
  /// Whether `release` waits for all work on the device, as cudaFree does.
  bool release_synchronizes = false;
  std::int64_t min_block_bytes = 1 << 20;  ///< Unless the budget is smaller.
};

/// Leases parts of the blocks that it allocates, and keeps the blocks for reuse. Their total never
/// exceeds its budget. Thread-safe. It must outlive its leases.
class Arena {
 public:
  struct Deleter {
    Arena* arena;
    std::int64_t bytes;
    void operator()(std::uint32_t* block) const;
  };
  using Lease = std::unique_ptr<std::uint32_t, Deleter>;

  explicit Arena(Allocator allocator, std::int64_t budget = INT64_MAX)
      : allocator_(std::move(allocator)), budget_(budget) {}
  ~Arena() { trim(); }
  Arena(const Arena&) = delete;
  Arena& operator=(const Arena&) = delete;

  /// Returns a lease of at least `bytes`, or null if allocation fails. If `blocking`, retries after
  /// each release until no lease remains; that deadlocks if the caller holds a lease.
  Lease acquire(std::int64_t bytes, bool blocking);
  /// Frees the blocks that have no leased part.
  void trim();

  [[nodiscard]] std::int64_t get_budget() const { return budget_; }
  [[nodiscard]] std::int64_t get_peak_bytes() const;

 private:
  /// A range of a block. Adjacent idle parts of a block are always merged.
  struct Part {
    std::int64_t bytes;
    std::int64_t block_bytes;  ///< The block's size in its first part; otherwise 0.
    bool idle;

    [[nodiscard]] bool is_idle_block() const { return idle && bytes == block_bytes; }
  };
  using Parts = std::map<std::byte*, Part>;

  Lease try_acquire(std::int64_t bytes, bool is_overdue);
  Parts::iterator add_block(std::int64_t bytes, bool is_overdue);
  [[nodiscard]] std::int64_t count_idle_block_bytes() const;
  void free_idle();

  Allocator allocator_;
  std::int64_t budget_;

  mutable std::mutex mutex_;
  std::condition_variable released_;
  Parts parts_;
  std::int64_t reserved_bytes_ = 0;
  std::int64_t peak_bytes_ = 0;
  std::int64_t allocated_bytes_ = 0;
};

}  // namespace wavetile
