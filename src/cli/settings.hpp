#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "cli/output_format.hpp"
#include "io/output/difference_tags.hpp"
#include "io/output/read_group.hpp"
#include "io/sequence/shard.hpp"
#include "mapping/cigar_scan.hpp"
#include "wavetile/options.hpp"

namespace wavetile::cli {

/// The parsed command line. An empty path is an option that was not given.
struct Settings {
  Options options;

  std::string input_path;
  std::string query_path;
  std::string target_path;
  std::string paf_path;
  std::string realign_path;
  bool is_interleaved = false;
  bool has_one_target = false;
  std::optional<io::Shard> shard;
  std::int64_t max_pair_count = 0;  ///< 0: all.
  /// Replaces `max_pair_count` where the source applies `-n`: to PAF lines, to records, or in a
  /// prescan.
  std::int64_t source_max_pair_count = 0;

  bool keeps_spans = false;
  std::int64_t zdrop = mapping::kDefaultZdrop;

  std::string output_path;
  std::optional<FormatKind> explicit_format;
  /// The fastest: the next tool usually sorts the output, and so compresses it again.
  int compression_level = 1;
  std::optional<io::ReadGroup> read_group;
  io::CsForm cs_form = io::CsForm::none;
  std::string command_line;
  bool writes_to_stderr = false;
  bool echoes_sequences = false;
  std::string stats_path;

  bool checks_results = false;
  bool prints_plan = false;
  bool is_verbose = false;
  bool is_quiet = false;

  [[nodiscard]] int get_thread_count() const {
    return options.threads > 0 ? options.threads : allowed_cpus();
  }
  [[nodiscard]] bool has_paf() const { return !paf_path.empty(); }
  [[nodiscard]] bool realigns() const { return !realign_path.empty(); }
  [[nodiscard]] bool has_filter() const {
    return options.max_score || options.min_score || options.min_score_per_base;
  }
  [[nodiscard]] FormatKind get_format() const {
    return explicit_format.value_or(infer_format(output_path)
                                        .value_or(has_paf()    ? FormatKind::paf
                                                  : realigns() ? FormatKind::sam
                                                               : FormatKind::text));
  }
  [[nodiscard]] bool writes_sam_records() const {
    return get_format() == FormatKind::sam || get_format() == FormatKind::bam ||
           get_format() == FormatKind::cram;
  }
  /// Whether alignments are split, trimmed and extended.
  [[nodiscard]] bool refines_spans() const {
    return has_paf() && !keeps_spans && get_format() != FormatKind::text;
  }
  /// Whether pairs need a first pass, to list their targets or to find a shard.
  [[nodiscard]] bool prescans_pairs() const {
    return !has_paf() && !realigns() && (shard || (writes_sam_records() && !has_one_target));
  }
};

/// Returns nothing if it has answered `--help` or `--version`. Throws `OptionError`.
std::optional<Settings> parse_arguments(int argc, const char* const* argv);

}  // namespace wavetile::cli
