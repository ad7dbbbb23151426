#include "cli/file_paths.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <filesystem>

#include "io/file/input_file.hpp"
#include "wavetile/errors.hpp"

namespace wavetile::cli {
namespace {

// The file that a path names, if it exists.
class FileStatus {
 public:
  // `-` stands for `standard_stream`.
  FileStatus(const std::string& path, int standard_stream)
      : exists_((path == "-" ? fstat(standard_stream, &status_) : stat(path.c_str(), &status_)) ==
                0) {}

  [[nodiscard]] bool is_same_file(const FileStatus& other) const {
    return exists_ && other.exists_ && status_.st_dev == other.status_.st_dev &&
           status_.st_ino == other.status_.st_ino;
  }
  [[nodiscard]] bool is_regular() const { return S_ISREG(status_.st_mode); }
  [[nodiscard]] bool is_pipe() const { return S_ISFIFO(status_.st_mode); }
  [[nodiscard]] std::int64_t get_size() const { return status_.st_size; }

 private:
  struct stat status_{};
  bool exists_;
};

std::filesystem::path resolve_path(const std::string& path) {
  std::error_code ignored;
  return std::filesystem::weakly_canonical(std::filesystem::absolute(path), ignored);
}

}  // namespace

std::vector<std::string> list_input_paths(const Settings& settings) {
  std::vector<std::string> paths = {settings.input_path, settings.paf_path, settings.realign_path,
                                    settings.query_path};
  if (!settings.has_paf() ||
      settings.target_path != settings.query_path) {  // --paf then reads it once.
    paths.push_back(settings.target_path);
  }
  std::erase(paths, "");
  return paths;
}

void validate_file_paths(const Settings& settings) {
  const std::vector<std::string> inputs = list_input_paths(settings);
  for (auto path = inputs.begin(); path != inputs.end(); ++path) {
    const FileStatus input(*path, STDIN_FILENO);
    for (const std::string& output :
         {settings.output_path, settings.stats_path, std::string("-")}) {
      if ((input.is_regular() || input.is_pipe()) &&
          input.is_same_file(FileStatus(output, STDOUT_FILENO))) {
        throw OptionError("the input '" + *path + "' is also named as an output");
      }
    }
    for (auto earlier = inputs.begin(); earlier != path; ++earlier) {
      if ((input.is_pipe() && input.is_same_file(FileStatus(*earlier, STDIN_FILENO))) ||
          (*path == "-" && *earlier == "-")) {
        throw OptionError("'" + *path + "' can be read only once, but is named as two inputs");
      }
    }
  }
  if (!settings.output_path.empty() && !settings.stats_path.empty() &&
      resolve_path(settings.output_path) == resolve_path(settings.stats_path) &&
      !std::filesystem::is_character_file(settings.output_path)) {
    throw OptionError("-o and --stats both name '" + settings.output_path + "'");
  }
}

bool is_large_input(const Settings& settings) {
  constexpr std::int64_t kLargeBytes = 32 << 20;
  // A large reference, or a few lines about many reads, may still be little work.
  constexpr std::int64_t kMinLargePafBytes = 16 << 10;
  const FileStatus sequences(settings.realigns()           ? settings.realign_path
                             : settings.input_path.empty() ? settings.query_path
                                                           : settings.input_path,
                             STDIN_FILENO);
  const FileStatus paf(settings.paf_path, STDIN_FILENO);
  return settings.max_pair_count == 0 && settings.source_max_pair_count == 0 &&
         sequences.get_size() / settings.shard.value_or(io::Shard{}).count >= kLargeBytes &&
         (!paf.is_regular() || paf.get_size() >= kMinLargePafBytes);
}

io::ReadError add_likely_cause(const Settings& settings, const io::ReadError& error) {
  const std::string message = error.what();
  for (const std::string& path : list_input_paths(settings)) {
    if (message.starts_with(path + ":") && !message.ends_with(io::kCorruptGzipSuffix) &&
        io::is_corrupt_gzip(path)) {
      return io::ReadError{message + "; the likely cause" + io::kCorruptGzipSuffix};
    }
  }
  return error;
}

}  // namespace wavetile::cli
