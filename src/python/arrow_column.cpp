#include "arrow_column.hpp"

#include <algorithm>
#include <charconv>
#include <cstring>
#include <optional>
#include <stdexcept>
#include <string>
#include <utility>

namespace nb = nanobind;

namespace wavetile::python {
namespace {

// The ABI of Arrow's C data interface and C stream interface.
namespace arrow_abi {

struct Schema {
  const char* format;
  const char* name;
  const char* metadata;
  std::int64_t flags;
  std::int64_t n_children;
  Schema** children;
  Schema* dictionary;
  void (*release)(Schema*);
  void* private_data;
};

struct Array {
  std::int64_t length;
  std::int64_t null_count;  ///< -1 if the producer has not counted.
  std::int64_t offset;
  std::int64_t n_buffers;
  std::int64_t n_children;
  const void** buffers;  ///< The validity bitmap, which may be null, then the layout's buffers.
  Array** children;
  Array* dictionary;
  void (*release)(Array*);
  void* private_data;
};

struct Stream {
  int (*get_schema)(Stream*, Schema*);
  int (*get_next)(Stream*, Array*);
  const char* (*get_last_error)(Stream*);
  void (*release)(Stream*);
  void* private_data;
};

/// An element of a view array. Up to `kMaxInlineLength` bytes are stored in it, after `length`.
struct View {
  static constexpr std::int32_t kMaxInlineLength = 12;

  std::int32_t length;
  std::int32_t prefix;
  std::int32_t buffer_index;
  std::int32_t offset;
};

/// Releases a struct whose ownership the producer has transferred.
template <class Struct>
struct Owned {
  Owned() = default;
  Owned(const Owned&) = delete;
  Owned& operator=(const Owned&) = delete;
  ~Owned() {
    if (value.release != nullptr) value.release(&value);
  }

  Struct value{};
};

}  // namespace arrow_abi

using LayoutKind = ArrowColumn::Layout::Kind;

template <class Struct>
Struct& open_capsule(nb::handle capsule, const char* capsule_name) {
  auto* contents = static_cast<Struct*>(PyCapsule_GetPointer(capsule.ptr(), capsule_name));
  if (contents == nullptr) throw nb::python_error();
  if (contents->release == nullptr) {
    throw std::invalid_argument(std::string("the ") + capsule_name +
                                " capsule is already consumed");
  }
  return *contents;
}

std::optional<ArrowColumn::Layout> parse_layout(std::string_view format) {
  if (format == "u" || format == "z") return {{LayoutKind::offsets32}};
  if (format == "U" || format == "Z") return {{LayoutKind::offsets64}};
  if (format == "vu" || format == "vz") return {{LayoutKind::views}};
  if (!format.starts_with("w:")) return std::nullopt;
  ArrowColumn::Layout layout{LayoutKind::fixed_width};
  std::from_chars(format.data() + 2, format.data() + format.size(), layout.width);
  return layout;
}

void check_stream_status(arrow_abi::Stream& stream, std::string_view name, int status) {
  if (status == 0) return;
  const char* message = stream.get_last_error(&stream);
  throw std::runtime_error("cannot read the Arrow stream of " + std::string(name) + ": " +
                           (message != nullptr ? message : std::strerror(status)));
}

/// Arrow recommends aligned buffers, but does not require them.
template <class Element>
Element load_element(const void* buffer, std::int64_t index) {
  Element element;
  std::memcpy(&element, static_cast<const char*>(buffer) + (index * std::int64_t{sizeof(Element)}),
              sizeof(Element));
  return element;
}

std::string_view view_bytes(const void* buffer, std::int64_t offset, std::int64_t length) {
  return {static_cast<const char*>(buffer) + offset, static_cast<std::size_t>(length)};
}

template <class Offset>
std::string_view read_offset_element(const arrow_abi::Array& array, std::int64_t index) {
  const auto begin = load_element<Offset>(array.buffers[1], index);
  const auto end = load_element<Offset>(array.buffers[1], index + 1);
  return view_bytes(array.buffers[2], begin, end - begin);
}

std::string_view read_view_element(const arrow_abi::Array& array, std::int64_t index) {
  using arrow_abi::View;
  const auto view = load_element<View>(array.buffers[1], index);
  if (view.length > View::kMaxInlineLength) {
    return view_bytes(array.buffers[2 + view.buffer_index], view.offset, view.length);
  }
  return view_bytes(array.buffers[1],
                    (index * std::int64_t{sizeof(View)}) + std::int64_t{sizeof(view.length)},
                    view.length);
}

}  // namespace

struct ArrowColumn::Chunk : arrow_abi::Owned<arrow_abi::Array> {};

ArrowColumn::ArrowColumn(Layout layout) : layout_(layout) {}
ArrowColumn::~ArrowColumn() = default;

std::unique_ptr<ArrowColumn> ArrowColumn::import_array(std::string_view name, nb::handle schema,
                                                       nb::handle array) {
  const auto layout = parse_layout(open_capsule<arrow_abi::Schema>(schema, "arrow_schema").format);
  if (!layout) return nullptr;
  auto column = std::make_unique<ArrowColumn>(*layout);
  auto chunk = std::make_unique<Chunk>();
  chunk->value = std::exchange(open_capsule<arrow_abi::Array>(array, "arrow_array"), {});
  column->append_chunk(name, std::move(chunk));
  return column;
}

std::unique_ptr<ArrowColumn> ArrowColumn::import_stream(std::string_view name, nb::handle stream) {
  auto& source = open_capsule<arrow_abi::Stream>(stream, "arrow_array_stream");
  arrow_abi::Owned<arrow_abi::Schema> schema;
  check_stream_status(source, name, source.get_schema(&source, &schema.value));
  const auto layout = parse_layout(schema.value.format);
  if (!layout) return nullptr;
  auto column = std::make_unique<ArrowColumn>(*layout);
  while (true) {
    auto chunk = std::make_unique<Chunk>();
    check_stream_status(source, name, source.get_next(&source, &chunk->value));
    if (chunk->value.release == nullptr) return column;
    column->append_chunk(name, std::move(chunk));
  }
}

void ArrowColumn::append_chunk(std::string_view name, std::unique_ptr<Chunk> chunk) {
  const arrow_abi::Array& array = chunk->value;
  if (array.null_count != 0 && array.buffers[0] != nullptr) {
    for (std::int64_t i = 0; i < array.length; ++i) {
      const std::int64_t bit = array.offset + i;
      if (((load_element<std::uint8_t>(array.buffers[0], bit / 8) >> (bit % 8)) & 1) == 0) {
        throw nb::type_error(
            (std::string(name) + "[" + std::to_string(size() + i) + "] is null, not a sequence")
                .c_str());
      }
    }
  }
  chunk_ends_.push_back(size() + array.length);
  chunks_.push_back(std::move(chunk));
}

std::string_view ArrowColumn::get_letters(std::int64_t index) const {
  const auto chunk_end = std::ranges::upper_bound(chunk_ends_, index);
  const arrow_abi::Array& array =
      chunks_[static_cast<std::size_t>(chunk_end - chunk_ends_.begin())]->value;
  const std::int64_t element = array.offset + index - (*chunk_end - array.length);
  switch (layout_.kind) {
    case LayoutKind::offsets32:
      return read_offset_element<std::int32_t>(array, element);
    case LayoutKind::offsets64:
      return read_offset_element<std::int64_t>(array, element);
    case LayoutKind::views:
      return read_view_element(array, element);
    case LayoutKind::fixed_width:
      break;
  }
  return view_bytes(array.buffers[1], element * layout_.width, layout_.width);
}

}  // namespace wavetile::python
