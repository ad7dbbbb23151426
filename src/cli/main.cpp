#include <fcntl.h>
#include <htslib/hts_log.h>
#include <malloc.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <csignal>
#include <cstdlib>
#include <future>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include "cli/exit.hpp"
#include "cli/factories.hpp"
#include "cli/file_paths.hpp"
#include "cli/log.hpp"
#include "cli/pipeline.hpp"
#include "cli/plan.hpp"
#include "cli/report.hpp"
#include "cli/settings.hpp"
#include "io/file/errors.hpp"
#include "io/file/output_file.hpp"
#include "io/file/raw_input.hpp"
#include "io/file/warnings.hpp"

namespace wavetile::cli {
namespace {

using Clock = std::chrono::steady_clock;

// Freed buffers stay with the process: returning them, and faulting them in again, costs more than
// parsing what they hold.
void disable_heap_trimming() {
  mallopt(M_MMAP_THRESHOLD, 32 << 20);
  mallopt(M_TRIM_THRESHOLD, 512 << 20);
  mallopt(M_TOP_PAD, 64 << 20);
}

// Each of CUDA's eight hardware queues adds 20 ms to a run, and one keeps the GPU as busy. A value
// that the user has set stays.
void request_one_gpu_queue() {
  setenv("CUDA_DEVICE_MAX_CONNECTIONS", "1", 0);  // NOLINT(concurrency-mt-unsafe): no threads yet
}

// A closed standard stream's number would go to the first file opened, and messages would follow.
void reserve_standard_descriptors() {
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (fcntl(stream, F_GETFD) < 0) {
      open("/dev/null", stream == STDIN_FILENO ? O_WRONLY : O_RDONLY);  // Using it still fails.
    }
  }
}

// Destroying a CUDA context takes longer than most runs. Sanitizers need the destructors.
ExitCode exit_without_teardown(ExitCode code) {
#ifndef WAVETILE_FULL_TEARDOWN
  std::_Exit(static_cast<int>(code));
#endif
  return code;
}

void write_report_line(io::OutputFile& stream, std::string_view line) {
  try {
    stream.write(line);
  } catch (const io::WriteError& error) {
    log(LogLevel::warning, error.what());
  }
}

// One thread writes, and half its time goes on allocating. It is idle until a GPU has started.
void reserve_output(io::OutputFile& file, const Totals& totals) {
  if (const double fraction = totals.progress.value_or(0); fraction > 0) {
    const std::int64_t max_bytes = std::min(std::int64_t{1} << 30, available_memory() / 8);
    const double expected = static_cast<double>(totals.output_bytes) / fraction;
    file.reserve(static_cast<std::int64_t>(std::min(expected, static_cast<double>(max_bytes))));
  }
}

ExitCode run_alignment(const Settings& settings, io::Source& source, Aligner& aligner,
                       Clock::time_point start) {
  const auto get_elapsed_seconds = [&] {
    return std::chrono::duration<double>(Clock::now() - start).count();
  };
  io::OutputFile standard_output(STDOUT_FILENO);
  io::OutputFile standard_error(STDERR_FILENO);
  std::optional<io::OutputFile> output_file;
  std::optional<io::OutputFile> stats_file;
  std::vector<io::OutputFile*> outputs;
  if (!settings.output_path.empty()) {
    outputs.push_back(&output_file.emplace(settings.output_path));
  }
  if (settings.writes_to_stderr) {
    outputs.push_back(&standard_error);
  }
  if (outputs.empty()) {
    outputs.push_back(&standard_output);
  }
  if (!settings.stats_path.empty()) {
    stats_file.emplace(settings.stats_path);
  }
  const auto has_results_on = [&](int stream) {
    return std::ranges::any_of(outputs,
                               [&](const auto* file) { return file->has_descriptor(stream); });
  };
  const bool shows_progress = !settings.is_quiet && isatty(STDERR_FILENO) != 0 &&
                              !has_results_on(STDERR_FILENO) &&
                              (!has_results_on(STDOUT_FILENO) || isatty(STDOUT_FILENO) == 0);

  const std::unique_ptr<io::Format> format = make_format(settings, source);
  Pipeline pipeline(settings, source, aligner, *format, outputs);
  try {  // Unwinding would wait for the pipeline's threads.
    if (settings.options.device == Device::gpu) {
      aligner.warm_up();
    }
    // The output's size is extrapolated from its first chunk, so that is polled for more often.
    bool has_output = false;
    while (!pipeline.wait_for_completion(std::chrono::milliseconds(has_output ? 250 : 20))) {
      const bool had_output = std::exchange(has_output, pipeline.get_totals().pairs > 0);
      if (has_output && !had_output && output_file && settings.max_pair_count == 0) {
        reserve_output(*output_file, pipeline.get_totals());
      }
      if (std::ranges::any_of(outputs, &io::OutputFile::is_broken_pipe)) {
        std::raise(SIGPIPE);  // As the next write would, but that may be far off.
      }
      if (shows_progress && get_elapsed_seconds() >= 0.25) {
        show_status(format_progress_line(settings, pipeline.get_totals(), get_elapsed_seconds()));
      }
    }
  } catch (const io::ReadError& error) {
    exit_with_error(std::make_exception_ptr(add_likely_cause(settings, error)));
  } catch (...) {
    exit_with_error(std::current_exception());
  }
  show_status("");

  const Totals totals = pipeline.get_totals();
  const Statistics statistics = aligner.statistics();
  const double wall_seconds = get_elapsed_seconds();
  if (stats_file) {
    stats_file->write(format_stats_json(settings, totals, statistics, wall_seconds));
    stats_file->commit();
  }
  if (output_file) {
    output_file->commit();
  }
  // The results are committed, so the run has succeeded even if its standard streams are closed.
  std::signal(SIGPIPE, SIG_IGN);
  if (!has_results_on(STDOUT_FILENO) &&
      !(stats_file && stats_file->has_descriptor(STDOUT_FILENO))) {
    write_report_line(standard_output, format_wall_time_line(totals, wall_seconds));
  }
  if (settings.checks_results) {
    write_report_line(standard_error, format_check_line(settings, totals));
  }
  if (totals.unproven_pairs > 0) {
    log(LogLevel::warning, "-c: optimality was not checked for " +
                               std::to_string(totals.unproven_pairs) +
                               " pairs, as it would take too long");
  }
  if (!settings.options.band) {  // Only exact alignment has an ideal cell count.
    log(LogLevel::debug, format_cells_line(statistics));
  }
  if (const auto warning = format_unaligned_warning(totals)) {
    log(LogLevel::warning, *warning);
  }
  log(LogLevel::info, format_summary_line(totals, statistics, wall_seconds));
  return exit_without_teardown(totals.incorrect_pairs > 0 ? ExitCode::incorrect
                                                          : ExitCode::success);
}

ExitCode run_command(int argc, const char* const* argv) {
  const Clock::time_point start = Clock::now();
  const std::optional<Settings> settings = parse_arguments(argc, argv);
  if (!settings) {
    return ExitCode::success;
  }
  validate_file_paths(*settings);
  const auto pipes = io::open_input_pipes(list_input_paths(*settings));
  Aligner aligner(settings->options);
  std::future<bool> gpu_start;
  if (settings->options.device == Device::automatic && is_large_input(*settings)) {
    gpu_start = std::async(std::launch::async, &Aligner::warm_up, &aligner);
  }
  std::unique_ptr<io::Source> source;
  try {  // Unwinding would wait for a GPU that is starting, or for a blocked pipe.
    source = open_source(*settings);
    if (!settings->prints_plan) {
      return run_alignment(*settings, *source, aligner, start);
    }
    print_plan(*settings, *source, aligner);
  } catch (...) {
    exit_with_error(std::current_exception());
  }
  return exit_without_teardown(ExitCode::success);
}

}  // namespace
}  // namespace wavetile::cli

int main(int argc, char** argv) {
  using namespace wavetile::cli;
  reserve_standard_descriptors();
  disable_heap_trimming();
  request_one_gpu_queue();
  install_signal_handlers();
  wavetile::io::set_warning_handler(
      [](std::string_view message) { log(wavetile::LogLevel::warning, message); });
  hts_set_log_level(HTS_LOG_OFF);  // Its failures are reported with file and line.
  try {
    return static_cast<int>(run_command(argc, argv));
  } catch (...) {
    exit_with_error(std::current_exception());
  }
}
