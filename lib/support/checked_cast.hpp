#pragma once

#include <cstdint>
#include <limits>
#include <stdexcept>
#include <string>
#include <utility>

namespace wavetile {

template <class To, class From>
[[noreturn, gnu::cold, gnu::noinline]] void throw_out_of_range(From value) {
  throw std::overflow_error("checked_cast: " + std::to_string(value) + " is outside [" +
                            std::to_string(std::numeric_limits<To>::min()) + ", " +
                            std::to_string(std::numeric_limits<To>::max()) + "]");
}

/// Converts between integer types. Throws std::overflow_error if `value` is out of range.
template <class To, class From>
constexpr To checked_cast(From value) {
  if (!std::in_range<To>(value)) {
    throw_out_of_range<To>(value);
  }
  return static_cast<To>(value);
}

/// a * b + c for sizes. Saturates at INT64_MAX, so that a total that overflows exceeds every limit.
constexpr std::int64_t multiply_add(std::int64_t a, std::int64_t b, std::int64_t c) {
  std::int64_t total = 0;
  return __builtin_mul_overflow(a, b, &total) || __builtin_add_overflow(total, c, &total)
             ? INT64_MAX
             : total;
}

}  // namespace wavetile
