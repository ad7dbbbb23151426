#include "io/file/output_file.hpp"

#include <gtest/gtest.h>
#include <sys/fsuid.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstdint>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <string>

#include "io/file/errors.hpp"

namespace wavetile::test {
namespace {

namespace fs = std::filesystem;

/// Of the one file in the directory.
std::int64_t get_allocated_bytes(const fs::path& directory) {
  struct stat status{};
  EXPECT_EQ(stat(fs::directory_iterator(directory)->path().c_str(), &status), 0);
  return status.st_blocks * S_BLKSIZE;
}

TEST(OutputFile, ReservedSpaceChangesNoByteAndIsReleased) {
  constexpr std::int64_t kReservedBytes = 4 << 20;
  const fs::path directory = "/dev/shm/wavetile-reserved-" + std::to_string(getpid());
  if (fs::space("/dev/shm").available < 12 * kReservedBytes) GTEST_SKIP() << "/dev/shm is too full";
  fs::create_directory(directory);
  io::OutputFile output(directory / "out");
  output.write("before\n");
  output.reserve(kReservedBytes);
  EXPECT_EQ(get_allocated_bytes(directory), kReservedBytes);
  output.write("after\n");
  output.commit();

  std::ifstream file(directory / "out");
  EXPECT_EQ(std::string(std::istreambuf_iterator(file), {}), "before\nafter\n");
  EXPECT_LT(get_allocated_bytes(directory), kReservedBytes);
  fs::remove_all(directory);
}

TEST(OutputFile, KeepsTheCompleteOutputIfItCanBeNeitherRenamedNorCopied) {
  const fs::path directory = testing::TempDir() + "wavetile-rename-" + std::to_string(getpid());
  fs::create_directory(directory);
  std::string message;
  try {
    io::OutputFile output(directory / "out");
    output.write("results\n");
    fs::create_directory(directory / "out");
    output.commit();
  } catch (const io::WriteError& error) {
    message = error.what();
  }
  io::OutputFile::discard_all();
  std::ifstream file(message.substr(message.rfind(' ') + 1));
  EXPECT_EQ(std::string(std::istreambuf_iterator(file), {}), "results\n") << message;
  fs::remove_all(directory);
}

// Runs `action` as a user who owns no file here.
template <class Action>
void run_unprivileged(const Action& action) {
  constexpr uid_t kNobody = 65534;
  setfsuid(kNobody);  // For this thread, and with it go root's capabilities over files.
  EXPECT_NO_THROW(action());
  setfsuid(0);
}

TEST(OutputFile, WritesIntoAnExistingFileThatCannotBeReplaced) {
  const fs::path directory = "/tmp/wavetile-replace-" + std::to_string(getpid());
  const auto read_output = [&] {
    std::ifstream file(directory / "out");
    return std::string(std::istreambuf_iterator(file), {});
  };
  fs::create_directory(directory);
  // Only a test run by root can reach the sticky case, which needs another user's file.
  for (const mode_t mode : {0555U, 01777U}) {
    std::ofstream(directory / "out") << "earlier and longer\n";
    chmod((directory / "out").c_str(), 0666);
    chmod(directory.c_str(), mode);
    run_unprivileged([&] {
      io::OutputFile output(directory / "out");
      EXPECT_EQ(read_output(), "earlier and longer\n");
      output.write("results\n");
      output.commit();
    });
    EXPECT_EQ(read_output(), "results\n");
    EXPECT_EQ(std::distance(fs::directory_iterator(directory), {}), 1);
  }
  fs::remove_all(directory);
}

}  // namespace
}  // namespace wavetile::test
