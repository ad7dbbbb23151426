#include "io/sequence/name_list.hpp"

namespace wavetile::io {

NameList::NameList(std::span<const NameList> lists) {
  std::size_t count = 0;
  std::size_t bytes = 0;
  for (const NameList& list : lists) {
    count += list.size();
    bytes += list.names_.size();
  }
  names_.reserve(bytes);
  starts_.reserve(count + 1);
  lengths_.reserve(count);
  for (const NameList& list : lists) {
    for (const std::size_t end : std::span(list.starts_).subspan(1)) {
      starts_.push_back(names_.size() + end);
    }
    names_ += list.names_;
    lengths_.insert(lengths_.end(), list.lengths_.begin(), list.lengths_.end());
  }
}

void NameList::push_back(std::string_view key, std::int64_t length) {
  names_.append(key).push_back('\0');
  starts_.push_back(names_.size());
  lengths_.push_back(length);
}

}  // namespace wavetile::io
