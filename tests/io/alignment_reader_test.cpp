#include "io/file/alignment_reader.hpp"

#include <gtest/gtest.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <random>
#include <string>
#include <vector>

#include "io/fastx/cram_reference.hpp"
#include "io/file/errors.hpp"

namespace wavetile::io {
namespace {

namespace fs = std::filesystem;

class AlignmentReaderTest : public testing::Test {
 protected:
  void SetUp() override {
    fs::create_directory(directory);
    // Every location that htslib could try is local, even if a test fails.
    setenv("REF_PATH", (directory + "/%s").c_str(), 1);
    std::mt19937 random(1);
    for (char& base : bases) {
      base = "ACGT"[random() % 4];
    }
    for (const char* name : {"a", "b"}) {
      for (std::size_t start = 0; start < 200; start += 7) {
        lines.push_back("r" + std::to_string(start) + "\t0\t" + name + "\t" +
                        std::to_string(start + 1) + "\t60\t50M\t*\t0\t0\t" +
                        bases.substr(start, 50) + "\t" + std::string(50, '5') + "\tXY:i:7");
      }
    }
    std::ofstream sam_file(sam_path);
    sam_file << "@HD\tVN:1.6\n@SQ\tSN:a\tLN:300\tUR:" << reference_path
             << "\n@SQ\tSN:b\tLN:300\tUR:" << reference_path << "\n";
    for (const std::string& line : lines) {
      sam_file << line << '\n';
    }
    write_reference("\n", 60);
  }
  void TearDown() override { fs::remove_all(directory); }

  void write_reference(const std::string& line_end, std::size_t width) const {
    std::ofstream out(reference_path);
    out << ">empty\n";
    for (const char* name : {"b", "a"}) {
      out << '>' << name << '\n';
      for (std::size_t i = 0; i < bases.size(); i += width) {
        out << bases.substr(i, width) << line_end;
      }
    }
  }

  void convert(const char* mode) const {
    RawInput input(sam_path);
    AlignmentReader reader(input, 1);
    const std::unique_ptr<htsFile, HtsDeleter> out(hts_open(path.c_str(), mode));
    set_cram_reference(*out, SequenceIndex(reference_path, 1));
    ASSERT_EQ(sam_hdr_write(out.get(), &reader.get_header()), 0);
    for (const BamRecord record = make_bam_record(); reader.read(*record);) {
      ASSERT_GE(sam_write1(out.get(), &reader.get_header(), record.get()), 0);
    }
  }

  std::vector<std::string> read_lines(int thread_count, bool has_reference = true) const {
    RawInput input(path);
    AlignmentReader reader(input, thread_count);
    EXPECT_NE(reader.get_header_text().find("UR:" + reference_path), std::string::npos);
    if (has_reference) {
      set_cram_reference(reader.get_file(), SequenceIndex(reference_path, 1));
    }
    std::vector<std::string> actual;
    for (const BamRecord record = make_bam_record(); reader.read(*record);) {
      kstring_t text = KS_INITIALIZE;
      EXPECT_GT(sam_format1(&reader.get_header(), record.get(), &text), 0);
      const std::string line(text.s, text.l);
      ks_free(&text);
      actual.push_back(line.substr(0, line.find("\tMD:Z:")));  // The CRAM decoder adds MD and NM.
    }
    return actual;
  }

  std::string directory = testing::TempDir() + "alignment_reader_" + std::to_string(getpid());
  std::string reference_path = directory + "/reference.fa";
  std::string sam_path = directory + "/in.sam";
  std::string path = directory + "/converted";
  std::string bases = std::string(300, 'N');
  std::vector<std::string> lines;
};

TEST_F(AlignmentReaderTest, ReadsEachFormatOnAnyThreadCount) {
  for (const char* mode : {"w", "wz", "wb", "wc"}) {
    convert(mode);
    EXPECT_EQ(read_lines(1), lines) << mode;
    EXPECT_EQ(read_lines(3), lines) << mode;
  }
  EXPECT_FALSE(fs::exists(reference_path + ".fai"));
}

TEST_F(AlignmentReaderTest, CramTakesAReferenceWithAnyLineLayout) {
  convert("wc");
  for (const char* line_end : {"\n", "\r\n", "\n;comment\n"}) {
    for (const std::size_t width : {7U, 300U}) {
      write_reference(line_end, width);
      EXPECT_EQ(read_lines(2), lines) << width;
    }
  }
}

TEST_F(AlignmentReaderTest, CramRejectsADifferentReference) {
  convert("wc");
  bases[20] = bases[20] == 'A' ? 'C' : 'A';
  write_reference("\n", 60);
  EXPECT_THROW(read_lines(1), ReadError);
  EXPECT_THROW(read_lines(3), ReadError);
}

TEST_F(AlignmentReaderTest, CramDoesNotLookUpAReferenceByItsLocationOrChecksum) {
  convert("wc");
  RawInput input(path);
  const std::string header = AlignmentReader(input, 1).get_header_text();
  std::ofstream(directory + "/" + header.substr(header.find("M5:") + 3, 32)) << bases;
  EXPECT_THROW(read_lines(1, false), ReadError);
}

TEST_F(AlignmentReaderTest, RejectsOtherFormats) {
  RawInput input(reference_path);
  EXPECT_THROW(AlignmentReader(input, 1), ReadError);
}

}  // namespace
}  // namespace wavetile::io
