#include "read_result.hpp"

#include <htslib/bgzf.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cctype>
#include <fstream>
#include <memory>
#include <sstream>

#include "io/pairs/record_source.hpp"
#include "io/pairs/seq_source.hpp"

namespace wavetile::test {
namespace {

class MemoryFile {
 public:
  MemoryFile(std::string_view text, std::size_t bgzf_block) {
    if (bgzf_block == 0) {
      std::ofstream(path()) << text;
      return;
    }
    BGZF* file = bgzf_dopen(dup(descriptor_), "w0");
    for (std::size_t i = 0; i < text.size(); i += bgzf_block) {
      const std::string_view block = text.substr(i, bgzf_block);
      if (bgzf_write(file, block.data(), block.size()) < 0 || bgzf_flush(file) < 0) {
        throw std::runtime_error("cannot write BGZF");
      }
    }
    bgzf_close(file);
  }
  ~MemoryFile() { close(descriptor_); }
  MemoryFile(const MemoryFile&) = delete;
  MemoryFile& operator=(const MemoryFile&) = delete;

  [[nodiscard]] std::string path() const { return "/dev/fd/" + std::to_string(descriptor_); }

  void replace_path_in(std::string& message) const {
    if (const std::size_t at = message.find(path()); at != std::string::npos) {
      message.replace(at, path().size(), "file");
    }
  }

 private:
  int descriptor_ = memfd_create("input", 0);
};

void collect_pairs(const io::Source& source, const io::InputChunk& chunk, ReadResult& result) {
  for (std::size_t i = 0; i < chunk.pairs.size(); ++i) {
    for (const Side side : {Side::query, Side::target}) {
      const std::string_view bases =
          side == Side::query ? chunk.pairs[i].query : chunk.pairs[i].target;
      const auto* bad =
          std::ranges::find_if(bases, [](unsigned char c) { return std::isalpha(c) == 0; });
      if (bad != bases.end()) {
        throw source.make_read_error(
            chunk, {static_cast<std::int64_t>(i), side, bad - bases.begin(), "not a letter"});
      }
      result.sequences.emplace_back(bases);
    }
    if (!chunk.labels.empty()) {
      const auto& [query_name, target_name, qualities, comment] = chunk.labels[i];
      for (const std::string_view label : {query_name, target_name, qualities}) {
        result.labels.emplace_back(label);
      }
    }
  }
}

void read_all_chunks(io::Source& source, std::int64_t chunk_bytes, ReadResult& result) {
  const std::unique_ptr<io::InputChunk> chunk = source.create_chunk();
  while (source.read_next_chunk(*chunk, chunk_bytes)) {
    try {
      source.parse_chunk(*chunk);
    } catch (const io::ReadError&) {
      collect_pairs(source, *chunk, result);
      throw;
    }
    collect_pairs(source, *chunk, result);
    chunk->pairs.clear();
    chunk->labels.clear();
  }
}

}  // namespace

std::ostream& operator<<(std::ostream& out, const ReadResult& result) {
  for (const auto* texts : {&result.sequences, &result.labels}) {
    for (const std::string& text : *texts) {
      out << '[' << text << ']';
    }
    out << '\n';
  }
  return out << result.error;
}

ReadResult read_pairs(Layout layout, std::string_view first, std::string_view second,
                      std::int64_t chunk_bytes, bool is_streamed) {
  const std::size_t block = is_streamed ? static_cast<std::size_t>(chunk_bytes) : 0;
  const MemoryFile one(first, block);
  const MemoryFile two(second, block);
  const int threads = is_streamed ? 1 : 3;
  ReadResult result;
  try {
    read_all_chunks(*(layout == Layout::seq ? io::open_seq(one.path(), threads)
                      : layout == Layout::interleaved
                          ? io::open_interleaved(one.path(), threads, chunk_bytes)
                          : io::open_record_pairs(one.path(), two.path(), threads, chunk_bytes)),
                    chunk_bytes, result);
  } catch (const io::ReadError& error) {
    result.error = error.what();
    two.replace_path_in(result.error);
    one.replace_path_in(result.error);
  }
  return result;
}

std::optional<std::string> check_chunk_independence(std::string_view data) {
  if (data.size() < 2) {
    return std::nullopt;
  }
  const auto layout = static_cast<Layout>(static_cast<unsigned char>(data[0]) % 3);
  const std::int64_t chunk_bytes = 1 + (static_cast<unsigned char>(data[1]) % 64);
  data.remove_prefix(2);
  // A form feed separates the two files.
  const std::string_view first = layout == Layout::paired ? data.substr(0, data.find('\f')) : data;
  const std::string_view second = data.substr(std::min(first.size() + 1, data.size()));
  const ReadResult whole = read_pairs(layout, first, second, io::kChunkBytes, false);
  for (const bool is_streamed : {false, true}) {
    if (is_streamed && (first.starts_with("\x1f\x8b") || second.starts_with("\x1f\x8b"))) {
      break;  // It would be compressed twice.
    }
    if (const ReadResult chunked = read_pairs(layout, first, second, chunk_bytes, is_streamed);
        chunked != whole) {
      std::ostringstream report;
      report << "whole:\n"
             << whole << "\nin chunks of " << chunk_bytes << (is_streamed ? ", is_streamed" : "")
             << ":\n"
             << chunked;
      return report.str();
    }
  }
  return std::nullopt;
}

}  // namespace wavetile::test
