#include <fmt/format.h>
#include <CLI/CLI.hpp>

#include <functional>
#include <limits>
#include <string>
#include <utility>

#include "cli/help_formatter.hpp"
#include "cli/log.hpp"
#include "cli/settings.hpp"
#include "cli/values.hpp"
#include "wavetile/errors.hpp"

namespace wavetile::cli {
namespace {

constexpr int kMaxThreads = 1024;

constexpr const char* kExamples = R"(Examples:
  wfa.affine.gpu -i pairs.seq -x -o out.txt
  wfa.affine.gpu -Q reads.fq.gz -T windows.fa --mode infix -x -o out.txt
  wfa.affine.gpu -i pairs.seq -g 4,6,2 --max-score 500
  zcat pairs.fa.gz | wfa.affine.gpu -i - --interleaved --preset map-ont -x
  minimap2 -x map-ont ref.fa reads.fq | wfa.affine.gpu --paf - -Q reads.fq -T ref.fa -o out.bam

Exit codes: 0 success, 1 internal, 2 usage, 3 input, 4 output, 5 device, 6 memory or
penalty limit, 7 --check found a wrong result.
)";

// One heading of the help text, and the kinds of option under it.
class OptionGroup {
 public:
  OptionGroup(CLI::App& app, std::string title) : app_(&app), title_(std::move(title)) {}

  CLI::Option* add_flag(const std::string& names, bool& target, const std::string& help) {
    return app_->add_flag(names, target, help)->group(title_);
  }

  CLI::Option* add_disabling_flag(const std::string& names, bool& target, const std::string& help) {
    return app_->add_flag_callback(names, [&target] { target = false; }, help)->group(title_);
  }

  // As in WFA-GPU, the last of several values counts.
  CLI::Option* add_value(const std::string& names, const std::string& form, const std::string& help,
                         const std::function<void(const std::string&)>& read) {
    const auto read_with_option_name = [names, read](const std::string& text) {
      try {
        read(text);
      } catch (const OptionError& error) {
        throw OptionError(CLI::detail::find_and_replace(names, ",", "/") + ": " + error.what());
      }
    };
    return app_->add_option_function<std::string>(names, read_with_option_name, help)
        ->type_name(form)
        ->take_last()
        ->group(title_);
  }

  CLI::Option* add_path(const std::string& names, std::string& target, const std::string& help) {
    return add_value(names, "FILE", help, [&target](const std::string& text) {
      if (text.empty()) {
        throw OptionError("the file name is empty");
      }
      target = text;
    });
  }

  // A second value would silently replace the first, and so pair the wrong sequences.
  CLI::Option* add_input_path(const std::string& names, std::string& target,
                              const std::string& help) {
    return add_path(names, target, help)
        ->each([names, count = 0](const std::string&) mutable {
          if (++count > 1) {
            throw OptionError(CLI::detail::find_and_replace(names, ",", "/") +
                              " is given twice, but takes one file: concatenate the files, as in "
                              "<(zcat a.gz b.gz). "
                              "For paired reads give first mates, then second mates, and a PAF "
                              "whose names end in /1 "
                              "and /2, as minimap2 2.29 and later write them");
          }
        })
        ->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
  }

  template <class Target>
  CLI::Option* add_integer(const std::string& names, Target& target, std::int64_t min,
                           const std::string& help) {
    return add_value(names, "N", help, [&target, min](const std::string& text) {
      target = parse_integer(text, min);
    });
  }

 private:
  CLI::App* app_;
  std::string title_;
};

void add_input_options(OptionGroup group, Settings& settings) {
  group.add_input_path(
      "-i,--input-seq", settings.input_path,
      "Pairs as .seq: a >QUERY line, then a <TARGET line. Any input may be gzip, BGZF or -");
  group.add_flag("--interleaved", settings.is_interleaved,
                 "-i is FASTA or FASTQ: query, target, query, ...");
  group.add_input_path("-Q,--input-fasta-query", settings.query_path,
                       "Queries as FASTA, FASTQ, or unaligned BAM or CRAM");
  group.add_input_path("-T,--input-fasta-target", settings.target_path,
                       "Targets as FASTA or FASTQ, paired with -Q by position");
  group.add_input_path(
      "--paf", settings.paf_path,
      "Align the spans of each PAF line, finding the sequences by name in -Q and -T");
  group.add_input_path("--realign", settings.realign_path,
                       "Replace the CIGARs of aligned SAM, BAM or CRAM, whose reference is -T");
  group.add_flag("--one-target", settings.has_one_target,
                 "Align all of -Q against the one record of -T");
  group.add_value("--shard", "I/N", "Align only part I, from 1, of N contiguous parts of the input",
                  [&](const std::string& text) { settings.shard = parse_shard(text); });
  group.add_integer("-n,--num-alignments", settings.max_pair_count, 0,
                    "Align the first N pairs; 0: all");
}

void add_refinement_options(OptionGroup group, Settings& settings) {
  group.add_integer("--zdrop", settings.zdrop, 1,
                    fmt::format("Split where the score falls by N more than a gap explains [{}]. "
                                "Also the Z-drop of --mode extension [200 x the match bonus]",
                                settings.zdrop));
  group.add_flag("--keep-spans", settings.keeps_spans,
                 "Align each line's spans as given: no splitting, trimming or extension");
}

void add_output_options(OptionGroup group, Settings& settings) {
  group.add_flag("-x,--compute-cigar", settings.options.cigar,
                 "Give CIGARs, not only scores. In text output, I and D are the reverse of SAM's");
  group.add_path("-o,--output-file", settings.output_path,
                 "Write results here, not to stdout. The file appears only when complete");
  group.add_value("--format", "NAME",
                  "text, paf, sam, bam or cram [the extension of -o, where .gz compresses; else "
                  "paf with --paf, sam with --realign; else text]",
                  [&](const std::string& text) { settings.explicit_format = parse_format(text); });
  group.add_value("--compression-level", "N",
                  fmt::format("For BAM, CRAM and .gz: from 0, which only stores, to 9 [{}]",
                              settings.compression_level),
                  [&](const std::string& text) {
                    settings.compression_level = static_cast<int>(parse_integer(text, 0, 9));
                  });
  group.add_value("-R,--read-group", "LINE",
                  R"(For SAM, BAM and CRAM, such as '@RG\tID:run1\tSM:sample1')",
                  [&](const std::string& text) { settings.read_group.emplace(text); });
  group
      .add_value("--cs", "FORM",
                 "Add minimap2's cs tag to any format but text: short (default) or long",
                 [&](const std::string& text) { settings.cs_form = parse_cs_form(text); })
      ->expected(0, 1);
  group.add_flag("-p,--print-output", settings.writes_to_stderr, "Write results to stderr");
  group.add_flag("-O,--output-verbose", settings.echoes_sequences,
                 "Append the query and the target to each line");
  group.add_path("--stats", settings.stats_path,
                 "Write counts, time per stage and peak memory as JSON");
}

// CLI11 reads values in the order that options are added, so a later one can refine an earlier.
void add_alignment_options(OptionGroup group, Options& options) {
  const Scoring defaults;
  std::string preset_names;
  for (const Preset& known : presets()) {
    preset_names.append(preset_names.empty() ? "" : ", ").append(known.name);
  }
  CLI::Option* penalties =
      group.add_value("-g,--affine-penalties", "x,o,e[,o2,e2]",
                      fmt::format("A mismatch costs x; a gap of L bases o + L*e, or o2 + L*e2 if "
                                  "less [{},{},{}; with --paf or --realign, map-ont]",
                                  defaults.mismatch, defaults.gap_open, defaults.gap_extend),
                      [&](const std::string& text) { options.scoring = parse_penalties(text); });
  group
      .add_value("--preset", "NAME", "A well-known scoring: " + preset_names,
                 [&](const std::string& text) { options.scoring = preset(text); })
      ->excludes(penalties);
  group.add_value("--match", "A", "Add A to the score for each match",
                  [&](const std::string& text) {
                    options.scoring.match = static_cast<int>(parse_integer(text, 0, kMaxPenalty));
                  });
  group.add_value(
      "--ambiguous-score", "S|none",
      "The score of a column with a letter other than A, C, G and T; none compares letters [the "
      "preset's, else none]",
      [&](const std::string& text) {
        options.scoring.ambiguous_score =
            text == "none"
                ? std::nullopt
                : std::optional(static_cast<int>(parse_integer(text, -kMaxPenalty, kMaxPenalty)));
      });
  CLI::Option* ends = group.add_value(
      "--ends-free", "QB,QE,TB,TE",
      "Bases that may be skipped free at the query's and the target's beginning and end, or 'all'",
      [&](const std::string& text) { options.free_ends = parse_free_ends(text); });
  group
      .add_value("--mode", "NAME",
                 "global (default), infix (0,0,all,all), prefix (0,0,0,all) or extension",
                 [&](const std::string& text) { set_mode(options, text); })
      ->excludes(ends);
  group.add_value("--end-bonus", "N", "Favour an extension that reaches the query's end by N [0]",
                  [&](const std::string& text) {
                    if (!options.extension) {
                      throw OptionError("it needs --mode extension");
                    }
                    options.extension->end_bonus =
                        static_cast<int>(parse_integer(text, 0, kMaxPenalty));
                  });
  group.add_integer("--max-score", options.max_score, 0,
                    "Write * for a pair whose penalty exceeds N");
  group.add_integer("--min-score", options.min_score, std::numeric_limits<std::int64_t>::min(),
                    "Write * for a pair whose score is below N");
  group.add_value("--min-score-per-base", "R",
                  "Write * for a pair whose score is below R times its query's length",
                  [&](const std::string& text) { options.min_score_per_base = parse_real(text); });
  group.add_value("--algorithm", "NAME",
                  "auto (default), wavefront or dp. All give the same results",
                  [&](const std::string& text) { options.algorithm = parse_algorithm(text); });
  group.add_disabling_flag("--no-anchors", options.cut_at_anchors,
                           "Align each pair whole: slower on long pairs, with the same results");
  CLI::Option* band = group.add_value(
      "-B,--band", "N|auto",
      "Heuristic: keep to a band, re-centred every N scores; 0: auto. Ignored with free ends",
      [&](const std::string& text) {
        options.band = Band{.period = text == "auto" ? 0 : parse_integer(text, 0)};
      });
  group
      .add_value("--band-width", "N", "Diagonals in the band [-t, else chosen]",
                 [&](const std::string& text) {
                   options.band = Band{.period = options.band.value_or(Band{}).period,
                                       .width = parse_integer(text, 1)};
                 })
      ->needs(band);
}

void add_system_options(OptionGroup group, Settings& settings) {
  Options& options = settings.options;
  group.add_value(
      "--device", "NAME",
      "auto (default), cpu, gpu, all, or GPU numbers such as 0,1. Only auto falls back to "
      "the CPU",
      [&](const std::string& text) { parse_device(text, options); });
  group.add_value("-j,--threads", "N", "Host threads for each stage of the run [the CPUs allowed]",
                  [&](const std::string& text) {
                    options.threads = static_cast<int>(parse_integer(text, 0, kMaxThreads));
                  });
  group.add_value("--memory", "SIZE",
                  "Cap each device's workspace, such as 4G [a share of what is free]",
                  [&](const std::string& text) { options.memory = parse_size(text); });
  group.add_flag("-c,--check", settings.checks_results,
                 "Confirm every result with an independent checker");
  group.add_flag("--plan", settings.prints_plan, "Print the GPU launches, without aligning");
  group.add_flag("-v,--verbose", settings.is_verbose,
                 "Log more, such as cells computed against the ideal");
  group.add_flag("-q,--quiet", settings.is_quiet, "Log only errors");
}

void add_hint_options(OptionGroup group, Hints& hints) {
  group.add_integer("-e,--max-distance", hints.first_ceiling, 1, "The first score ceiling to try");
  group.add_integer("-t,--threads-per-block", hints.threads_per_block, 1,
                    "GPU threads in a block; not the thread count, which is -j");
  group.add_integer("-w,--workers", hints.workers, 1, "GPU blocks in a launch");
  group.add_integer("-b,--batch-size", hints.batch_size, 1, "Pairs sent to a device together");
}

// A record keeps its position and length, on which its mate's fields and the sort order depend.
void validate_realignment(const CLI::App& app, const Settings& settings) {
  for (const char* name : {"-i", "-Q", "--paf", "--interleaved", "--one-target", "--shard",
                           "--ends-free", "--max-score", "--min-score", "--min-score-per-base"}) {
    if (app.count(name) > 0) {
      throw OptionError(std::string("--realign and ") + name + " exclude each other");
    }
  }
  if (settings.target_path.empty() || !settings.writes_sam_records() ||
      settings.options.free_ends != FreeEnds{} || settings.options.extension) {
    throw OptionError("--realign needs -T, global mode, and SAM, BAM or CRAM output");
  }
}

void validate_inputs(Settings& settings) {
  if ((settings.has_paf() || settings.has_one_target) &&
      (!settings.input_path.empty() || settings.query_path.empty() ||
       settings.target_path.empty())) {
    throw OptionError(std::string(settings.has_one_target ? "--one-target" : "--paf") +
                      " needs -Q and -T, and no -i");
  }
  if (settings.has_paf() && settings.has_one_target) {
    throw OptionError("--paf and --one-target exclude each other");
  }
  if (!settings.input_path.empty() &&
      !(settings.query_path.empty() && settings.target_path.empty())) {
    log(LogLevel::warning, "-Q and -T are ignored, as -i is given");
    settings.query_path.clear();
    settings.target_path.clear();
  }
  if (settings.input_path.empty() &&
      (settings.query_path.empty() || settings.target_path.empty())) {
    throw OptionError("give the input with -i, or with both -Q and -T; see --help");
  }
  if (settings.is_interleaved && settings.input_path.empty()) {
    throw OptionError("--interleaved needs -i");
  }
}

void resolve_output_format(Settings& settings) {
  if (!settings.explicit_format && has_unsupported_extension(settings.output_path)) {
    throw OptionError(
        "-o: '" + settings.output_path +
        "' has the extension of an unsupported format: only text, PAF, SAM, BAM, CRAM and .gz are "
        "written; --format overrides this");
  }
  const bool is_text = settings.get_format() == FormatKind::text;
  if (settings.read_group && !settings.writes_sam_records()) {
    throw OptionError("-R needs SAM, BAM or CRAM output");
  }
  if (settings.cs_form != io::CsForm::none && is_text) {
    throw OptionError("--cs needs PAF, SAM, BAM or CRAM output");
  }
  if (settings.echoes_sequences && !is_text) {
    throw OptionError("-O needs text output");
  }
  settings.options.cigar = settings.options.cigar || !is_text || settings.has_paf();
  if (settings.has_paf() || settings.realigns() || settings.prescans_pairs()) {
    settings.source_max_pair_count = std::exchange(settings.max_pair_count, 0);
  }
}

void resolve_refinement(const CLI::App& app, Settings& settings) {
  if (settings.keeps_spans && !settings.has_paf()) {
    throw OptionError("--keep-spans needs --paf");
  }
  if (app.count("--zdrop") > 0 && settings.options.extension) {
    settings.options.extension->z_drop = settings.zdrop;
  } else if (app.count("--zdrop") > 0 && !settings.refines_spans()) {
    throw OptionError(
        "--zdrop needs --mode extension, or --paf without --keep-spans or text output");
  }
  // One-piece gaps fragment long indels. A filter's value is in units of the default scoring.
  if ((settings.refines_spans() || settings.realigns()) && !settings.has_filter() &&
      app.count("-g") + app.count("--preset") + app.count("--match") == 0) {
    const std::optional<int> ambiguous_score = settings.options.scoring.ambiguous_score;
    settings.options.scoring = preset("map-ont");
    if (app.count("--ambiguous-score") > 0) {
      settings.options.scoring.ambiguous_score = ambiguous_score;
    }
  }
}

}  // namespace

std::optional<Settings> parse_arguments(int argc, const char* const* argv) {
  Settings settings;
  CLI::App app("Exact gap-affine alignment of DNA pairs on the GPU. Writes score<TAB>CIGAR.",
               "wfa.affine.gpu");
  app.set_version_flag("--version", "wavetile " + std::string(version()));
  app.footer(kExamples);
  app.formatter_fn(format_help);
  add_input_options({app, "Input"}, settings);
  add_output_options({app, "Output"}, settings);
  add_refinement_options({app, "With --paf"}, settings);
  add_alignment_options({app, "Alignment"}, settings.options);
  add_system_options({app, "System"}, settings);
  add_hint_options({app, "Hints (never needed; they change no exact result)"},
                   settings.options.hints);
  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& answer) {
    app.exit(answer);
    return std::nullopt;
  } catch (const CLI::ParseError& error) {
    throw OptionError(std::string(error.what()) + "; see --help");
  }
  set_verbosity(settings.is_quiet     ? Verbosity::quiet
                : settings.is_verbose ? Verbosity::verbose
                                      : Verbosity::normal);
  settings.options.log = log;
  for (int i = 0; i < argc; ++i) {
    settings.command_line.append(i == 0 ? "" : " ").append(argv[i]);
  }
  if (settings.realigns()) {
    validate_realignment(app, settings);
  } else {
    validate_inputs(settings);
  }
  resolve_output_format(settings);
  resolve_refinement(app, settings);
  validate(settings.options);
  return settings;
}

}  // namespace wavetile::cli
