#pragma once

#include <future>
#include <type_traits>
#include <vector>

#include "wavetile/options.hpp"

namespace wavetile::bench {

/// Starts `work(thread, threads)` on as many threads as there are CPUs.
template <class Work>
auto run_on_all_cpus(const Work& work) {
  std::vector<std::future<std::invoke_result_t<Work, int, int>>> results;
  const int threads = allowed_cpus();
  results.reserve(threads);
  for (int thread = 0; thread < threads; ++thread) {
    results.push_back(std::async(std::launch::async, work, thread, threads));
  }
  return results;
}

}  // namespace wavetile::bench
