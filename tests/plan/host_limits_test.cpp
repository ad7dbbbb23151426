#include "support/host_limits.hpp"

#include <gtest/gtest.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <string>

namespace wavetile {
namespace {

class HostLimits : public testing::Test {
 protected:
  void SetUp() override { write_file("proc/meminfo", "MemTotal: 99 kB\nMemAvailable: 10 kB\n"); }
  void TearDown() override { std::filesystem::remove_all(root); }

  void write_file(const std::string& path, const std::string& text) const {
    std::filesystem::create_directories((root / path).parent_path());
    std::ofstream(root / path) << text;
  }

  std::filesystem::path root = testing::TempDir() + "host_limits_" + std::to_string(getpid());
};

TEST_F(HostLimits, Version2CountsTmpfsAndTakesTheLowestLimitOfAnyAncestor) {
  write_file("proc/self/cgroup", "0::/job/step\n");
  write_file("sys/fs/cgroup/job/step/memory.max", "max\n");
  EXPECT_EQ(read_available_memory(root), 10240);
  write_file("sys/fs/cgroup/job/memory.max", "9000\n");
  write_file("sys/fs/cgroup/job/memory.stat", "anon 1000\nfile 7000\nshmem 2000\n");
  EXPECT_EQ(read_available_memory(root), 6000);
  write_file("sys/fs/cgroup/job/memory.high", "5000\n");
  EXPECT_EQ(read_available_memory(root), 2000);
  write_file("sys/fs/cgroup/job/memory.high", "2500\n");
  EXPECT_EQ(read_available_memory(root), 0);
}

TEST_F(HostLimits, Version1CountsTmpfs) {
  write_file("proc/self/cgroup", "5:cpu,cpuacct:/other\n4:memory:/job\n");
  write_file("sys/fs/cgroup/memory/job/memory.limit_in_bytes", "9000\n");
  write_file("sys/fs/cgroup/memory/job/memory.stat",
             "rss 1\nshmem 1\ntotal_cache 7000\ntotal_rss 1000\ntotal_shmem 2000\n");
  EXPECT_EQ(read_available_memory(root), 6000);
}

}  // namespace
}  // namespace wavetile
