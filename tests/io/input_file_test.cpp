#include "io/file/input_file.hpp"

#include <gtest/gtest.h>
#include <htslib/bgzf.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <random>
#include <string>

#include "io/fastx/record_stream.hpp"

namespace wavetile::io {
namespace {

class InputFileTest : public testing::Test {
 protected:
  void TearDown() override { std::filesystem::remove(path); }

  // `mode` is that of bgzf_open: "wu" for plain text, "wg" for gzip and "w" for BGZF.
  void write_records(const char* mode) const {
    std::mt19937 random(1);
    std::string text;
    while (text.size() < 4 << 20) {
      text += ">" + std::to_string(random()) + "\nACGT\n";
    }
    BGZF* file = bgzf_open(path.c_str(), mode);
    ASSERT_EQ(bgzf_write(file, text.data(), text.size()), std::ssize(text));
    ASSERT_EQ(bgzf_close(file), 0);
  }

  void halve_file() const {
    std::filesystem::resize_file(path, std::filesystem::file_size(path) / 2);
  }

  template <class Action>
  static void expect_shrink_error(const Action& action) {
    try {
      action();
      ADD_FAILURE() << "no error";
    } catch (const ReadError& error) {
      EXPECT_TRUE(std::string(error.what()).ends_with("shrank while it was being read"))
          << error.what();
    }
  }

  std::string path = testing::TempDir() + "input_file_" + std::to_string(getpid());
};

TEST_F(InputFileTest, AFileThatShrinksAfterItIsOpenedIsAnError) {
  for (const char* mode : {"wu", "wg1", "w1"}) {
    SCOPED_TRACE(mode);
    write_records(mode);
    InputFile file(path, 2);
    RecordStream stream(path, 2, 1 << 20);
    halve_file();
    expect_shrink_error([&] {
      for (ByteBuffer text; file.read(text, 1 << 20); text.clear()) {
      }
    });
    expect_shrink_error([&] {
      while (stream.next()) {
      }
    });
  }
}

TEST_F(InputFileTest, AFileThatShrinksBetweenTwoPassesIsAnError) {
  write_records("wu");
  const InputPath input(path);
  EXPECT_TRUE(InputFile(input, 1).is_seekable());
  std::filesystem::resize_file(path, 0);
  expect_shrink_error([&] { const InputFile file(input, 1); });
}

}  // namespace
}  // namespace wavetile::io
