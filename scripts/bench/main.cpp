#include <CLI/CLI.hpp>
#include <algorithm>
#include <array>
#include <exception>
#include <iostream>
#include <map>

#include "generate.hpp"
#include "warm.hpp"

namespace wavetile::bench {
namespace {

void add_generate(CLI::App& app) {
  static GeneratorOptions options;
  static std::string path;
  static bool paf = false;
  const CLI::Range length(std::int64_t{0}, kMaxSequenceLength);
  const CLI::Range fraction(0.0, 1.0);
  CLI::App& command = *app.add_subcommand("generate", "Append simulated pairs to a file");
  command.add_option("path", path)->required();
  command.add_flag("--paf", paf, "Write PATH.paf, PATH.query.fa and PATH.target.fa, not .seq");
  command.add_option("--pairs", options.pairs);
  command.add_option("--length", options.length, "Shortest and longest")->check(length);
  command.add_option("--error-rate", options.error_rate, "Lowest and highest")->check(fraction);
  command.add_option("--unit", options.unit, "The target repeats this many bases")->check(length);
  command.add_option("--indel", options.indel, "Extra bases in the target")->check(length);
  command.add_option("--indel-at", options.indel_position, "Where they are")->check(fraction);
  command.add_option("--unrelated", options.unrelated, "A random query this long")->check(length);
  command.add_flag("--iupac", options.iupac, "One letter in 100 is N or another IUPAC code");
  command.add_option("--reference", options.reference, "Sample reads from this FASTA record")
      ->needs("--paf");
  command.callback([] { generate_pairs(options, path, paf); });
}

// Spelled as in wfa.affine.gpu.
void add_aligner_options(CLI::App& command, Options& options) {
  Scoring& scoring = options.scoring;
  command.add_option_function<std::string>("--preset",
                                           [&](const auto& name) { scoring = preset(name); });
  command
      .add_option_function<std::vector<int>>("-g",
                                             [&](std::vector<int> g) {
                                               g.resize(5);
                                               scoring = {g[0], g[1], g[2], g[3], g[4]};
                                             })
      ->delimiter(',')
      ->expected(3, 5);
  command.add_option("--match", scoring.match);
  command.add_option_function<std::string>("--mode",
                                           [&](const auto& name) { set_mode(options, name); });
  command
      .add_option_function<std::array<std::int64_t, 4>>(
          "--ends-free", [&](const auto& e) { options.free_ends = {e[0], e[1], e[2], e[3]}; })
      ->delimiter(',')
      ->transform(CLI::Transformer({{"all", std::to_string(FreeEnds::kAll)}}));
  command.add_flag("-x,!--score-only", options.cigar);
  command.add_option("--max-score", options.max_score);
  command.add_option("--min-score", options.min_score);
  command.add_option_function<std::string>(
      "--algorithm", [&](const auto& name) { options.algorithm = parse_algorithm(name); });
  command.add_option_function<std::int64_t>(
      "-B", [&](std::int64_t period) { options.band = Band{.period = period}; });
  command
      .add_option_function<std::int64_t>(
          "--band-width",
          [&](std::int64_t width) {
            options.band = Band{.period = options.band.value_or(Band{}).period, .width = width};
          })
      ->needs("-B");
  const std::map<std::string, Device> devices = {
      {"auto", Device::automatic}, {"cpu", Device::cpu}, {"gpu", Device::gpu}};
  command
      .add_option_function<std::string>(
          "--device", [&options, devices](const auto& name) { options.device = devices.at(name); })
      ->check(CLI::IsMember(devices));
  command.add_option("--gpus", options.gpus)->delimiter(',')->take_all();
  command.add_option("-j", options.threads);
  command.add_option("--memory", options.memory)->transform(CLI::AsSizeValue(false));
  command.add_option("-e", options.hints.first_ceiling);
  command.add_option("-t", options.hints.threads_per_block);
  command.add_option("-w", options.hints.workers);
  command.add_option("-b", options.hints.batch_size);
  command.add_flag_callback("-v", [&] {
    options.log = [](LogLevel, std::string_view text) { std::cerr << std::string(text) + '\n'; };
  });
}

void add_warm(CLI::App& app) {
  static WarmRun run;
  CLI::App& command = *app.add_subcommand("warm", "Time library calls on a .seq file in memory");
  command.option_defaults()->take_last();
  command.add_option("input", run.input)->required();
  command.add_option("-n", run.pairs, "Align only the first pairs");
  command.add_option("--repeats", run.repeats)->check(CLI::PositiveNumber);
  command.add_option("--scores", run.scores, "Write the first scores to this file");
  command.add_option("--score-count", run.score_count)->check(CLI::NonNegativeNumber);
  add_aligner_options(command, run.options);
  command.callback([] { time_warm_calls(run); });
}

}  // namespace
}  // namespace wavetile::bench

int main(int argc, char** argv) try {
  CLI::App app("The native half of wavetile's benchmark");
  app.require_subcommand(1);
  wavetile::bench::add_generate(app);
  wavetile::bench::add_warm(app);
  CLI11_PARSE(app, argc, argv);
  return 0;
} catch (const std::exception& error) {
  std::cerr << "wavetile-bench: " << error.what() << '\n';
  return 1;
}
