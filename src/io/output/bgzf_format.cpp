#include "io/output/bgzf_format.hpp"

#include <htslib/bgzf.h>
#include <htslib/hfile.h>

#include <cstddef>
#include <string>
#include <string_view>

#include "io/output/memory_file.hpp"

namespace wavetile::io {
namespace {

void append_block(ByteBuffer& out, std::string_view plain, int level) {
  std::size_t size = BGZF_MAX_BLOCK_SIZE;
  char* start = out.reserve_tail(size);
  require_written(bgzf_compress(start, &size, plain.data(), plain.size(), level));
  out.set_end(start + size);
}

}  // namespace

void append_bgzf(ByteBuffer& out, int level, const std::function<void(BGZF*)>& write) {
  // It is kept for each thread, as fresh pages cost more than the copies do.
  static thread_local const MemoryFile memory;
  const std::string mode{'w', static_cast<char>('0' + level)};
  std::unique_ptr<BGZF, decltype(&bgzf_close)> file(
      bgzf_dopen(memory.duplicate_descriptor(), mode.c_str()), bgzf_close);
  require_written(file ? 0 : -1);
  write(file.get());
  require_written(bgzf_flush(file.get()));
  require_written(hflush(file->fp));
  memory.move_content(out);
  file.reset();
  memory.rewind();  // Discards the end-of-file marker.
}

void append_bgzf_end(ByteBuffer& out) { append_block(out, "", -1); }

void BgzfFormat::append_compressed(const ByteBuffer& plain, ByteBuffer& out) const {
  for (std::size_t begin = 0; begin < plain.size(); begin += BGZF_BLOCK_SIZE) {
    append_block(out, plain.view().substr(begin, BGZF_BLOCK_SIZE), level_);
  }
}

void BgzfFormat::append_header(ByteBuffer& out) {
  ByteBuffer plain;
  plain_->append_header(plain);
  append_compressed(plain, out);
}

void BgzfFormat::append_records(const AlignedChunk& chunk, ByteBuffer& out) const {
  ByteBuffer plain;
  plain_->append_records(chunk, plain);
  append_compressed(plain, out);
}

void BgzfFormat::append_trailer(ByteBuffer& out) {
  ByteBuffer plain;
  plain_->append_trailer(plain);
  append_compressed(plain, out);
  append_bgzf_end(out);
}

}  // namespace wavetile::io
