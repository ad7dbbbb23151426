#include "cli/values.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <charconv>
#include <cmath>
#include <cstdlib>
#include <string>
#include <vector>

#include "io/file/text.hpp"
#include "wavetile/errors.hpp"

namespace wavetile::cli {
namespace {

constexpr std::int64_t kMaxInteger = std::numeric_limits<std::int64_t>::max();

[[noreturn]] void throw_unexpected_value(std::string_view text, std::string_view expected) {
  throw OptionError(fmt::format("expected {}, not '{}'", expected, text));
}

std::vector<std::string_view> split_at_commas(std::string_view text) {
  std::vector<std::string_view> fields;
  for (std::size_t begin = 0, end = 0; end < text.size(); begin = end + 1) {
    end = std::min(text.find(',', begin), text.size());
    fields.push_back(io::trim_start(io::trim_end(text.substr(begin, end - begin))));
  }
  return fields;
}

}  // namespace

std::int64_t parse_integer(std::string_view text, std::int64_t min, std::int64_t max) {
  std::string_view digits = io::trim_start(io::trim_end(text));
  if (digits.starts_with('+') && !digits.starts_with("+-")) {
    digits.remove_prefix(1);
  }
  std::int64_t value = 0;
  const auto [stop, error] = std::from_chars(digits.data(), digits.data() + digits.size(), value);
  if (error == std::errc::invalid_argument || stop != digits.data() + digits.size()) {
    throw_unexpected_value(text, "a whole number");
  }
  if (error != std::errc{} || value < min || value > max) {
    throw_unexpected_value(text, max == kMaxInteger && error == std::errc{}
                                     ? fmt::format("at least {}", min)
                                     : fmt::format("a number from {} to {}", min, max));
  }
  return value;
}

double parse_real(std::string_view text) {
  double value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc{} || end != text.data() + text.size() || !std::isfinite(value)) {
    throw_unexpected_value(text, "a number such as -0.25");
  }
  return value;
}

std::int64_t parse_size(std::string_view text) {
  double number = 0;
  const char* const stop = std::from_chars(text.data(), text.data() + text.size(), number).ptr;
  std::string unit(io::trim_start({stop, text.data() + text.size()}));
  std::ranges::transform(unit, unit.begin(), [](unsigned char c) { return std::toupper(c); });
  constexpr std::string_view kPrefixes = "KMGT";
  if (const std::size_t power = unit.empty() ? kPrefixes.size() : kPrefixes.find(unit.front());
      power < kPrefixes.size()) {
    number = std::ldexp(number, 10 * static_cast<int>(power + 1));
    unit.erase(0, unit.ends_with("IB") ? 2 : 1);
  }
  if ((!unit.empty() && unit != "B") || std::isnan(number) || number < 1 ||
      number >= static_cast<double>(kMaxInteger)) {
    throw_unexpected_value(text, "a size such as 512M or 4G");
  }
  return static_cast<std::int64_t>(number);
}

Scoring parse_penalties(std::string_view text) {
  const std::vector<std::string_view> fields = split_at_commas(text);
  if (fields.size() != 3 && fields.size() != 5) {
    throw_unexpected_value(text, "x,o,e or x,o,e,o2,e2");
  }
  const auto parse_field = [&](std::size_t i) {
    return i < fields.size()
               ? std::abs(static_cast<int>(parse_integer(fields[i], -kMaxPenalty, kMaxPenalty)))
               : 0;
  };
  if (parse_field(0) == 0 || parse_field(2) == 0 || parse_field(fields.size() - 1) == 0) {
    throw_unexpected_value(text, "mismatch and extension penalties other than 0");
  }
  return {.mismatch = parse_field(0),
          .gap_open = parse_field(1),
          .gap_extend = parse_field(2),
          .gap_open2 = parse_field(3),
          .gap_extend2 = parse_field(4)};
}

FreeEnds parse_free_ends(std::string_view text) {
  const std::vector<std::string_view> fields = split_at_commas(text);
  if (fields.size() != 4) {
    throw_unexpected_value(text, "QB,QE,TB,TE, each a count or 'all'");
  }
  const auto parse_field = [&](std::size_t i) {
    return fields[i] == "all" ? FreeEnds::kAll : parse_integer(fields[i], 0);
  };
  return {.query_begin = parse_field(0),
          .query_end = parse_field(1),
          .target_begin = parse_field(2),
          .target_end = parse_field(3)};
}

io::Shard parse_shard(std::string_view text) {
  const std::size_t slash = text.find('/');
  if (slash == std::string_view::npos) {
    throw OptionError("expected I/N, such as 2/8, not '" + std::string(text) + "'");
  }
  const std::int64_t count = parse_integer(text.substr(slash + 1), 1);
  return {.index = parse_integer(text.substr(0, slash), 1, count) - 1, .count = count};
}

io::CsForm parse_cs_form(std::string_view text) {
  if (!text.empty() && text != "short" && text != "long") {
    throw_unexpected_value(text, "short or long");
  }
  return text == "long" ? io::CsForm::long_form : io::CsForm::short_form;
}

void parse_device(std::string_view text, Options& options) {
  if (text == "auto" || text == "cpu") {
    options.device = text == "cpu" ? Device::cpu : Device::automatic;
    return;
  }
  options.device = Device::gpu;
  if (text == "gpu") {
    return;
  }
  options.gpus.clear();
  if (text == "all") {
    return;
  }
  if (text.empty() || text.find_first_not_of("0123456789, ") != std::string_view::npos) {
    throw_unexpected_value(text, "auto, cpu, gpu, all, or GPU numbers such as 0,1");
  }
  for (const std::string_view field : split_at_commas(text)) {
    options.gpus.push_back(
        static_cast<int>(parse_integer(field, 0, std::numeric_limits<int>::max())));
  }
}

}  // namespace wavetile::cli
