#include "support/arena.hpp"

#include <algorithm>
#include <bit>

#include "support/tuning.hpp"

namespace wavetile {

void Arena::Deleter::operator()(std::uint32_t* block) const {
  const std::scoped_lock lock(arena->mutex_);
  Parts& parts = arena->parts_;
  const auto merge_with_next = [&](Parts::iterator part) {
    const auto next = std::next(part);
    if (next != parts.end() && part->second.idle && next->second.idle &&
        next->second.block_bytes == 0) {
      part->second.bytes += next->second.bytes;
      parts.erase(next);
    }
  };
  const auto part = parts.find(reinterpret_cast<std::byte*>(block));
  part->second.idle = true;
  merge_with_next(part);
  if (part != parts.begin()) {
    merge_with_next(std::prev(part));
  }
  arena->allocated_bytes_ -= bytes;
  arena->released_.notify_all();
}

Arena::Lease Arena::acquire(std::int64_t bytes, bool blocking) {
  std::unique_lock lock(mutex_);
  for (int waits = 0;; ++waits) {
    Lease lease = try_acquire(bytes, waits >= tuning::kMaxWaitsBeforeFreeing);
    if (lease || !blocking || allocated_bytes_ == 0) {
      return lease;
    }
    released_.wait(lock);
  }
}

Arena::Lease Arena::try_acquire(std::int64_t bytes, bool is_overdue) {
  auto best = parts_.end();
  for (auto part = parts_.begin(); part != parts_.end(); ++part) {
    if (part->second.idle && part->second.bytes >= bytes &&
        (best == parts_.end() || part->second.bytes < best->second.bytes)) {
      best = part;
    }
  }
  if (best == parts_.end()) {
    best = add_block(bytes, is_overdue);
  }
  if (best == parts_.end()) {
    return {};
  }
  auto& [start, part] = *best;
  constexpr std::int64_t kAlignment = 256;
  const std::int64_t aligned_bytes = std::max(kAlignment, (bytes + kAlignment - 1) & -kAlignment);
  if (part.bytes > aligned_bytes) {
    parts_.emplace(start + aligned_bytes, Part{part.bytes - aligned_bytes, 0, true});
    part.bytes = aligned_bytes;
  }
  part.idle = false;
  allocated_bytes_ += part.bytes;
  return Lease(reinterpret_cast<std::uint32_t*>(start), {this, part.bytes});
}

Arena::Parts::iterator Arena::add_block(std::int64_t bytes, bool is_overdue) {
  // Oversized, so that it also serves later requests. If freeing synchronizes, block sizes grow
  // geometrically.
  const std::int64_t min_bytes = std::max(
      allocator_.min_block_bytes, allocator_.release_synchronizes ? reserved_bytes_ / 2 : 0);
  std::int64_t size =
      std::min(budget_ - reserved_bytes_,
               static_cast<std::int64_t>(std::bit_ceil<std::uint64_t>(std::max(bytes, min_bytes))));
  void* block = size >= bytes ? allocator_.allocate(size) : nullptr;
  const bool should_wait =
      allocator_.release_synchronizes && !is_overdue && size < bytes && allocated_bytes_ > 0;
  if (block == nullptr && !should_wait &&
      bytes <= budget_ - reserved_bytes_ + count_idle_block_bytes()) {
    free_idle();
    size = bytes;
    block = allocator_.allocate(size);
  }
  if (block == nullptr) {
    return parts_.end();
  }
  reserved_bytes_ += size;
  peak_bytes_ = std::max(peak_bytes_, reserved_bytes_);
  return parts_.emplace(static_cast<std::byte*>(block), Part{size, size, true}).first;
}

std::int64_t Arena::count_idle_block_bytes() const {
  std::int64_t bytes = 0;
  for (const auto& [start, part] : parts_) {
    bytes += part.is_idle_block() ? part.bytes : 0;
  }
  return bytes;
}

void Arena::free_idle() {
  std::erase_if(parts_, [&](const auto& entry) {
    const auto& [start, part] = entry;
    if (part.is_idle_block()) {
      allocator_.release(start);
      reserved_bytes_ -= part.bytes;
    }
    return part.is_idle_block();
  });
}

void Arena::trim() {
  const std::scoped_lock lock(mutex_);
  free_idle();
}

std::int64_t Arena::get_peak_bytes() const {
  const std::scoped_lock lock(mutex_);
  return peak_bytes_;
}

}  // namespace wavetile
