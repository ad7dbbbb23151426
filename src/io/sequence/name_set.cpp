#include "io/sequence/name_set.hpp"

#include <algorithm>
#include <functional>
#include <utility>

namespace wavetile::io {
namespace {

std::uint64_t compute_fingerprint(std::string_view name) {
  return std::max<std::uint64_t>(std::hash<std::string_view>{}(name), 1);
}

}  // namespace

std::size_t NameSet::Table::find_slot(std::uint64_t fingerprint) const {
  std::size_t slot = fingerprint % slots.size();
  while (slots[slot] != 0 && slots[slot] != fingerprint) {
    slot = slot + 1 == slots.size() ? 0 : slot + 1;
  }
  return slot;
}

std::size_t NameSet::select_table(std::string_view name) {
  constexpr std::uint64_t kGoldenRatio = 0x9e3779b97f4a7c15;
  std::uint64_t hash = 0;
  for (const char letter : name) {
    hash = (hash + static_cast<std::uint8_t>(letter)) * kGoldenRatio;
  }
  return hash >> (64 - kTableBits);
}

bool NameSet::contains(std::string_view name) const {
  const Table& table = tables_[select_table(name)];
  const std::scoped_lock lock(table.mutex);
  return table.slots[table.find_slot(compute_fingerprint(name))] != 0;
}

bool NameSet::insert(std::string_view name) {
  Table& table = tables_[select_table(name)];
  const std::scoped_lock lock(table.mutex);
  if (5 * (table.count + 1) > 4 * table.slots.size()) {
    std::vector<std::uint64_t> larger(table.slots.size() * 3 / 2);
    for (const std::uint64_t old : std::exchange(table.slots, std::move(larger))) {
      if (old != 0) {
        table.slots[table.find_slot(old)] = old;
      }
    }
  }
  const std::uint64_t fingerprint = compute_fingerprint(name);
  const bool is_new = std::exchange(table.slots[table.find_slot(fingerprint)], fingerprint) == 0;
  table.count += is_new ? 1 : 0;
  return is_new;
}

}  // namespace wavetile::io
