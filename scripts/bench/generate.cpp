#include "generate.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <cmath>
#include <cstring>
#include <fstream>
#include <sstream>
#include <stdexcept>
#include <string_view>
#include <vector>

#include "run_on_all_cpus.hpp"

namespace wavetile::bench {
namespace {

constexpr std::string_view kBases = "ACGT";

// The four bases that each random byte stands for.
constexpr auto kQuads = [] {
  std::array<std::array<char, 4>, 256> quads{};
  for (std::size_t byte = 0; byte < quads.size(); ++byte) {
    for (std::size_t i = 0; i < 4; ++i) {
      quads[byte][i] = kBases[(byte >> (2 * i)) % 4];
    }
  }
  return quads;
}();

// SplitMix64. Unlike the standard engines, it costs nothing to seed for each pair.
class Random {
 public:
  explicit Random(std::uint64_t seed) : state_(seed) { state_ = next(); }

  std::uint64_t next() {
    std::uint64_t z = state_ += 0x9e3779b97f4a7c15;
    z = (z ^ (z >> 30U)) * 0xbf58476d1ce4e5b9;
    z = (z ^ (z >> 27U)) * 0x94d049bb133111eb;
    return z ^ (z >> 31U);
  }
  double draw_fraction() { return static_cast<double>(next() >> 11U) * 0x1p-53; }

  void fill(std::string& letters, std::size_t length) {
    constexpr std::size_t kPerWord = 32;
    letters.resize(length + kPerWord);
    char* out = letters.data();
    for (std::size_t offset = 0; offset < length; offset += kPerWord) {
      std::uint64_t word = next();
      for (std::size_t i = 0; i < kPerWord; i += 4, word >>= 8U) {
        std::memcpy(out + offset + i, kQuads[word % 256].data(), 4);
      }
    }
    letters.resize(length);
  }

 private:
  std::uint64_t state_;
};

void mutate(Random& random, std::string_view source, double error_rate, std::string& copy) {
  const double scale = 1 / std::log1p(-error_rate);
  copy.clear();
  while (error_rate > 0) {
    const double error_free = std::log(1 - random.draw_fraction()) * scale;
    if (error_free >= static_cast<double>(source.size())) {
      break;
    }
    const auto offset = static_cast<std::size_t>(error_free);
    copy.append(source, 0, offset);
    const std::uint64_t choice = random.next();
    if (choice % 3 == 0) {
      copy += kBases[(kBases.find(source[offset]) + 1 + ((choice / 3) % 3)) % 4];
    } else if (choice % 3 == 1) {
      copy += kBases[(choice / 3) % 4];
      copy += source[offset];
    }
    source.remove_prefix(offset + 1);
  }
  copy += source;
}

void simulate_pair(const GeneratorOptions& options, std::int64_t index, std::string& query,
                   std::string& target) {
  Random random(index);
  const auto [shortest, longest] = options.length;
  const std::size_t length = shortest + (random.next() % (longest - shortest + 1));
  random.fill(target, length);
  for (std::size_t i = options.unit; options.unit > 0 && i < length; ++i) {
    target[i] = target[i - options.unit];
  }
  constexpr std::size_t kIupacSpacing = 100;
  for (std::size_t i = 0; options.iupac && i < length; i += kIupacSpacing) {
    constexpr std::string_view kCodes = "NNNNNNRYSWKMBDHV";
    target[i + (random.next() % std::min(kIupacSpacing, length - i))] =
        kCodes[random.next() % kCodes.size()];
  }
  if (options.unrelated) {
    random.fill(query, *options.unrelated);
  } else {
    const auto [lowest, highest] = options.error_rate;
    mutate(random, target, std::lerp(lowest, highest, random.draw_fraction()), query);
  }
  if (options.indel > 0) {
    std::string extra;
    random.fill(extra, options.indel);
    target.insert(static_cast<std::size_t>(options.indel_position * static_cast<double>(length)),
                  extra);
  }
}

void format_seq(const std::string& query, const std::string& target, std::string& text) {
  text.append(">").append(query).append("\n<").append(target).append("\n");
}

// `texts` is the PAF, the query FASTA and the target FASTA.
void format_paf(std::int64_t index, const std::string& query, const std::string& target,
                std::vector<std::string>& texts) {
  const auto add = [&](char side, const std::string& letters, std::string& fasta) {
    const std::string name = side + std::to_string(index);
    const std::string length = std::to_string(letters.size());
    texts[0].append(name).append("\t").append(length).append("\t0\t").append(length);
    fasta.append(">").append(name).append("\n").append(letters).append("\n");
  };
  add('q', query, texts[1]);
  texts[0] += "\t+\t";
  add('t', target, texts[2]);
  texts[0] += "\t0\t" + std::to_string(target.size()) + "\t60\n";
}

struct Reference {
  std::string name;
  std::string bases;
};

Reference read_reference(const std::string& path, std::int64_t min_length) {
  Reference reference;
  std::ifstream file(path);
  std::string line;
  std::getline(file.ignore() >> reference.name, line);
  while (file >> line && !line.starts_with('>')) {
    reference.bases += line;
  }
  if (std::ssize(reference.bases) < min_length) {
    throw std::invalid_argument(path + " has fewer than " + std::to_string(min_length) + " bases");
  }
  return reference;
}

// `texts` is the PAF and the FASTQ. Like a mapper's, the span stops short of the read's ends.
void simulate_mapped_read(const GeneratorOptions& options, const Reference& reference,
                          std::int64_t index, std::vector<std::string>& texts) {
  Random random(index);
  const auto [min_length, max_length] = options.length;
  const std::size_t length = min_length + (random.next() % (max_length - min_length + 1));
  const std::size_t start = random.next() % (reference.bases.size() - length + 1);
  const std::size_t margin = std::min<std::size_t>(1 + (random.next() % 40), length / 4);
  const double error_rate =
      std::lerp(options.error_rate.first, options.error_rate.second, random.draw_fraction());
  const std::string_view source = std::string_view(reference.bases).substr(start, length);
  std::array<std::string, 3> parts;
  mutate(random, source.substr(0, margin), error_rate, parts[0]);
  mutate(random, source.substr(margin, length - (2 * margin)), error_rate, parts[1]);
  mutate(random, source.substr(length - margin), error_rate, parts[2]);
  std::string read = parts[0] + parts[1] + parts[2];
  const bool is_reverse = random.next() % 2 == 0;
  if (is_reverse) {
    std::ranges::reverse(read);
    for (char& base : read) {
      base = base == 'A' ? 'T' : base == 'C' ? 'G' : base == 'G' ? 'C' : base == 'T' ? 'A' : base;
    }
  }
  const std::size_t begin = parts[is_reverse ? 2 : 0].size();
  std::ostringstream line;
  line << 'r' << index << '\t' << read.size() << '\t' << begin << '\t' << begin + parts[1].size()
       << (is_reverse ? "\t-\t" : "\t+\t") << reference.name << '\t' << reference.bases.size()
       << '\t' << start + margin << '\t' << start + length - margin << "\t0\t" << length
       << "\t60\ttp:A:P\n";
  texts[0] += line.view();
  texts[1].append("@r").append(std::to_string(index)).append("\n").append(read).append("\n+\n");
  texts[1].append(read.size(), '5').append("\n");
}

}  // namespace

void generate_pairs(const GeneratorOptions& options, const std::string& path, bool paf) {
  if (options.length.first > options.length.second) {
    throw std::invalid_argument("the shortest length is above the longest");
  }
  std::vector<std::ofstream> files;
  using Suffixes = std::vector<const char*>;
  const bool is_mapped = !options.reference.empty();
  const Reference reference =
      is_mapped ? read_reference(options.reference, options.length.second) : Reference{};
  for (const char* suffix : is_mapped ? Suffixes{".paf", ".query.fq"}
                            : paf     ? Suffixes{".paf", ".query.fa", ".target.fa"}
                                      : Suffixes{""}) {
    files.emplace_back(path + suffix, std::ios::binary | std::ios::app);
  }
  // A chunk stays in its core's cache until it is written.
  const std::int64_t chunk_pairs = 1 + ((1 << 19) / (1 + options.length.second + options.indel));
  std::atomic<std::int64_t> written = 0;
  const auto work = [&](int thread, int threads) noexcept {
    std::string query;
    std::string target;
    std::vector<std::string> texts(files.size());
    for (std::int64_t first = thread * chunk_pairs; first < options.pairs;
         first += threads * chunk_pairs) {
      for (std::int64_t i = first; i < std::min(options.pairs, first + chunk_pairs); ++i) {
        if (is_mapped) {
          simulate_mapped_read(options, reference, i, texts);
          continue;
        }
        simulate_pair(options, i, query, target);
        paf ? format_paf(i, query, target, texts) : format_seq(query, target, texts[0]);
      }
      for (std::int64_t seen = written; seen != first; seen = written) {
        written.wait(seen);
      }
      for (std::size_t file = 0; file < files.size(); ++file) {
        files[file] << texts[file];
        texts[file].clear();
      }
      written += chunk_pairs;
      written.notify_all();
    }
  };
  for (std::future<void>& done : run_on_all_cpus(work)) {
    done.get();
  }
  for (std::ofstream& file : files) {
    if (!file.flush()) {
      throw std::runtime_error("cannot write " + path);
    }
  }
}

}  // namespace wavetile::bench
