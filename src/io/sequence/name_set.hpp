#pragma once

#include <cstddef>
#include <cstdint>
#include <mutex>
#include <string_view>
#include <vector>

namespace wavetile::io {

/// A set of name hashes, in 10 to 15 bytes each. Among a billion names, the chance that
/// any two collide is about 1 in 40,000. Thread-safe.
class NameSet {
 public:
  /// Returns false if the name was there already.
  bool insert(std::string_view name);
  [[nodiscard]] bool contains(std::string_view name) const;

 private:
  struct Table {
    /// The slot that holds the fingerprint, or else the free slot (0) for it.
    [[nodiscard]] std::size_t find_slot(std::uint64_t fingerprint) const;

    std::vector<std::uint64_t> slots = std::vector<std::uint64_t>(4);
    std::size_t count = 0;
    mutable std::mutex mutex;
  };

  // A second hash picks the table. That adds ten bits to the fingerprint, and the set grows a small
  // part at a time.
  static constexpr int kTableBits = 10;
  static std::size_t select_table(std::string_view name);

  std::vector<Table> tables_{std::size_t{1} << kTableBits};
};

}  // namespace wavetile::io
