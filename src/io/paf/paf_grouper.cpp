#include "io/paf/paf_grouper.hpp"

#include <algorithm>
#include <string_view>
#include <unordered_set>
#include <utility>

namespace wavetile::io {
namespace {

// A mapper repeats every line of a read that its input has twice, and so also the first.
void remove_repeated_lines(std::vector<Mapping>& mappings) {
  if (std::ranges::count(mappings, mappings.front().columns, &Mapping::columns) > 1) {
    std::unordered_set<std::string_view> seen;
    std::erase_if(mappings,
                  [&](const Mapping& mapping) { return !seen.insert(mapping.columns).second; });
  }
}

}  // namespace

PafGrouper::PafGrouper(const InputPath& path, int thread_count, const PafSelection& selection)
    : selection_(selection), reader_(path, thread_count, selection.max_line_count) {
  if (selection.needs_whole_reads && !path.is_rereadable()) {
    piped_reads_.emplace();
  } else if (selection.needs_whole_reads || selection.shard) {
    const auto& sums =
        prescan_.emplace(path, thread_count, selection.max_line_count, selection.needs_whole_reads)
            .prefix_sums;
    weight_range_ = selection.shard.value_or(Shard{}).get_range(sums.back().weight);
    // A block may start inside a read, so reading starts at one that is strictly before the shard.
    const auto start = std::ranges::lower_bound(sums.begin() + 1, sums.end(), weight_range_.begin,
                                                {}, &PafPrescan::PrefixSum::weight)[-1];
    skipped_line_count_ = start.line_count;
    weight_before_read_ = weight_ = start.weight;
  }
}

const PafGroup* PafGrouper::read_next_group(std::optional<Deadline> deadline) {
  while ((!selection_.shard || weight_before_read_ < weight_range_.end) &&
         read_consecutive_lines(deadline)) {
    if ((!selection_.shard || advance_in_shard()) &&
        (!selection_.needs_whole_reads || complete_read())) {
      return &group_;
    }
  }
  return nullptr;
}

// Fills `group_`. If `deadline` passes first, it returns false and the next call continues.
bool PafGrouper::read_consecutive_lines(std::optional<Deadline> deadline) {
  std::vector<Mapping>& mappings = group_.mappings;
  if (is_group_complete_) {
    mappings.clear();
    // The next group usually starts in the last block, which saves updating its reference count.
    std::erase_if(group_.blocks, [&](const auto& block) { return block != block_; });
  }
  is_group_complete_ = false;
  while (!is_group_complete_) {
    if (!lookahead_) {
      parse_next_line(deadline);
    }
    if (!lookahead_) {
      break;
    }
    if (!mappings.empty() && lookahead_->query_name != mappings.front().query_name) {
      is_group_complete_ = true;
      break;
    }
    mappings.push_back(*lookahead_);
    lookahead_.reset();
    if (group_.blocks.empty() || group_.blocks.back() != block_) {
      group_.blocks.push_back(block_);
    }
    is_group_complete_ = !selection_.needs_whole_reads;
  }
  if (error_ && mappings.empty()) {
    std::rethrow_exception(error_);
  }
  is_group_complete_ |= !mappings.empty() && (error_ || reader_.is_finished());
  return is_group_complete_;
}

// Sets `lookahead_` if there is a line.
void PafGrouper::parse_next_line(std::optional<Deadline> deadline) {
  try {
    while (!error_) {
      if (lines_.preceding_line_count >= skipped_line_count_) {
        lookahead_ = lines_.parse_next_line();
      }
      auto block = lookahead_ ? nullptr : reader_.read_block(deadline);
      if (!block) {
        break;
      }
      block_ = std::move(block);
      lines_ = block_->lines;
    }
  } catch (const ReadError&) {
    error_ = std::current_exception();
  }
}

// Adds the group's weight, and returns whether its read belongs to the shard.
bool PafGrouper::advance_in_shard() {
  if (const std::string_view name = group_.mappings.front().query_name; name != read_name_) {
    read_name_ = name;
    weight_before_read_ = weight_;
  }
  for (const Mapping& mapping : group_.mappings) {
    weight_ += get_weight(mapping);
  }
  return weight_before_read_ >= weight_range_.begin && weight_before_read_ < weight_range_.end;
}

// Adds the read's later lines to the group. Returns false if an earlier group included this one.
bool PafGrouper::complete_read() {
  const Mapping first = group_.mappings.front();
  if (piped_reads_) {
    if (!piped_reads_->insert(first.columns)) {
      return false;
    }
    if (!piped_reads_->insert(first.query_name)) {
      throw first.make_error(
          "the lines of read '" + std::string(first.query_name) +
          "' are not consecutive, and its earlier SAM records cannot be linked to this one: give "
          "--paf a file, or group the lines with sort -s -k1,1");
    }
  } else if (prescan_) {
    const auto read = prescan_->non_contiguous_reads.find(first.query_name);
    if (read != prescan_->non_contiguous_reads.end() && !read->second.empty()) {
      if (read->second.front().number != first.number) {
        return false;
      }
      group_.mappings.clear();
      for (const auto& [number, text] : read->second) {
        group_.mappings.push_back(
            PafLines{first.location_prefix, text, number - 1}.parse_next_line().value_or(first));
      }
    }
  }
  remove_repeated_lines(group_.mappings);
  return true;
}

std::optional<double> PafGrouper::get_progress() const {
  return selection_.shard ? weight_range_.get_fraction_before(weight_)
                          : reader_.get_file().get_progress();
}

}  // namespace wavetile::io
