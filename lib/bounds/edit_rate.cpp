#include "bounds/edit_rate.hpp"

#include <algorithm>
#include <bit>
#include <cstdint>
#include <cstdlib>
#include <cstring>

namespace wavetile::bounds {
namespace {

constexpr std::int64_t kLoadBytes = sizeof(std::uint64_t);
constexpr std::int64_t kMinRunLength = 12;

/// The two bits of each of 8 letters that tell A, C, G and T or U apart, in either case.
std::uint64_t load_letters(const char* text) {
  std::uint64_t bits = 0;
  std::memcpy(&bits, text, sizeof bits);
  return bits & 0x0606'0606'0606'0606;
}

std::int64_t count_matches(const char* query, const char* target, std::int64_t limit) {
  std::int64_t count = 0;
  for (; count + kLoadBytes <= limit; count += kLoadBytes) {
    if (const std::uint64_t bits = load_letters(query + count) ^ load_letters(target + count);
        bits != 0) {
      return count + (std::countr_zero(bits) / 8);
    }
  }
  return limit;
}

/// The length of the first run of at least kMinRunLength matches that `query` has with a start in
/// [`begin`, `end`), or 0. `limit` letters are readable from each.
std::int64_t find_run_length(const char* query, const char* begin, const char* end,
                             std::int64_t limit) {
  const std::uint64_t letters = load_letters(query);
#pragma GCC unroll 8
  for (const char* target = begin; target < end; ++target) {
    if (load_letters(target) == letters) [[unlikely]] {
      if (const std::int64_t length = count_matches(query, target, limit);
          length >= kMinRunLength) {
        return length;
      }
    }
  }
  return 0;
}

}  // namespace

double estimate_edit_rate(std::string_view query, std::string_view target, double max_rate) {
  constexpr int kMaxProbeCount = 24;
  constexpr int kProbeStep = 7;  // Coprime with that, so that the first few probes are spread out.
  constexpr std::int64_t kMaxRunLength = 256;
  constexpr std::int64_t kMaxColumnCount = 1024;
  constexpr std::int64_t kMeanMissedRunLength = 5;
  constexpr double kMaxExcessEditCount = 5;
  const std::int64_t query_length = std::ssize(query);
  const std::int64_t target_length = std::ssize(target);
  const std::int64_t radius = std::min<std::int64_t>(
      1024, 24 + (query_length / 256) + (std::abs(target_length - query_length) / 2));

  double edit_count = 0.5;  // A sample without edits does not show that there are none.
  double column_count = 1;
  for (int probe = 0; probe < kMaxProbeCount && column_count < kMaxColumnCount &&
                      edit_count < (max_rate * column_count) + kMaxExcessEditCount;
       ++probe) {
    // The search is centered on the straight line between the corners.
    const int rank = (2 * (((probe + 1) * kProbeStep) % kMaxProbeCount)) + 1;
    const std::int64_t position = query_length * rank / (2 * kMaxProbeCount);
    const std::int64_t center = target_length * rank / (2 * kMaxProbeCount);
    const std::int64_t limit = std::min(kMaxRunLength, query_length - position);
    const std::int64_t begin = std::max<std::int64_t>(0, center - radius);
    const std::int64_t end = std::min(target_length - limit, center + radius) + 1;
    const std::int64_t run_length =
        limit < kMinRunLength || begin >= end
            ? 0
            : find_run_length(&query[position], &target[begin], &target[end - 1] + 1, limit);
    edit_count += run_length < kMaxRunLength ? 1 : 0;
    column_count += static_cast<double>(1 + (run_length > 0 ? run_length : kMeanMissedRunLength));
  }
  return edit_count / column_count;
}

}  // namespace wavetile::bounds
