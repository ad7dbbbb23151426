#pragma once

#include <algorithm>
#include <cstdlib>
#include <functional>
#include <future>
#include <mutex>
#include <string>
#include <vector>

#include "support/cigar_check.hpp"
#include "support/generator.hpp"
#include "wavetile/aligner.hpp"

namespace wavetile::test {

using Lines = std::vector<std::string>;

inline Lines format_results(const Results& results) {
  Lines text;
  for (std::size_t i = 0; i < results.size(); ++i) {
    text.push_back(std::to_string(results[i].score) + ' ' + std::to_string(results[i].query_begin) +
                   ' ' + std::to_string(results[i].target_begin) + ' ' +
                   format_cigar(results.ops(i)));
  }
  return text;
}

inline Options make_gpu_options() {
  Options options;
  options.cigar = true;
  options.device = Device::gpu;
  options.threads = 2;
  options.cut_at_anchors = false;  // Long pairs reach the scheduler whole.
  return options;
}

/// The CPU's results, which tests/core holds to the oracle.
inline Lines align_on_cpu(std::span<const Pair> pairs, Options options = make_gpu_options()) {
  options.device = Device::cpu;
  options.memory = 0;
  return format_results(Aligner(options).align(pairs));
}

/// Pairs that the pre-passes finish, and after every fourth of them one that needs a launch.
inline std::vector<Sequences> make_reads(std::uint64_t seed, int count) {
  Generator generator(seed);
  std::vector<Sequences> sequences(count);
  for (int i = 0; i < count; ++i) {
    sequences[i] =
        i % 5 == 4 ? generator.make_unrelated(200, 200) : generator.make_similar(200, 0.005);
  }
  return sequences;
}

/// Sets one of the emulated GPU's variables. It must outlive the aligner.
class EmulatorSetting {
 public:
  EmulatorSetting(const std::string& name, std::int64_t value)
      : name_("WAVETILE_EMULATED_" + name) {
    setenv(name_.c_str(), std::to_string(value).c_str(), 1);
  }
  ~EmulatorSetting() { unsetenv(name_.c_str()); }
  EmulatorSetting(const EmulatorSetting&) = delete;
  EmulatorSetting& operator=(const EmulatorSetting&) = delete;

 private:
  std::string name_;
};

/// Keeps an aligner's messages. It must outlive the aligner.
class Log {
 public:
  explicit Log(Options& options) {
    options.log = [this](LogLevel /*level*/, std::string_view message) {
      const std::scoped_lock lock(mutex_);
      messages_.emplace_back(message);
    };
  }

  std::int64_t count(const std::string& part) {
    const std::scoped_lock lock(mutex_);
    return std::ranges::count_if(messages_, [&](const std::string& message) {
      return message.find(part) != std::string::npos;
    });
  }

 private:
  std::mutex mutex_;
  Lines messages_;
};

/// Blocks the GPUs' start until it is opened, so that all that was submitted goes in one batch.
class StartGate {
 public:
  explicit StartGate(Options& options) {
    options.log = [opened = opened_.get_future().share()](LogLevel /*level*/,
                                                          std::string_view message) {
      if (message.starts_with("GPU ")) opened.wait();
    };
  }

  void open() { opened_.set_value(); }

 private:
  std::promise<void> opened_;
};

}  // namespace wavetile::test
