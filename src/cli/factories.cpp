#include "cli/factories.hpp"

#include <optional>
#include <string>
#include <utility>

#include "cli/file_paths.hpp"
#include "io/output/bgzf_format.hpp"
#include "io/output/cram_format.hpp"
#include "io/output/paf_format.hpp"
#include "io/output/sam_format.hpp"
#include "io/output/text_format.hpp"
#include "io/paf/paf_source.hpp"
#include "io/pairs/prescanned_source.hpp"
#include "io/pairs/realign_source.hpp"
#include "io/pairs/record_source.hpp"
#include "io/pairs/seq_source.hpp"
#include "mapping/end_extender.hpp"
#include "wavetile/errors.hpp"

namespace wavetile::cli {
namespace {

std::unique_ptr<io::Source> open_pairs(const Settings& settings, const io::InputPath& first,
                                       const io::InputPath& targets) {
  const int thread_count = settings.get_thread_count();
  if (settings.has_one_target) {
    return io::open_one_target(first, targets, thread_count);
  }
  if (settings.input_path.empty()) {
    return io::open_record_pairs(first, targets, thread_count);
  }
  if (settings.is_interleaved) {
    return io::open_interleaved(first, thread_count);
  }
  return io::open_seq(first, thread_count);
}

std::unique_ptr<io::Format> make_inner_format(const Settings& settings, const io::Source& source) {
  if (settings.get_format() == FormatKind::cram) {
    return std::make_unique<io::CramFormat>(
        io::SamHeader(source, settings.read_group, settings.command_line), settings.cs_form,
        source.get_target_index(), settings.compression_level, settings.get_thread_count());
  }
  if (settings.writes_sam_records()) {
    const bool is_bam = settings.get_format() == FormatKind::bam;
    return std::make_unique<io::SamFormat>(
        io::SamHeader(source, settings.read_group, settings.command_line), settings.cs_form,
        is_bam ? std::optional(settings.compression_level) : std::nullopt);
  }
  if (settings.get_format() == FormatKind::paf) {
    return std::make_unique<io::PafFormat>(settings.cs_form);
  }
  return std::make_unique<io::TextFormat>(settings.options, settings.echoes_sequences,
                                          settings.has_paf());
}

}  // namespace

std::unique_ptr<io::Source> open_source(const Settings& settings) {
  for (const std::string& path : list_input_paths(settings)) {
    if (settings.shard && !io::InputPath(path).is_rereadable()) {
      throw OptionError("--shard needs regular files, which it reads twice, and '" + path +
                        "' is not one");
    }
  }
  const int thread_count = settings.get_thread_count();
  const std::int64_t max_pair_count = settings.source_max_pair_count;
  if (settings.realigns()) {
    return io::open_alignments(settings.realign_path, settings.target_path, thread_count,
                               max_pair_count);
  }
  if (settings.has_paf()) {
    return io::open_paf(
        settings.paf_path, settings.query_path, settings.target_path, thread_count,
        {max_pair_count, settings.shard, settings.writes_sam_records()},
        settings.refines_spans() ? mapping::make_flank_limits(settings.zdrop) : io::FlankLimits{});
  }
  io::InputPath first(settings.input_path.empty() ? settings.query_path : settings.input_path);
  io::InputPath targets(settings.target_path);
  if (!settings.prescans_pairs()) {
    return open_pairs(settings, first, targets);
  }
  if (max_pair_count > 0) {
    // On one thread, so that none blocks on a chunk beyond `max_pair_count`.
    io::make_prefix_rereadable(first, targets, [&] {
      const io::InputPrescan unused(*open_pairs(settings, first, targets), 1, max_pair_count,
                                    false);
    });
  } else {
    io::make_rereadable(first, targets, thread_count);
  }
  io::InputPrescan prescan(*open_pairs(settings, first, targets), thread_count, max_pair_count,
                           settings.writes_sam_records() && !settings.has_one_target);
  return io::open_prescanned(open_pairs(settings, first, targets), std::move(prescan),
                             settings.shard.value_or(io::Shard{}));
}

std::unique_ptr<io::Format> make_format(const Settings& settings, const io::Source& source) {
  auto format = make_inner_format(settings, source);
  if (is_compressed_path(settings.output_path) && settings.get_format() != FormatKind::bam &&
      settings.get_format() != FormatKind::cram) {
    return std::make_unique<io::BgzfFormat>(std::move(format), settings.compression_level);
  }
  return format;
}

}  // namespace wavetile::cli
