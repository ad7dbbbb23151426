#include "io/output/difference_tags.hpp"

#include <algorithm>
#include <array>
#include <cstddef>
#include <utility>

#include "io/output/fields.hpp"
#include "io/sequence/bases.hpp"
#include "wavetile/results.hpp"

namespace wavetile::io {
namespace {

char to_upper_cs_base(char base) {
  const char normal = normalize_base(base);
  return normal == 'A' || normal == 'C' || normal == 'G' || normal == 'T' ? normal : 'N';
}

char to_lower_cs_base(char base) { return static_cast<char>(to_upper_cs_base(base) | 0x20); }

void append_converted(char marker, std::string_view bases, char (*convert)(char), ByteBuffer& out) {
  char* const start = out.reserve_tail(bases.size() + 1);
  *start = marker;
  out.set_end(std::ranges::transform(bases, start + 1, convert).out);
}

}  // namespace

std::int64_t compute_md_and_nm(std::span<const std::uint32_t> ops, std::string_view target,
                               ByteBuffer& md) {
  const bool is_target_unambiguous = is_unambiguous(target);
  std::int64_t difference_count = 0;
  std::int64_t match_count = 0;
  const auto append_base = [&](char base) {
    const char normal = normalize_base(base);
    md.append({&normal, 1});
    ++difference_count;
  };
  for (const std::uint32_t op : ops) {
    if (op_kind(op) == Op::insertion) {
      difference_count += op_length(op);
      continue;
    }
    const std::string_view bases = target.substr(0, op_length(op));
    target.remove_prefix(bases.size());
    const bool is_match = op_kind(op) == Op::match;
    if (is_match && (is_target_unambiguous || is_unambiguous(bases))) {
      match_count += op_length(op);
    } else if (op_kind(op) == Op::deletion) {
      append_fields(md, std::exchange(match_count, 0), "^");
      for (const char base : bases) {
        append_base(base);
      }
    } else {
      for (const char base : bases) {
        if (is_match && is_unambiguous({&base, 1})) {
          ++match_count;
        } else {
          append_fields(md, std::exchange(match_count, 0));
          append_base(base);
        }
      }
    }
  }
  append_fields(md, match_count);
  return difference_count;
}

void append_cs(std::span<const std::uint32_t> ops, const Pair& bases, CsForm form,
               ByteBuffer& out) {
  std::size_t query_index = 0;
  std::size_t target_index = 0;
  std::size_t identical_count = 0;  // Ends at `query_index`.
  const auto flush_identical_run = [&] {
    if (identical_count > 0 && form == CsForm::long_form) {
      append_converted('=', bases.query.substr(query_index - identical_count, identical_count),
                       to_upper_cs_base, out);
    } else if (identical_count > 0) {
      append_fields(out, ":", static_cast<std::int64_t>(identical_count));
    }
    identical_count = 0;
  };
  for (const std::uint32_t op : ops) {
    const std::size_t length = op_length(op);
    switch (op_kind(op)) {
      case Op::match:
        identical_count += length;
        query_index += length;
        target_index += length;
        break;
      case Op::mismatch:
        for (std::size_t i = 0; i < length; ++i, ++query_index, ++target_index) {
          const std::array text{'*', to_lower_cs_base(bases.target[target_index]),
                                to_lower_cs_base(bases.query[query_index])};
          if (text[1] == text[2]) {
            ++identical_count;
          } else {
            flush_identical_run();
            out.append({text.data(), text.size()});
          }
        }
        break;
      case Op::insertion:
        flush_identical_run();
        append_converted('+', bases.query.substr(query_index, length), to_lower_cs_base, out);
        query_index += length;
        break;
      case Op::deletion:
        flush_identical_run();
        append_converted('-', bases.target.substr(target_index, length), to_lower_cs_base, out);
        target_index += length;
        break;
    }
  }
  flush_identical_run();
}

bool has_any_prefix(std::string_view tag, std::span<const std::string_view> prefixes) {
  return std::ranges::any_of(prefixes,
                             [&](std::string_view prefix) { return tag.starts_with(prefix); });
}

}  // namespace wavetile::io
