#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include "io/sequence/name_list.hpp"

namespace wavetile::io {

/// A `NameList` with a hash table for lookup by name.
class SequenceDictionary : private NameList {
 public:
  SequenceDictionary() = default;
  SequenceDictionary(NameList names, int thread_count);

  using NameList::length;
  using NameList::name;
  using NameList::size;

  /// Returns the name's id, and whether it is new. An existing name keeps its length.
  std::pair<std::size_t, bool> add(std::string_view key, std::int64_t bases);
  /// The first sequence of that name.
  [[nodiscard]] std::optional<std::size_t> find(std::string_view key) const;
  /// Any sequence of that name; far faster if its id is `previous` or `previous + 1`.
  [[nodiscard]] std::optional<std::size_t> find(std::string_view key, std::size_t previous) const;
  /// The first sequence of the constructor's list that has the name of an earlier one.
  [[nodiscard]] std::optional<std::size_t> get_first_duplicate() const { return first_duplicate_; }

 private:
  [[nodiscard]] bool entry_matches(std::uint64_t entry, std::uint64_t hash,
                                   std::string_view key) const;
  std::size_t insert_id(std::size_t id);
  void build_table(int thread_count);

  // An entry is 0, or the high bits of a name's hash over its id plus one.
  std::vector<std::uint64_t> entries_{0};
  std::optional<std::size_t> first_duplicate_;
};

}  // namespace wavetile::io
