#include "io/fastx/record_layout.hpp"

#include <algorithm>
#include <cstring>

namespace wavetile::io {
namespace {

auto find_run(std::span<const LineRun> runs, std::int64_t position) {
  return std::ranges::upper_bound(runs, position, {}, &LineRun::first) - 1;
}

std::int64_t get_letter_offset(const LineRun& run, std::int64_t position) {
  const std::int64_t index = position - run.first;
  return run.offset + (index / run.width * run.stride) + (index % run.width);
}

}  // namespace

std::int64_t SequenceLines::get_offset(std::int64_t position) const {
  return get_letter_offset(*find_run(runs_, position), position);
}

void SequenceLines::copy_letters(Span span, const char* text, char* out) const {
  auto run = find_run(runs_, span.begin);
  const std::int64_t text_offset = get_letter_offset(*run, span.begin);
  for (std::int64_t position = span.begin; position < span.end; ++run) {
    const std::int64_t run_end =
        run + 1 == runs_.end() ? span.end : std::min(span.end, run[1].first);
    std::int64_t source = get_letter_offset(*run, position) - text_offset;
    for (std::int64_t line_rest = run->width - ((position - run->first) % run->width);
         position < run_end; line_rest = run->width) {
      const std::int64_t count = std::min(line_rest, run_end - position);
      std::memmove(out + (position - span.begin), text + source, static_cast<std::size_t>(count));
      source += count + run->stride - run->width;
      position += count;
    }
  }
}

}  // namespace wavetile::io
