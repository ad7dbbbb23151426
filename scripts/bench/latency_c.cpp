// Times the C interface for latency.py. A call is what a C program must do for a batch: add the
// pairs and align them, which also makes every CIGAR string.

#include <wfa_gpu.h>

#include <algorithm>
#include <chrono>
#include <fstream>
#include <iostream>
#include <map>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

namespace {

void check_success(bool ok) {
  if (!ok) throw std::runtime_error(wfagpu_last_error());
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc != 5) throw std::runtime_error("usage: FILE.seq PAIRS REPEATS auto|cpu|gpu");
  const std::size_t count = std::stoull(argv[2]);
  std::vector<std::pair<std::string, std::string>> pairs;
  std::ifstream file(argv[1]);
  for (std::string query, target; pairs.size() < count && file >> query >> target;) {
    pairs.emplace_back(query.substr(1), target.substr(1));
  }

  const std::map<std::string, wfagpu_device_t> devices = {
      {"auto", WFAGPU_DEVICE_AUTO}, {"cpu", WFAGPU_DEVICE_CPU}, {"gpu", WFAGPU_DEVICE_GPU}};
  wfagpu_aligner_t aligner{};
  check_success(wfagpu_initialize_aligner(&aligner));
  aligner.alignment_options.compute_cigar = true;
  aligner.alignment_options.device = devices.at(argv[4]);

  std::vector<double> times(std::stoull(argv[3]));
  for (double& seconds : times) {
    const auto start = std::chrono::steady_clock::now();
    check_success(wfagpu_clear_sequences(&aligner));
    for (const auto& [query, target] : pairs) {
      check_success(wfagpu_add_sequences(&aligner, query.c_str(), target.c_str()));
    }
    check_success(wfagpu_align(&aligner));
    seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  }
  wfagpu_destroy_aligner(&aligner);
  std::ranges::sort(times);
  std::cout << R"({"median_seconds": )" << times.at(times.size() / 2) << "}\n";
  return 0;
} catch (const std::exception& error) {
  std::cerr << "wavetile-latency-c: " << error.what() << '\n';
  return 1;
}
