#include "io/fastx/cram_reference.hpp"

#include <htslib/cram.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>

#include "io/file/alignment_reader.hpp"
#include "io/file/errors.hpp"
#include "io/file/temporary_file.hpp"

namespace wavetile::io {
namespace {

namespace fs = std::filesystem;

// Whether the five columns of a .fai line can describe every sequence.
bool has_uniform_lines(const SequenceIndex& reference) {
  constexpr std::int64_t kMaxLineEndBytes = 2;
  for (std::size_t id = 0; id < reference.dictionary().size(); ++id) {
    const std::span<const LineRun> runs = reference.get_base_runs(id);
    if (runs.size() > 1 || (!runs.empty() && runs[0].stride > runs[0].width + kMaxLineEndBytes)) {
      return false;
    }
  }
  return true;
}

// Appends a sequence's bases as one line, and returns its location.
LineRun copy_bases(const SequenceIndex& reference, std::size_t id, TemporaryFile& copy) {
  constexpr std::int64_t kStepBases = 1 << 20;
  const std::int64_t length = reference.dictionary().length(id);
  copy.append(">\n");
  const LineRun run{.first = 0, .offset = copy.size(), .width = length, .stride = length};
  ByteBuffer text;
  for (std::int64_t begin = 0; begin < length; begin += kStepBases, text.clear()) {
    std::array fetches{Fetch{id, Field::bases, {begin, std::min(length, begin + kStepBases)}}};
    reference.fetch(fetches, text);
    copy.append(fetches[0].get_view(text.view()));
  }
  copy.append("\n");
  return run;
}

// htslib opens the reference by name and requires NAME.fai. It then keeps the descriptor, so the
// names need to exist only during the call.
bool load_reference(htsFile& file, const std::string& bases_path, const TemporaryFile& index) {
  std::string directory = fs::absolute(get_temporary_directory()) / "wavetile-XXXXXX";
  if (mkdtemp(directory.data()) == nullptr) {
    throw WriteError(format_system_error(directory));
  }
  const std::string path = directory + "/reference.fa";
  const bool is_loaded = symlink(bases_path.c_str(), path.c_str()) == 0 &&
                         symlink(index.get_open_path().c_str(), (path + ".fai").c_str()) == 0 &&
                         hts_set_fai_filename(&file, path.c_str()) == 0;
  fs::remove_all(directory);
  return is_loaded;
}

}  // namespace

void set_cram_reference(htsFile& file, const SequenceIndex& reference) {
  if (file.format.format != cram) {
    return;
  }
  std::optional<TemporaryFile> copy;
  if (!has_uniform_lines(reference)) {
    copy.emplace(reference.name());
  }
  const SequenceDictionary& dictionary = reference.dictionary();
  std::string lines;
  for (std::size_t id = 0; id < dictionary.size(); ++id) {
    if (dictionary.length(id) > 0) {
      const LineRun run = copy ? copy_bases(reference, id, *copy) : reference.get_base_runs(id)[0];
      lines += dictionary.name(id);
      for (const std::int64_t column : {dictionary.length(id), run.offset, run.width, run.stride}) {
        lines.append("\t").append(std::to_string(column));
      }
      lines += "\n";
    }
  }
  TemporaryFile index(reference.name());
  index.append(lines);
  const std::string bases_path = copy ? copy->get_open_path() : reference.get_open_path();

  // A writer would record the temporary path in its header, so it shares another's reference.
  const std::unique_ptr<htsFile, HtsDeleter> owner(file.is_write ? hts_open("/dev/null", "wc")
                                                                 : nullptr);
  if (!load_reference(owner ? *owner : file, bases_path, index) ||
      (owner && hts_set_opt(&file, CRAM_OPT_SHARED_REF, cram_get_refs(owner.get())) != 0)) {
    throw ReadError(reference.name() + ": htslib cannot load it as the reference of a CRAM file");
  }
}

}  // namespace wavetile::io
