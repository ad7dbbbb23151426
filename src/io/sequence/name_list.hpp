#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace wavetile::io {

/// The names and lengths of sequences, numbered from 0 in the order added.
class NameList {
 public:
  NameList() = default;
  /// Joins the lists.
  explicit NameList(std::span<const NameList> lists);

  void push_back(std::string_view key, std::int64_t length);

  [[nodiscard]] std::size_t size() const { return lengths_.size(); }
  /// A null character follows the view.
  [[nodiscard]] std::string_view name(std::size_t id) const {
    return std::string_view(names_).substr(starts_[id], starts_[id + 1] - starts_[id] - 1);
  }
  [[nodiscard]] std::int64_t length(std::size_t id) const { return lengths_[id]; }

 private:
  // Flat arrays: strings take three times the memory, and there may be a name per read.
  std::string names_;
  std::vector<std::size_t> starts_{0};
  std::vector<std::int64_t> lengths_;
};

}  // namespace wavetile::io
