#pragma once

// An "owner" is an immutable Python object that holds a sequence: a str, a bytes object or an
// `ArrowColumn`. Everything here requires the GIL.

#include <nanobind/nanobind.h>

#include <cstdint>
#include <optional>
#include <string_view>

namespace wavetile::python {

inline bool is_str_or_bytes(nanobind::handle item) {
  // Under the stable ABI, only the first test needs no function call.
  return PyUnicode_CheckExact(item.ptr()) || PyBytes_Check(item.ptr()) ||
         PyUnicode_Check(item.ptr());
}

/// Returns a str or bytes object unchanged, and a one-dimensional byte buffer or an object with
/// `__bytes__` as bytes, as those may be mutable. Returns None for anything else.
nanobind::object convert_sequence(nanobind::handle item);

/// `index` selects the element of an `ArrowColumn`. An ASCII str is not copied.
std::string_view get_letters(nanobind::handle owner, std::int64_t index);

/// The queries or the targets of one call: a list, an `ArrowColumn`, or one str or bytes object
/// that every pair shares. It borrows that object.
class SequenceSource {
 public:
  SequenceSource(nanobind::handle sequences, const char* name);

  /// The size at construction. Unset for a shared sequence.
  [[nodiscard]] std::optional<std::int64_t> get_size() const { return size_; }
  /// Throws if Python code has resized the list since construction.
  void check_size() const;

  /// A borrowed reference, which is valid until Python code runs.
  [[nodiscard]] nanobind::handle prefetch_item(std::int64_t index) const {
    if (!is_list_) return sequences_;
    PyObject* item = PyList_GetItem(sequences_.ptr(), index);
    // The header and the first letters, which may lie on the next cache line.
    __builtin_prefetch(item, 1);
    __builtin_prefetch(reinterpret_cast<const char*>(item) + sizeof(PyVarObject) +
                       sizeof(Py_hash_t));
    return item;
  }

  [[nodiscard]] bool is_owner(nanobind::handle item) const {
    return !is_list_ || is_str_or_bytes(item);
  }
  /// Returns an owner of the item at `index`, or throws `TypeError`. It may run Python code.
  nanobind::object convert_item(const nanobind::object& item, std::int64_t index);

 private:
  nanobind::handle sequences_;
  const char* name_;
  bool is_list_;
  std::optional<std::int64_t> size_;
  // The last conversion, so that a list that repeats one buffer copies it once.
  nanobind::object last_item_;
  nanobind::object last_owner_;
};

}  // namespace wavetile::python
