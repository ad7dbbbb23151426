#include "io/sequence/dictionary.hpp"

#include <algorithm>
#include <atomic>
#include <bit>
#include <functional>

#include "support/parallel_for.hpp"

namespace wavetile::io {
namespace {

constexpr std::uint64_t kIdMask = (std::uint64_t{1} << 40) - 1;
constexpr std::size_t kNone = SIZE_MAX;

std::uint64_t hash_name(std::string_view key) { return std::hash<std::string_view>{}(key); }
std::size_t get_entry_id(std::uint64_t entry) { return (entry & kIdMask) - 1; }

}  // namespace

SequenceDictionary::SequenceDictionary(NameList names, int thread_count)
    : NameList(std::move(names)) {
  build_table(thread_count);
}

bool SequenceDictionary::entry_matches(std::uint64_t entry, std::uint64_t hash,
                                       std::string_view key) const {
  return (entry ^ hash) <= kIdMask && name(get_entry_id(entry)) == key;
}

// Thread-safe. Of two sequences of one name it keeps the earlier, and
// returns the later; otherwise it returns kNone.
std::size_t SequenceDictionary::insert_id(std::size_t id) {
  const std::uint64_t hash = hash_name(name(id));
  const std::uint64_t new_entry = (hash & ~kIdMask) | (id + 1);
  for (std::size_t slot = hash;; ++slot) {
    const std::atomic_ref entry(entries_[slot & (entries_.size() - 1)]);
    std::uint64_t other = 0;
    if (entry.compare_exchange_strong(other, new_entry)) {
      return kNone;
    }
    if (entry_matches(other, hash, name(id))) {
      while (new_entry < other && !entry.compare_exchange_weak(other, new_entry)) {
      }
      return get_entry_id(std::max(new_entry, other));
    }
  }
}

void SequenceDictionary::build_table(int thread_count) {
  constexpr std::size_t kIdsPerTask = 1 << 13;
  entries_.assign(std::bit_ceil(2 * size()), 0);
  std::vector<std::size_t> duplicates((size() / kIdsPerTask) + 1);
  parallel_for(duplicates.size(), thread_count, [&](std::size_t task) {
    std::size_t duplicate = kNone;
    for (std::size_t id = task * kIdsPerTask; id < std::min(size(), (task + 1) * kIdsPerTask);
         ++id) {
      duplicate = std::min(duplicate, insert_id(id));
    }
    duplicates[task] = duplicate;
  });
  if (const std::size_t first = std::ranges::min(duplicates); first != kNone) {
    first_duplicate_ = first;
  }
}

std::optional<std::size_t> SequenceDictionary::find(std::string_view key) const {
  const std::uint64_t hash = hash_name(key);
  for (std::size_t slot = hash;; ++slot) {
    const std::uint64_t entry = entries_[slot & (entries_.size() - 1)];
    if (entry == 0) {
      return std::nullopt;
    }
    if (entry_matches(entry, hash, key)) {
      return get_entry_id(entry);
    }
  }
}

std::optional<std::size_t> SequenceDictionary::find(std::string_view key,
                                                    std::size_t previous) const {
  for (const std::size_t id : {previous + 1, previous}) {
    if (id < size() && name(id) == key) {
      return id;
    }
  }
  return find(key);
}

std::pair<std::size_t, bool> SequenceDictionary::add(std::string_view key, std::int64_t bases) {
  if (const auto id = find(key)) {
    return {*id, false};
  }
  push_back(key, bases);
  if (2 * size() > entries_.size()) {
    build_table(1);
  } else {
    insert_id(size() - 1);
  }
  return {size() - 1, true};
}

}  // namespace wavetile::io
