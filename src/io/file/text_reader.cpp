#include "io/file/text_reader.hpp"

#include <algorithm>
#include <cstring>
#include <tuple>
#include <utility>

#include "io/file/errors.hpp"
#include "io/file/text.hpp"

namespace wavetile::io {
namespace {

// How much of a first line identifies the format.
constexpr std::size_t kSampleBytes = 4096;

}  // namespace

TextReader::TextReader(const TextReader& other, std::int64_t offset, ByteBuffer buffer)
    : file_(other.file_),
      is_positioned_(true),
      pending_{.text = std::move(buffer), .offset = offset},
      has_validated_format_(offset > 0) {
  pending_.text.clear();
}

void TextReader::fill(std::size_t count) {
  if (error_) {
    std::rethrow_exception(error_);
  }
  try {
    if (pending().size() - complete_line_bytes_ > kMaxLineBytes) {
      throw_error(complete_line_bytes_, format_length_error("line"));
    }
    read(count);
    if (!has_validated_format_ &&
        (is_at_end_ || complete_line_bytes_ > 0 || pending().size() >= kSampleBytes)) {
      validate_text_format(pending().substr(0, kSampleBytes), file_->name());
      discard(get_bom_size(pending()));
      has_validated_format_ = true;
    }
  } catch (const ReadError&) {
    error_ = std::current_exception();
    throw;
  }
}

void TextReader::read(std::size_t count) {
  const std::size_t old_size = pending().size();
  if (is_positioned_) {
    file_->read_at(pending_.text, offset() + static_cast<std::int64_t>(old_size),
                   static_cast<std::int64_t>(count));
  } else {
    try {
      file_->read(pending_.text, count);
    } catch (const ReadError& error) {
      const std::string_view cause = std::string_view(error.what()).substr(file_->name().size());
      throw ReadError(format_location(pending_, pending().substr(old_size)).append(cause));
    }
  }
  const std::string_view added = pending().substr(old_size);
  if (added.empty()) {
    is_at_end_ = true;
    complete_line_bytes_ = old_size;
  } else if (const void* last = memrchr(added.data(), '\n', added.size())) {
    complete_line_bytes_ =
        static_cast<std::size_t>(static_cast<const char*>(last) + 1 - pending().data());
  }
}

void TextReader::reserve(std::size_t count) {
  count += kDefaultFillBytes;
  std::ignore = pending_.text.reserve_tail(count - std::min(count, pending().size()));
}

void TextReader::advance(std::string_view consumed) {
  pending_.offset += std::ssize(consumed);
  pending_.first_line += file_->is_seekable() ? 0 : count_newlines(consumed);
  complete_line_bytes_ -= std::min(consumed.size(), complete_line_bytes_);
}

void TextReader::take(std::size_t count, TextChunk& chunk) {
  chunk.text.clear();
  chunk.text.append(pending().substr(count));
  std::swap(chunk.text, pending_.text);
  chunk.text.set_end(chunk.text.data() + count);
  chunk.offset = pending_.offset;
  chunk.first_line = pending_.first_line;
  advance(chunk.text.view());
}

void TextReader::discard(std::size_t count) {
  advance(pending().substr(0, count));
  pending_.text.erase_front(count);
}

void TextReader::take_last(std::size_t count, TextChunk& chunk) && {
  pending_.text.set_end(pending().data() + count);
  chunk = std::move(pending_);
}

std::string TextReader::format_location(const TextChunk& chunk, std::string_view part) const {
  const std::string_view before(chunk.text.view().begin(), part.begin());
  const std::int64_t first =
      file_->is_seekable() ? file_->get_line_number(chunk.offset) : chunk.first_line;
  return file_->name() + ":" + std::to_string(first + count_newlines(before));
}

void TextReader::throw_error(std::size_t position, const std::string& cause) const {
  throw ReadError(format_location(pending_, pending().substr(position)) + ": " + cause);
}

Deadline get_chunk_deadline() { return Deadline::clock::now() + std::chrono::milliseconds(50); }

}  // namespace wavetile::io
