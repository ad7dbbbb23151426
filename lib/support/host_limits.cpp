#include "support/host_limits.hpp"

#include <sched.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <limits>
#include <optional>
#include <string>
#include <thread>
#include <vector>

#include "wavetile/options.hpp"

namespace wavetile {
namespace {

namespace fs = std::filesystem;

/// Whitespace-separated field `index` of a file. Empty if it is missing or not a number, like
/// "max".
std::optional<std::int64_t> read_number(const fs::path& path, int index = 0) {
  std::ifstream file(path);
  std::int64_t number = 0;
  for (int i = 0; i <= index; ++i) {
    file >> number;
  }
  return file && number >= 0 ? std::optional(number) : std::nullopt;
}

/// The number after `key`, in a file with one key per line.
std::optional<std::int64_t> read_field(const fs::path& path, std::string_view key) {
  std::ifstream file(path);
  std::int64_t number = 0;
  for (std::string name; file >> name >> number;) {
    if (name == key) {
      return number;
    }
    file.ignore(std::numeric_limits<std::streamsize>::max(), '\n');
  }
  return std::nullopt;
}

/// The directories of this process's cgroup and of its ancestors, whose limits all apply: those of
/// cgroup v2, and of v1's `controller`.
std::vector<fs::path> list_cgroup_directories(const fs::path& root, const std::string& controller) {
  std::vector<fs::path> directories;
  std::ifstream file(root / "proc/self/cgroup");
  for (std::string id, names, path;
       std::getline(file, id, ':') && std::getline(file, names, ':') && std::getline(file, path);) {
    if (!names.empty() && ("," + names + ",").find("," + controller + ",") == std::string::npos) {
      continue;
    }
    directories.push_back(root / "sys/fs/cgroup" / names);
    for (const fs::path& part : fs::path(path).relative_path()) {
      directories.push_back(directories.back() / part);
    }
  }
  return directories;
}

}  // namespace

int allowed_cpus() {
  cpu_set_t mask;
  std::int64_t cpus = sched_getaffinity(0, sizeof mask, &mask) == 0
                          ? CPU_COUNT(&mask)
                          : std::int64_t{std::thread::hardware_concurrency()};
  const auto limit = [&](std::optional<std::int64_t> quota, std::optional<std::int64_t> period) {
    if (quota && period && *period > 0) {
      cpus = std::min(cpus, (*quota + *period - 1) / *period);
    }
  };
  for (const fs::path& group : list_cgroup_directories("/", "cpu")) {
    limit(read_number(group / "cpu.max"), read_number(group / "cpu.max", 1));
    limit(read_number(group / "cpu.cfs_quota_us"), read_number(group / "cpu.cfs_period_us"));
  }
  return static_cast<int>(std::max<std::int64_t>(cpus, 1));
}

std::int64_t read_available_memory(const fs::path& root) {
  constexpr std::int64_t kKibibyte = 1024;
  std::int64_t bytes =
      read_field(root / "proc/meminfo", "MemAvailable:").value_or(INT32_MAX) * kKibibyte;
  for (const fs::path& group : list_cgroup_directories(root, "memory")) {
    // The page cache is reclaimed on demand, except for tmpfs pages, which count as shmem.
    const auto apply_limit = [&](const char* file, const char* anonymous, const char* shared) {
      if (const auto limit_bytes = read_number(group / file)) {
        const fs::path usage = group / "memory.stat";
        bytes = std::min(bytes, *limit_bytes - read_field(usage, anonymous).value_or(0) -
                                    read_field(usage, shared).value_or(0));
      }
    };
    apply_limit("memory.max", "anon", "shmem");
    apply_limit("memory.high", "anon", "shmem");  // Above it, the kernel throttles the process.
    apply_limit("memory.limit_in_bytes", "total_rss", "total_shmem");
  }
  return std::max<std::int64_t>(bytes, 0);
}

std::int64_t available_memory() { return read_available_memory("/"); }

}  // namespace wavetile
