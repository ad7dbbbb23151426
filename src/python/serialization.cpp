#include "serialization.hpp"

#include <algorithm>
#include <bit>
#include <cstring>
#include <stdexcept>
#include <type_traits>
#include <utility>

namespace nb = nanobind;

namespace wavetile::python {
namespace {

/// One pair in a pickle. Users store pickles, so this layout must not change with `Alignment`.
struct SerializedAlignment {
  std::int64_t score;
  std::int32_t is_aligned;  ///< If 0, so is every other field.
  std::int32_t op_count;
  std::int32_t query_begin;
  std::int32_t query_end;
  std::int32_t target_begin;
  std::int32_t target_end;
};
static_assert(std::has_unique_object_representations_v<SerializedAlignment>);
static_assert(std::endian::native == std::endian::little);

template <class Element>
nb::bytes copy_to_bytes(const std::vector<Element>& elements) {
  return nb::bytes(elements.data(), elements.size() * sizeof(Element));
}

/// An owner is passed on where possible, so that pickle stores a shared target once.
nb::object serialize_sequence(nb::handle owner, std::int64_t index) {
  if (is_str_or_bytes(owner)) return nb::borrow(owner);
  const std::string_view letters = get_letters(owner, index);
  return nb::bytes(letters.data(), letters.size());
}

void check_pickle(bool is_consistent) {
  if (!is_consistent) {
    throw std::invalid_argument("the pickled records, operations and sequences are inconsistent");
  }
}

}  // namespace

nb::tuple serialize_call(const AlignCall& call, std::int64_t first, std::int64_t count) {
  std::vector<SerializedAlignment> records;
  std::vector<std::uint32_t> all_ops;
  nb::list sequences;
  for (std::int64_t index = first; index < first + count; ++index) {
    const auto [owners, alignment, ops] = call.at(index);
    records.push_back(alignment.status == Status::aligned
                          ? SerializedAlignment{alignment.score, 1,
                                                static_cast<std::int32_t>(ops.size()),
                                                alignment.query_begin, alignment.query_end,
                                                alignment.target_begin, alignment.target_end}
                          : SerializedAlignment{});
    all_ops.insert(all_ops.end(), ops.begin(), ops.end());
    // Only the views that are made from a CIGAR read the sequences.
    if (call.has_cigars()) {
      for (const nb::object& owner : owners) sequences.append(serialize_sequence(owner, index));
    }
  }
  return nb::make_tuple(call.has_cigars(), copy_to_bytes(records), copy_to_bytes(all_ops),
                        sequences);
}

std::unique_ptr<AlignCall> deserialize_call(bool has_cigars, const nb::bytes& records,
                                            const nb::bytes& ops, const nb::list& sequences) {
  const std::size_t pair_count = records.size() / sizeof(SerializedAlignment);
  check_pickle(records.size() % sizeof(SerializedAlignment) == 0 &&
               sequences.size() == (has_cigars ? 2 * pair_count : 0));
  StoragePool::Storage storage;
  for (const nb::handle sequence : sequences) {
    check_pickle(is_str_or_bytes(sequence));
    storage.owners.push_back(nb::borrow(sequence));
  }
  storage.owners.resize(2 * pair_count, nb::bytes(""));

  const char* next_record = records.c_str();
  std::int64_t op_count = 0;
  for (Alignment& alignment : storage.results.reset_alignments(pair_count)) {
    SerializedAlignment record{};
    std::memcpy(&record, next_record, sizeof(record));
    next_record += sizeof(record);
    check_pickle(record.op_count >= 0);
    alignment = {.score = record.score,
                 .first_op = std::exchange(op_count, op_count + record.op_count),
                 .op_count = record.op_count,
                 .query_begin = record.query_begin,
                 .query_end = record.query_end,
                 .target_begin = record.target_begin,
                 .target_end = record.target_end,
                 .status = record.is_aligned != 0 ? Status::aligned : Status::filtered};
  }
  check_pickle(ops.size() == static_cast<std::size_t>(op_count) * sizeof(std::uint32_t));
  std::copy_n(ops.c_str(), ops.size(),
              reinterpret_cast<char*>(
                  storage.results.reset_ops(static_cast<std::size_t>(op_count)).data()));
  return std::make_unique<AlignCall>(has_cigars, std::move(storage));
}

}  // namespace wavetile::python
