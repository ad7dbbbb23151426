#pragma once

#include <nanobind/nanobind.h>

#include <cstdint>
#include <memory>
#include <string_view>
#include <vector>

namespace wavetile::python {

/// An Arrow string or binary array, imported through the Arrow PyCapsule interface and read in
/// place. It owns its chunks.
class ArrowColumn {
 public:
  /// Both take ownership of the capsule's arrays, and return null for any other Arrow type. A null
  /// element raises `TypeError`, whose message calls the column `name`.
  static std::unique_ptr<ArrowColumn> import_array(std::string_view name, nanobind::handle schema,
                                                   nanobind::handle array);
  static std::unique_ptr<ArrowColumn> import_stream(std::string_view name, nanobind::handle stream);

  struct Layout {
    enum class Kind : std::uint8_t { offsets32, offsets64, views, fixed_width };
    Kind kind;
    std::int64_t width = 0;  ///< Bytes per element, for `fixed_width`.
  };

  explicit ArrowColumn(Layout layout);
  ArrowColumn(const ArrowColumn&) = delete;
  ArrowColumn& operator=(const ArrowColumn&) = delete;
  ~ArrowColumn();

  [[nodiscard]] std::int64_t size() const { return chunk_ends_.empty() ? 0 : chunk_ends_.back(); }
  /// Requires 0 <= `index` < `size()`.
  [[nodiscard]] std::string_view get_letters(std::int64_t index) const;

 private:
  struct Chunk;

  void append_chunk(std::string_view name, std::unique_ptr<Chunk> chunk);

  Layout layout_;
  std::vector<std::unique_ptr<Chunk>> chunks_;
  std::vector<std::int64_t> chunk_ends_;  ///< The column index after each chunk's last element.
};

}  // namespace wavetile::python
