#include <gtest/gtest.h>

#include <string>
#include <vector>

#include "io/pairs/source.hpp"
#include "read_result.hpp"
#include "support/generator.hpp"

namespace wavetile::test {
namespace {

// Pairs in irregular but valid formatting, and the expected result.
struct IrregularInput {
  Layout layout;
  std::string files[2];
  ReadResult expected;
};

class IrregularWriter {
 public:
  explicit IrregularWriter(Generator& random)
      : random_(&random),
        line_end_(draw_one_in(3) ? "\r\n" : "\n"),
        fastq_(draw_one_in(2)),
        wrapped_(draw_one_in(2)),
        text_(draw_one_in(4) ? "\xef\xbb\xbf" : "") {}

  void write_line(const std::string& content) {
    text_ +=
        (draw_one_in(10) ? line_end_ : "") + content + (draw_one_in(10) ? " \t" : "") + line_end_;
  }

  // Returns its qualities.
  std::string write_record(const std::string& name, const std::string& bases) {
    write_comment();
    write_line((fastq_ ? "@" : ">") + name + (draw_one_in(2) ? " a >b @c" : ""));
    write_wrapped(bases);
    std::string qualities;
    if (fastq_) {
      write_line(draw_one_in(4) ? "+" + name : "+");
      while (qualities.size() < bases.size()) {
        qualities += "@>+<I"[random_->draw_integer(0, 4)];
      }
      write_wrapped(qualities);
    }
    return qualities;
  }

  std::string finish() {
    if (draw_one_in(3) && text_.ends_with(line_end_)) {
      text_.resize(text_.size() - line_end_.size());
    }
    return text_;
  }

 private:
  bool draw_one_in(int count) { return random_->draw_integer(1, count) == 1; }

  void write_comment() {
    if (!fastq_ && draw_one_in(8)) {
      write_line(draw_one_in(2) ? ";a >comment" : "#");
    }
  }

  void write_wrapped(const std::string& content) {
    for (std::size_t i = 0, width = 0; i < content.size(); i += width) {
      width = wrapped_ ? static_cast<std::size_t>(random_->draw_integer(1, 12)) : content.size();
      write_comment();
      write_line(content.substr(i, width));
    }
  }

  Generator* random_;
  std::string line_end_;
  bool fastq_;
  bool wrapped_;
  std::string text_;
};

IrregularInput generate_irregular_input(Generator& random, int max_pairs, int max_length) {
  IrregularInput input{
      .layout = static_cast<Layout>(random.draw_integer(0, 2)), .files = {}, .expected = {}};
  IrregularWriter first(random);
  IrregularWriter second(random);
  for (int i = random.draw_integer(0, max_pairs); i > 0; --i) {
    const std::string query = random.make_letters(random.draw_integer(0, max_length));
    const std::string target = random.make_letters(random.draw_integer(0, max_length));
    input.expected.sequences.insert(input.expected.sequences.end(), {query, target});
    if (input.layout == Layout::seq) {
      first.write_line(">" + query);
      first.write_line("<" + target);
      continue;
    }
    const std::string name = std::to_string(i);
    const std::string qualities = first.write_record("q" + name, query);
    (input.layout == Layout::paired ? second : first).write_record("t" + name, target);
    input.expected.labels.insert(input.expected.labels.end(), {"q" + name, "t" + name, qualities});
  }
  input.files[0] = first.finish();
  input.files[1] = second.finish();
  return input;
}

void expect_clean_result(const IrregularInput& input, std::int64_t chunk_bytes) {
  for (const bool is_streamed : {false, true}) {
    ASSERT_EQ(read_pairs(input.layout, input.files[0], input.files[1], chunk_bytes, is_streamed),
              input.expected)
        << "chunks of " << chunk_bytes << ", is_streamed: " << is_streamed << '\n'
        << input.files[0];
  }
}

TEST(Readers, IrregularFilesReadAsCleanOnesForAnyChunkSize) {
  Generator random(1, "ACGTacgtN");
  for (int round = 0; round < 300 && !HasFailure(); ++round) {
    expect_clean_result(generate_irregular_input(random, 5, 24), random.draw_integer(1, 80));
  }
}

TEST(Readers, RecordsLongerThanAChunkAndItsOverlap) {
  Generator random(2);
  for (int round = 0; round < 12 && !HasFailure(); ++round) {
    expect_clean_result(generate_irregular_input(random, 4, 100'000),
                        random.draw_integer(5'000, 50'000));
  }
}

TEST(Readers, CorruptFilesGiveOneResultForAnyChunkSize) {
  Generator random(3);
  const std::string noise("><@+\n\n\r A\0#;", 12);
  for (int round = 0; round < 500; ++round) {
    const IrregularInput input = generate_irregular_input(random, 4, 12);
    std::string text =
        input.files[0] + (input.layout == Layout::paired ? '\f' + input.files[1] : "");
    for (int edits = random.draw_integer(1, 3); edits > 0; --edits) {
      const auto at =
          static_cast<std::size_t>(random.draw_integer(0, static_cast<int>(text.size())));
      text.replace(at, static_cast<std::size_t>(random.draw_integer(0, 3)),
                   static_cast<std::size_t>(random.draw_integer(0, 1)),
                   noise[static_cast<std::size_t>(random.draw_integer(0, 11))]);
    }
    const std::string parameters{static_cast<char>(input.layout),
                                 static_cast<char>(random.draw_integer(0, 63))};
    ASSERT_EQ(check_chunk_independence(parameters + text).value_or(""), "") << text;
  }
}

TEST(Readers, ErrorsNameTheirLineAndCause) {
  struct Case {
    Layout layout;
    std::string first;
    std::string second;
    std::string start;
  };
  const std::vector<Case> cases = {
      {Layout::seq, ">A\n<A\n\n>C\n", "", "file:4: this '>' query line is not followed"},
      {Layout::seq, ">A\n>C\n<C\n", "", "file:1: this '>' query line is not followed"},
      {Layout::seq, ">A\n<A\n<C\n>C\n", "", "file:3: this '<' target line does not follow"},
      {Layout::seq, ">A\n<A\n>A\n<A C\n", "", "file:4: not a letter"},
      {Layout::seq, ">A\n<A\nACGT\n", "", "file:3: unknown format"},
      {Layout::seq, "@r\nA\n+\nI\n", "", "file:1: this is FASTQ"},
      {Layout::seq,
       std::string("\x7f"
                   "ELF\0\0",
                   6),
       "", "file:1: the file is binary"},
      {Layout::seq, "\xff\xfe>", "", "file:1: the file is UTF-16"},
      {Layout::interleaved, ">a\rAC\r>b\rAC\r", "", "file:1: the file is text with CR-only"},
      {Layout::interleaved, ">a\nA\n>b\nA\n>c\nA\n", "", "file:5: this query has no target"},
      {Layout::interleaved, ">a\nA\n>b\nAC\n\nGT\nA-\nA\n", "", "file:7: not a letter"},
      {Layout::interleaved, ">a\nA\n>b\nAC>c\nA\n", "", "file:4: not a letter"},
      {Layout::interleaved, "ACGT\n", "", "file:1: expected a FASTA"},
      {Layout::interleaved, "@a\nA\n+\nI\n@b\nAC\n+\nI", "", "file:5: the file ends inside"},
      {Layout::interleaved, "@a\nA\n+\nI\n@b\nAC\n", "", "file:5: the file ends before"},
      {Layout::interleaved, "@a\nAC\n+\nI\n@b\nA\n+\nI\n", "",
       "file:1: this FASTQ record does not"},
      {Layout::interleaved, "@a\nA\n@b\nA\n+\nI\n", "", "file:1: this FASTQ record has no '+'"},
      {Layout::interleaved, "@a\nA\n+\nI\n#\n", "", "file:5: expected a FASTA"},
      {Layout::interleaved, ">a\nA\n;c\r>b\rA\n", "", "file:3: this comment has a CR-only"},
      {Layout::paired, ">a\nA\n>b\nA\n", ">a\nA\n", "file:3: unequal record counts: record 2"},
      {Layout::paired, "", "\n>a\nA\n", "file:2: unequal record counts: record 1"},
  };
  for (const Case& test : cases) {
    for (const std::int64_t chunk_bytes : {std::int64_t{3}, io::kChunkBytes}) {
      for (const bool is_streamed : {false, true}) {
        const std::string error =
            read_pairs(test.layout, test.first, test.second, chunk_bytes, is_streamed).error;
        EXPECT_EQ(error.substr(0, test.start.size()), test.start) << test.first;
      }
    }
  }
}

}  // namespace
}  // namespace wavetile::test
