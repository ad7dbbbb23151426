#include "warm.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <chrono>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <ranges>
#include <system_error>
#include <utility>

#include "run_on_all_cpus.hpp"
#include "wavetile/aligner.hpp"

namespace wavetile::bench {
namespace {

// The mapping lasts as long as the process.
std::string_view map_file(const std::string& path) {
  const std::size_t size = std::filesystem::file_size(path);
  const int file = open(path.c_str(), O_RDONLY);
  const void* bytes = mmap(nullptr, size, PROT_READ, MAP_SHARED, file, 0);
  if (bytes == MAP_FAILED) {
    throw std::system_error(errno, std::generic_category(), "cannot map " + path);
  }
  close(file);
  return {static_cast<const char*>(bytes), size};
}

std::vector<Pair> split_pairs(std::string_view text) {
  const auto split_range = [&](int thread, int threads) {
    std::size_t offset = text.find('>', text.size() * thread / threads);
    const auto take_line = [&](char marker) {
      const std::size_t end = text.find('\n', offset);
      if (end == std::string_view::npos || text[offset] != marker) {
        throw std::runtime_error("the input is not a clean .seq file at byte " +
                                 std::to_string(offset));
      }
      const std::size_t begin = std::exchange(offset, end + 1) + 1;
      return text.substr(begin, end - begin);
    };
    std::vector<Pair> range;
    while (offset < text.size() * (thread + 1) / threads) {
      range.push_back({.query = take_line('>'), .target = take_line('<')});
    }
    return range;
  };
  std::vector<std::vector<Pair>> ranges;
  std::size_t count = 0;
  for (auto& range : run_on_all_cpus(split_range)) {
    count += ranges.emplace_back(range.get()).size();
  }
  std::vector<Pair> pairs;
  pairs.reserve(count);
  for (const std::vector<Pair>& range : ranges) {
    pairs.insert(pairs.end(), range.begin(), range.end());
  }
  return pairs;
}

// FNV-1a over the fields that a caller can see.
std::uint64_t compute_checksum(const Results& results) {
  std::uint64_t hash = 0xcbf29ce484222325;
  const auto mix = [&](std::uint64_t value) { hash = (hash ^ value) * 0x100000001b3; };
  for (std::size_t i = 0; i < results.size(); ++i) {
    mix(static_cast<std::uint64_t>(results[i].status));
    if (results[i].status == Status::aligned) {
      mix(results[i].score);
      mix(results[i].query_begin);
      mix(results[i].target_begin);
      std::ranges::for_each(results.ops(i), mix);
    }
  }
  return hash;
}

void write_scores(const WarmRun& run, const Results& results) {
  std::ofstream file(run.scores);
  for (const Alignment& alignment : results.alignments() | std::views::take(run.score_count)) {
    file << (alignment.status == Status::aligned ? std::to_string(alignment.score) : "*") << '\n';
  }
  if (!file.flush()) {
    throw std::runtime_error("cannot write " + run.scores);
  }
}

struct Call {
  double seconds;
  Statistics before;
  Statistics after;
};

}  // namespace

void time_warm_calls(const WarmRun& run) {
  Aligner aligner(run.options);
  std::vector<Pair> pairs = split_pairs(map_file(run.input));
  pairs.resize(std::min(pairs.size(), run.pairs));
  aligner.warm_up();

  Results results;
  std::vector<Call> calls(run.repeats);
  for (Call& call : calls) {
    call.before = aligner.statistics();
    const auto start = std::chrono::steady_clock::now();
    aligner.align(pairs, results);
    call.seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    call.after = aligner.statistics();
  }
  const double first_seconds = calls.front().seconds;
  std::ranges::sort(calls, {}, &Call::seconds);
  const auto& [seconds, before, after] = calls.front();

  if (!run.scores.empty()) {
    write_scores(run, results);
  }
  std::cout << R"({"checksum": ")" << std::hex << compute_checksum(results) << std::dec << '"';
  const auto print_field = [](const char* name, auto value) {
    std::cout << ", \"" << name << "\": " << value;
  };
  print_field("pairs", pairs.size());
  print_field("seconds", seconds);
  print_field("median_seconds", calls[calls.size() / 2].seconds);
  print_field("first_seconds", first_seconds);
  print_field("pairs_per_second", static_cast<double>(pairs.size()) / seconds);
  print_field("gpu_seconds", after.gpu_seconds - before.gpu_seconds);
  print_field("cpu_pairs", after.cpu_pairs - before.cpu_pairs);
  print_field("cells", after.cells - before.cells);
  print_field("ideal_cells", after.ideal_cells - before.ideal_cells);
  print_field("peak_workspace_bytes", after.peak_workspace_bytes);
  std::cout << "}\n";
}

}  // namespace wavetile::bench
