#include "io/fastx/sequence_index.hpp"

#include <gtest/gtest.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <random>
#include <string>
#include <vector>

#include "io/file/errors.hpp"
#include "io/sequence/bases.hpp"
#include "io/sequence/name_set.hpp"

namespace wavetile::io {
namespace {

class SequenceIndexTest : public testing::Test {
 protected:
  struct Entry {
    std::string name;
    std::string bases;
    std::string qualities;
  };

  void TearDown() override { std::filesystem::remove(path); }

  std::size_t draw_below(std::size_t bound) { return random() % bound; }
  std::string generate_text(std::size_t length, std::string_view alphabet) {
    std::string text(length, ' ');
    for (char& letter : text) {
      letter = alphabet[draw_below(alphabet.size())];
    }
    return text;
  }

  // Qualities are all markers, so that many ranges start at a line that only looks like a header.
  std::vector<Entry> write_file(std::size_t max_length) {
    const bool fastq = draw_below(2) == 0;
    const bool is_irregular = draw_below(3) == 0;
    const std::size_t width = draw_below(3) == 0 ? max_length : 1 + draw_below(70);
    const std::string line_end = draw_below(2) == 0 ? "\n" : "\r\n";
    std::ofstream out(path, std::ios::binary);
    const auto write_lines = [&](std::string_view text) {
      while (!text.empty()) {
        const std::string_view line = text.substr(0, is_irregular ? 1 + draw_below(width) : width);
        out << generate_text(is_irregular ? draw_below(2) : 0, " \n") << line << line_end;
        text.remove_prefix(line.size());
      }
    };
    std::vector<Entry> entries;
    for (std::size_t count = 1 + draw_below(12); entries.size() < count;) {
      const std::size_t length = draw_below(5) == 0 ? 0 : draw_below(max_length);
      const Entry& entry =
          entries.emplace_back(Entry{std::to_string(entries.size()), generate_text(length, "ACGT"),
                                     generate_text(fastq ? length : 0, "@+>I")});
      out << (fastq ? '@' : '>') << entry.name << " a>b" << line_end;
      write_lines(entry.bases);
      out << (fastq ? "+" : "") << line_end;
      write_lines(entry.qualities);
    }
    return entries;
  }

  std::string path = testing::TempDir() + "sequence_index_" + std::to_string(getpid());
  std::mt19937 random{1};
};

TEST_F(SequenceIndexTest, RangesOfAnySizeFindEveryRecord) {
  for (int round = 0; round < 300; ++round) {
    const std::vector<Entry> entries = write_file(100);
    const SequenceIndex index(path, 2, DuplicateNames::reject, 1 + (round % 97));
    ASSERT_EQ(index.dictionary().size(), entries.size()) << "round " << round;
    for (std::size_t id = 0; id < entries.size(); ++id) {
      ASSERT_EQ(index.dictionary().name(id), entries[id].name) << "round " << round;
      ASSERT_EQ(index.dictionary().length(id), std::ssize(entries[id].bases)) << "round " << round;
    }
  }
}

TEST_F(SequenceIndexTest, FetchesCommentsAndLongNames) {
  const std::string name(70'000, 'n');
  std::ofstream(path) << ">" << name << " \tMM:Z:C+m;\tRG:Z:a \r\nAC\n>b\nGT";
  const SequenceIndex index(path, 1);
  EXPECT_EQ(index.dictionary().find(name), 0U);
  EXPECT_EQ(index.get_comment_length(1), 0);
  std::vector<Fetch> fetches{{0, Field::comment, {0, index.get_comment_length(0)}}};
  ByteBuffer text;
  index.fetch(fetches, text);
  EXPECT_EQ(fetches[0].get_view(text.view()), "MM:Z:C+m;\tRG:Z:a");
}

TEST_F(SequenceIndexTest, AcceptsADuplicateNameOnlyWithTheSameBases) {
  using enum DuplicateNames;
  std::ofstream(path) << ">a\nACGT\n>b\nA\n>a\nac\ngt\n";
  EXPECT_THROW(SequenceIndex(path, 1, reject), ReadError);
  EXPECT_EQ(SequenceIndex(path, 1, accept_if_same_bases).dictionary().find("a"), 0U);
  std::ofstream(path, std::ios::app) << ">b\nC\n";
  EXPECT_THROW(SequenceIndex(path, 1, accept_if_same_bases), ReadError);
  EXPECT_EQ(SequenceIndex(path, 1, accept).dictionary().size(), 4U);
}

TEST_F(SequenceIndexTest, AnErrorNamesItsLineForAnyRangeSize) {
  const std::string good = "@a\nAC\n+\n@@\n";
  std::ofstream(path) << good << good << good << "@b\nAC\n+\nIII\n" << good;
  for (int bytes = 1; bytes < 60; ++bytes) {
    try {
      const SequenceIndex index(path, 2, DuplicateNames::accept, bytes);
      FAIL() << bytes;
    } catch (const ReadError& error) {
      EXPECT_TRUE(std::string(error.what()).starts_with(path + ":13: ")) << error.what();
    }
  }
}

TEST_F(SequenceIndexTest, FetchesAnySpan) {
  for (int round = 0; round < 100; ++round) {
    const std::vector<Entry> entries = write_file(round < 6 ? 700'000 : 300);
    const SequenceIndex index(path, 2);
    std::vector<Fetch> fetches;
    std::vector<std::string> expected;
    for (std::size_t i = 0; i < 2 * entries.size(); ++i) {  // In the file's order, then in any.
      const Entry& entry = entries[i < entries.size() ? i : draw_below(entries.size())];
      const std::size_t id = index.dictionary().find(entry.name).value();
      ASSERT_EQ(index.has_qualities(id), !entry.qualities.empty());
      for (const Field field : {Field::bases, Field::qualities}) {
        const std::string& whole = field == Field::bases ? entry.bases : entry.qualities;
        const std::size_t begin = draw_below(2) == 0 ? 0 : draw_below(whole.size() + 1);
        expected.push_back(whole.substr(begin, draw_below(2 * whole.size() + 1)));
        const auto first = static_cast<std::int64_t>(begin);
        fetches.push_back({id, field, {first, first + std::ssize(expected.back())}});
      }
    }
    ByteBuffer text;
    text.append("kept");
    index.fetch(fetches, text);
    ASSERT_TRUE(text.view().starts_with("kept"));
    for (std::size_t i = 0; i < fetches.size(); ++i) {
      ASSERT_TRUE(fetches[i].get_view(text.view()) == expected[i])
          << "round " << round << ", " << i;
    }
  }
}

TEST_F(SequenceIndexTest, ReverseComplementAtEveryLength) {
  constexpr std::string_view kFrom = "ACGTNacgtnURYKMBVDHSWurykmbvdhsw-!";
  constexpr std::string_view kTo = "TGCANtgcanAYRMKVBHDSWayrmkvbhdsw-!";
  for (std::size_t length = 0; length < 5000; length += 1 + (length / 30)) {
    for (const std::string_view alphabet :
         {std::string_view("ACGTacgt"), kFrom.substr(0, 10), kFrom}) {
      const std::string bases = generate_text(length, alphabet);
      std::string expected(bases.rbegin(), bases.rend());
      for (char& base : expected) {
        base = kTo[kFrom.find(base)];
      }
      std::string actual(length, '?');
      reverse_complement(bases, actual.data());
      ASSERT_EQ(actual, expected);
    }
  }
}

TEST(SequenceDictionary, FindsTheFirstOfEachNameAndTheFirstDuplicateForAnyThreadCount) {
  constexpr std::size_t kDistinct = 30'000;
  NameList names;
  for (std::size_t i = 0; i < 3 * kDistinct; ++i) {
    names.push_back(std::to_string(i % kDistinct), 0);
  }
  for (const int threads : {1, 8}) {
    const SequenceDictionary dictionary(names, threads);
    EXPECT_EQ(dictionary.get_first_duplicate(), kDistinct);
    EXPECT_EQ(dictionary.find("none"), std::nullopt);
    for (std::size_t i = 0; i < kDistinct; ++i) {
      ASSERT_EQ(dictionary.find(std::to_string(i)), i);
    }
  }
}

TEST(NameSet, KeepsNamesAsItGrows) {
  NameSet names;
  for (int i = 0; i < 100'000; ++i) {
    ASSERT_FALSE(names.contains(std::to_string(i)));
    ASSERT_TRUE(names.insert(std::to_string(i)));
    ASSERT_TRUE(names.contains(std::to_string(i / 2)));
    ASSERT_FALSE(names.insert(std::to_string(i / 3)));
  }
}

}  // namespace
}  // namespace wavetile::io
