#pragma once

#include <cstdint>

#include "support/portable.hpp"

namespace wavetile {

// BAM's operation codes. SAM's I and D are the reverse of the gap types kI and kD.
inline constexpr std::uint32_t kOpQueryOnly = 1;
inline constexpr std::uint32_t kOpTargetOnly = 2;
inline constexpr std::uint32_t kOpMatch = 7;
inline constexpr std::uint32_t kOpMismatch = 8;

/// Run-length encodes operations. `ops` has capacity for `get_max_op_count` of them.
template <class L>
class CigarWriter {
 public:
  explicit WT_INLINE CigarWriter(std::uint32_t* ops) : ops_(ops) {}

  [[nodiscard]] WT_INLINE int get_op_count() const { return L::make_uniform(count_); }

  WT_INLINE void add(std::uint32_t kind, int length) {
    if (length == 0) {
      return;
    }
    const bool joins = (last_ & 0xfU) == kind;
    last_ = (joins ? last_ : kind) + (static_cast<std::uint32_t>(length) << 4U);
    count_ += joins ? 0 : 1;
    L::write_once(ops_ + count_ - 1, last_);
  }

 private:
  std::uint32_t* ops_;
  std::uint32_t last_ = 0;
  int count_ = 0;
};

}  // namespace wavetile
