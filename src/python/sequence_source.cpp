#include "sequence_source.hpp"

#include <stdexcept>
#include <string>

#include "arrow_column.hpp"

namespace nb = nanobind;

namespace wavetile::python {
namespace {

bool is_byte_vector(nb::handle item) {
  if (PyObject_CheckBuffer(item.ptr()) == 0) return false;
  Py_buffer buffer;
  if (PyObject_GetBuffer(item.ptr(), &buffer, PyBUF_FULL_RO) != 0) throw nb::python_error();
  const bool has_byte_elements = buffer.ndim == 1 && buffer.itemsize == 1;
  PyBuffer_Release(&buffer);
  return has_byte_elements;
}

}  // namespace

nb::object convert_sequence(nb::handle item) {
  if (is_str_or_bytes(item)) return nb::borrow(item);
  const bool is_buffer = is_byte_vector(item);
  if (!is_buffer && !nb::hasattr(item.type(), "__bytes__")) return nb::none();
  // The buffer takes precedence: `__bytes__` of a pyarrow string scalar returns a str.
  PyObject* bytes = is_buffer ? PyBytes_FromObject(item.ptr()) : PyObject_Bytes(item.ptr());
  if (bytes == nullptr) throw nb::python_error();
  return nb::steal(bytes);
}

std::string_view get_letters(nb::handle owner, std::int64_t index) {
  if (!PyUnicode_CheckExact(owner.ptr())) {
    if (PyBytes_Check(owner.ptr())) {
      return {PyBytes_AsString(owner.ptr()), static_cast<std::size_t>(PyBytes_Size(owner.ptr()))};
    }
    if (!PyUnicode_Check(owner.ptr())) return nb::inst_ptr<ArrowColumn>(owner)->get_letters(index);
  }
  Py_ssize_t size = 0;
  const char* letters = PyUnicode_AsUTF8AndSize(owner.ptr(), &size);
  if (letters == nullptr) throw nb::python_error();
  return {letters, static_cast<std::size_t>(size)};
}

SequenceSource::SequenceSource(nb::handle sequences, const char* name)
    : sequences_(sequences), name_(name), is_list_(PyList_Check(sequences.ptr())) {
  if (is_list_) {
    size_ = PyList_Size(sequences.ptr());
  } else if (!is_str_or_bytes(sequences)) {
    size_ = nb::cast<const ArrowColumn&>(sequences).size();
  }
}

void SequenceSource::check_size() const {
  if (is_list_ && size_ != PyList_Size(sequences_.ptr())) {
    throw std::runtime_error(std::string(name_) + " changed size while it was being aligned");
  }
}

nb::object SequenceSource::convert_item(const nb::object& item, std::int64_t index) {
  if (is_owner(item)) return item;
  if (!item.is(last_item_)) {
    last_owner_ = convert_sequence(item);
    last_item_ = item;
  }
  if (last_owner_.is_none()) {
    throw nb::type_error((std::string(name_) + "[" + std::to_string(index) + "] is " +
                          nb::inst_name(item).c_str() +
                          ", not a str, a byte buffer or an object with __bytes__")
                             .c_str());
  }
  return last_owner_;
}

}  // namespace wavetile::python
