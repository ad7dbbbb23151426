#include "io/paf/paf_prescan.hpp"

#include <memory>
#include <optional>
#include <string_view>

#include "io/paf/paf_reader.hpp"
#include "io/sequence/name_set.hpp"
#include "support/ordered_pipeline.hpp"

namespace wavetile::io {
namespace {

struct BlockSummary {
  std::shared_ptr<const PafBlock> block;
  PafPrescan::PrefixSum sum;  // Its own weight, and the line count at its end.
  std::optional<std::string_view> first_name;
  std::optional<std::string_view> last_name;  // While a line is visited, that of the previous one.
  std::vector<Mapping> selected;
  ReadGroupIds read_groups;
};

// Calls `visit` for each line in parallel, and then `finish` for each block in order.
template <class Visit, class Finish>
void scan_lines(PafReader reader, int thread_count, const Visit& visit, const Finish& finish) {
  const auto read_block = [&](BlockSummary& summary) {
    summary = {};
    summary.block = reader.read_block();
    return summary.block != nullptr;
  };
  const auto summarize_block = [&](BlockSummary& summary) {
    PafLines lines = summary.block->lines;
    while (const auto mapping = lines.parse_next_line()) {
      visit(*mapping, summary);
      summary.sum.weight += get_weight(*mapping);
      summary.first_name = summary.first_name.value_or(mapping->query_name);
      summary.last_name = mapping->query_name;
    }
    summary.sum.line_count = lines.preceding_line_count;
  };
  run_ordered_pipeline<BlockSummary>(thread_count, read_block, summarize_block,
                                     [&](BlockSummary& summary) {
                                       finish(summary);
                                       return true;
                                     });
}

}  // namespace

PafPrescan::PafPrescan(const InputPath& path, int thread_count, std::int64_t max_line_count,
                       bool inspects_reads) {
  NameSet names;
  const auto select_repeated_read = [&](const Mapping& mapping, BlockSummary& summary) {
    if (!inspects_reads) {
      return;
    }
    collect_read_group(mapping.tags, summary.read_groups);
    // A block's first read may continue from the previous block, so `merge_summary` inserts it.
    if (summary.last_name && mapping.query_name != *summary.last_name &&
        !names.insert(mapping.query_name)) {
      summary.selected.push_back(mapping);
    }
  };
  std::optional<std::string> previous_name;
  const auto merge_summary = [&](BlockSummary& summary) {
    prefix_sums.push_back({summary.sum.line_count, prefix_sums.back().weight + summary.sum.weight});
    read_groups.merge(summary.read_groups);
    for (const Mapping& mapping : summary.selected) {
      non_contiguous_reads.try_emplace(std::string(mapping.query_name));
    }
    if (inspects_reads && summary.first_name) {
      if (summary.first_name != previous_name && !names.insert(*summary.first_name)) {
        non_contiguous_reads.try_emplace(std::string(*summary.first_name));
      }
      previous_name = summary.last_name;
    }
  };
  scan_lines({path, thread_count, max_line_count}, thread_count, select_repeated_read,
             merge_summary);
  if (non_contiguous_reads.empty()) {
    return;
  }

  const auto select_line = [&](const Mapping& mapping, BlockSummary& summary) {
    if (non_contiguous_reads.contains(mapping.query_name)) {
      summary.selected.push_back(mapping);
    }
  };
  const auto store_lines = [&](const BlockSummary& summary) {
    for (const Mapping& mapping : summary.selected) {
      non_contiguous_reads.find(mapping.query_name)
          ->second.push_back(
              {mapping.number, std::string(mapping.columns.begin(), mapping.tags.end())});
    }
  };
  scan_lines({path, thread_count, max_line_count}, thread_count, select_line, store_lines);
}

}  // namespace wavetile::io
