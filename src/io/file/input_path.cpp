#include "io/file/input_path.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <optional>
#include <string_view>
#include <vector>

#include "io/file/input_file.hpp"
#include "io/file/text.hpp"
#include "support/byte_buffer.hpp"
#include "support/parallel_for.hpp"

namespace wavetile::io {
namespace {

std::optional<struct stat> get_status(const InputPath& path) {
  struct stat status{};
  const std::string name = path.get_open_path();
  const int code = name == "-" ? fstat(STDIN_FILENO, &status) : stat(name.c_str(), &status);
  return code == 0 ? std::optional(status) : std::nullopt;
}

InputPath make_copy_path(const InputPath& original, std::shared_ptr<const TemporaryFile> copy) {
  InputPath path(original.get_display_name());
  path.copy = std::move(copy);
  path.history->piped_sam_header = original.history->piped_sam_header;
  return path;
}

InputPath spool(const InputPath& path, InputFile& file) {
  constexpr std::size_t kStepBytes = 1 << 20;
  auto copy = std::make_shared<TemporaryFile>(file.name());
  for (ByteBuffer bytes; file.read(bytes, kStepBytes); bytes.clear()) {
    if (copy->size() == 0) {
      validate_text_format(bytes.view(), file.name());
    }
    copy->append(bytes.view());
  }
  return make_copy_path(path, std::move(copy));
}

}  // namespace

bool InputPath::is_rereadable() const {
  const auto status = get_status(*this);
  return get_open_path() != "-" && (!status || S_ISREG(status->st_mode));
}

bool is_same_input(const InputPath& first, const InputPath& second) {
  const auto one = get_status(first);
  const auto other = get_status(second);
  return one && other && one->st_dev == other->st_dev && one->st_ino == other->st_ino;
}

InputPath spool_to_temporary_file(const InputPath& path, int thread_count) {
  InputFile file(path, thread_count, BamInput::convert_to_fastq);
  return spool(path, file);
}

void make_rereadable(InputPath& first, InputPath& second, int thread_count) {
  const bool is_same = is_same_input(first, second);
  const std::array paths{&first, &second};
  std::array<std::optional<InputFile>, 2> files;
  for (std::size_t i = 0; i < (is_same ? 1U : 2U); ++i) {
    if (!paths.at(i)->is_rereadable()) {
      files.at(i).emplace(*paths.at(i), thread_count, BamInput::convert_to_fastq);
    }
  }
  // One failure cancels the other read, whose writer may be blocked on the failed pipe.
  std::atomic<bool> has_failed = false;
  parallel_for(files.size(), files[0] && files[1] ? 2 : 1, [&](std::size_t i) {
    try {
      if (std::optional<InputFile>& file = files.at(i)) {
        *paths.at(i) = spool(*paths.at(i), *file);
      }
    } catch (...) {
      if (!has_failed.exchange(true)) {
        if (std::optional<InputFile>& other = files.at(1 - i)) {
          other->cancel();
        }
        throw;
      }
    }
  });
  if (is_same) {
    second = first;
  }
}

void make_prefix_rereadable(InputPath& first, InputPath& second,
                            const std::function<void()>& read) {
  std::vector<std::pair<InputPath*, std::shared_ptr<TemporaryFile>>> copies;
  for (InputPath* path : {&first, &second}) {
    if (!path->is_rereadable()) {
      const auto copy = std::make_shared<TemporaryFile>(path->get_display_name());
      path->on_read = [copy](std::string_view bytes) { copy->append(bytes); };
      copies.emplace_back(path, copy);
    }
  }
  if (!copies.empty()) {
    read();
  }
  for (const auto& [path, copy] : copies) {
    *path = make_copy_path(*path, copy);
  }
}

}  // namespace wavetile::io
