#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <memory>
#include <new>
#include <span>
#include <type_traits>
#include <utility>

#include "support/checked_cast.hpp"

namespace wavetile {

/// A growable array of trivially copyable values. Unlike std::vector it does not initialize new
/// values, can start in borrowed memory, and grows with realloc, which remaps large blocks instead
/// of copying them.
template <class T>
class Buffer {
  static_assert(std::is_trivially_copyable_v<T> && alignof(T) <= alignof(std::max_align_t));

 public:
  Buffer() = default;
  /// An empty buffer that uses `memory`, without owning it, until it needs more capacity.
  explicit Buffer(std::span<T> memory) : values_(memory.data()), capacity_(std::ssize(memory)) {}
  Buffer(Buffer&& other) noexcept { *this = std::move(other); }
  Buffer& operator=(Buffer&& other) noexcept {
    owned_ = std::move(other.owned_);
    values_ = std::exchange(other.values_, nullptr);
    size_ = std::exchange(other.size_, 0);
    capacity_ = std::exchange(other.capacity_, 0);
    return *this;
  }

  [[nodiscard]] T* data() const { return values_; }
  [[nodiscard]] std::int64_t size() const { return size_; }
  [[nodiscard]] std::int64_t capacity() const { return capacity_; }
  [[nodiscard]] std::int64_t get_capacity_bytes() const {
    return capacity_ * std::int64_t{sizeof(T)};
  }
  [[nodiscard]] std::span<T> span() const { return {data(), static_cast<std::size_t>(size_)}; }
  T& operator[](std::int64_t index) const { return data()[index]; }

  void resize(std::int64_t size) {
    if (size > capacity_) [[unlikely]] {
      reserve(std::max(size, capacity_ + (capacity_ / 2)));
    }
    size_ = size;
  }

  void clear() { size_ = 0; }

  /// Appends `count` uninitialized values and returns the first.
  T* grow(std::int64_t count) {
    resize(size_ + count);
    return data() + (size_ - count);
  }

  /// Throws std::bad_alloc, and is then unchanged.
  void reserve(std::int64_t capacity) {
    if (capacity <= capacity_) {
      return;
    }
    const auto bytes = checked_cast<std::size_t>(multiply_add(capacity, sizeof(T), 0));
    T* larger = static_cast<T*>(std::realloc(owned_.get(), bytes));
    if (larger == nullptr) {
      throw std::bad_alloc();
    }
    // realloc has freed or reused an owned block. Borrowed values must be copied.
    if (owned_.release() == nullptr) {
      std::copy_n(values_, size_, larger);
    }
    owned_.reset(larger);
    values_ = larger;
    capacity_ = capacity;
  }

 private:
  struct Deleter {
    void operator()(T* values) const { std::free(values); }
  };

  std::unique_ptr<T, Deleter> owned_;
  T* values_ = nullptr;
  std::int64_t size_ = 0;
  std::int64_t capacity_ = 0;
};

}  // namespace wavetile
