#include "wavetile/cigar.hpp"

#include <array>
#include <charconv>
#include <cstring>
#include <string_view>

namespace wavetile {
namespace {

// Indexed by BAM's operation code.
constexpr std::string_view kTextLetters = "?DI????MX???????";
constexpr std::string_view kSamLetters = "MIDNSHP=X???????";

// Up to three digits, then their count. Most run lengths are this short, and the table avoids an
// unpredictable branch on the digit count.
using ShortNumber = std::array<char, 4>;
constexpr auto kShortNumbers = [] {
  std::array<ShortNumber, 1000> table{};
  for (std::size_t number = 0; number < table.size(); ++number) {
    std::size_t digits = 0;
    for (std::size_t power = 100; power > 0; power /= 10) {
      if (number >= power || power == 1) {
        table[number][digits++] = static_cast<char>('0' + (number / power % 10));
      }
    }
    table[number].back() = static_cast<char>(digits);
  }
  return table;
}();

char* write_run(char* out, std::uint32_t length, char letter) {
  if (length < kShortNumbers.size()) {
    const ShortNumber& number = kShortNumbers[length];
    std::memcpy(out, number.data(), number.size());
    out += number.back();
  } else {
    out = std::to_chars(out, out + max_cigar_size(0), length).ptr;
  }
  *out = letter;
  return out + 1;
}

char* write_runs(char* out, std::span<const std::uint32_t> ops, std::string_view letters) {
  for (const std::uint32_t op : ops) {
    out = write_run(out, op_length(op), letters[static_cast<std::size_t>(op_kind(op))]);
  }
  return out;
}

// Merges adjacent runs of the same operation, by buffering the last.
class RunMerger {
 public:
  explicit RunMerger(char* out) : out_(out) {}

  void add(Op kind, std::int64_t length) {
    if (length == 0) {
      return;
    }
    if (kind != kind_) {
      finish();
      kind_ = kind;
    }
    length_ += static_cast<std::uint32_t>(length);
  }

  char* finish() {
    if (length_ != 0) {
      out_ = write_run(out_, length_, kTextLetters[static_cast<std::size_t>(kind_)]);
      length_ = 0;
    }
    return out_;
  }

 private:
  char* out_;
  Op kind_ = Op::match;
  std::uint32_t length_ = 0;
};

template <class Write>
std::string to_string(std::size_t op_count, Write write) {
  std::string text(max_cigar_size(op_count), '\0');
  text.resize(static_cast<std::size_t>(write(text.data()) - text.data()));
  text.shrink_to_fit();
  return text;
}

}  // namespace

char* write_text_cigar(char* out, const Alignment& alignment, std::span<const std::uint32_t> ops,
                       std::int64_t query_length, std::int64_t target_length) {
  if (alignment.status != Status::aligned || alignment.query_begin < 0) {
    return out;
  }
  if (alignment.query_end - alignment.query_begin == query_length &&
      alignment.target_end - alignment.target_begin == target_length) {
    return write_runs(out, ops, kTextLetters);
  }
  RunMerger merger(out);
  merger.add(Op::deletion, alignment.target_begin);
  merger.add(Op::insertion, alignment.query_begin);
  for (const std::uint32_t op : ops) {
    merger.add(op_kind(op), op_length(op));
  }
  merger.add(Op::deletion, target_length - alignment.target_end);
  merger.add(Op::insertion, query_length - alignment.query_end);
  return merger.finish();
}

std::string text_cigar(const Alignment& alignment, std::span<const std::uint32_t> ops,
                       std::int64_t query_length, std::int64_t target_length) {
  return to_string(ops.size(), [&](char* out) {
    return write_text_cigar(out, alignment, ops, query_length, target_length);
  });
}

char* write_sam_cigar(char* out, std::span<const std::uint32_t> ops) {
  return write_runs(out, ops, kSamLetters);
}

std::string sam_cigar(std::span<const std::uint32_t> ops) {
  return to_string(ops.size(), [&](char* out) { return write_sam_cigar(out, ops); });
}

}  // namespace wavetile
