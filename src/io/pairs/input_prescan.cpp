#include "io/pairs/input_prescan.hpp"

#include <algorithm>
#include <cstddef>
#include <exception>
#include <functional>
#include <limits>
#include <string>
#include <string_view>

#include "io/file/errors.hpp"
#include "support/ordered_pipeline.hpp"

namespace wavetile::io {
namespace {

struct PrescanChunk {
  std::unique_ptr<InputChunk> input;
  std::vector<std::size_t> target_hashes;
  std::exception_ptr error;  // It follows the chunk's pairs, so `max_pair_count` may exclude it.
};

void parse_and_hash(const Source& source, PrescanChunk& chunk, bool hashes_targets) {
  chunk.error = nullptr;
  try {
    source.parse_chunk(*chunk.input);
  } catch (const ReadError&) {
    chunk.error = std::current_exception();
  }
  // A target that is named by its number cannot repeat.
  const bool needs_hash = hashes_targets && !chunk.input->labels.empty();
  chunk.target_hashes.clear();
  for (const Pair& pair : chunk.input->pairs) {
    chunk.target_hashes.push_back(needs_hash ? std::hash<std::string_view>{}(pair.target) : 0);
  }
}

// Pairs may repeat a target, but in SAM one name must mean one sequence.
class TargetLister {
 public:
  void add_targets(const PrescanChunk& chunk, std::int64_t first_pair_index,
                   SequenceDictionary& targets) {
    convert_pairs_to_mappings(*chunk.input, first_pair_index, table_, names_);
    for (const Mapping& pair : table_.mappings) {
      const std::size_t hash = chunk.target_hashes[pair.pair_index];
      const auto [id, is_new] = targets.add(pair.target_name, pair.target_length);
      if (is_new) {
        hashes_.push_back(hash);
      } else if (hashes_[id] != hash) {
        throw pair.make_error("the target name '" + std::string(pair.target_name) +
                              "' is duplicated with different bases, which SAM does not allow");
      }
    }
  }

 private:
  std::vector<std::size_t> hashes_;  // By target ID.
  MappingTable table_;
  ByteBuffer names_;
};

}  // namespace

InputPrescan::InputPrescan(Source& source, int thread_count, std::int64_t max_pair_count,
                           bool lists_targets)
    : targets(lists_targets ? std::make_shared<SequenceDictionary>() : nullptr) {
  const std::int64_t limit =
      max_pair_count > 0 ? max_pair_count : std::numeric_limits<std::int64_t>::max();
  TargetLister lister;
  const auto read_chunk = [&](PrescanChunk& chunk) {
    if (!chunk.input) {
      chunk.input = source.create_chunk();
    }
    chunk.input->clear();
    return source.read_next_chunk(*chunk.input, kChunkBytes);
  };
  const auto count_pairs = [&](const PrescanChunk& chunk) {
    PrefixSum sum = prefix_sums.back();
    std::vector<Pair>& pairs = chunk.input->pairs;
    pairs.resize(std::min(pairs.size(), static_cast<std::size_t>(limit - sum.pair_count)));
    if (lists_targets) {
      lister.add_targets(chunk, sum.pair_count, *targets);
    }
    for (const Pair& pair : pairs) {
      sum.weight += get_pair_weight(std::ssize(pair.query), std::ssize(pair.target));
    }
    sum.pair_count += std::ssize(pairs);
    prefix_sums.push_back(sum);
    if (chunk.error && sum.pair_count < limit) {
      std::rethrow_exception(chunk.error);
    }
    return sum.pair_count < limit;
  };
  run_ordered_pipeline<PrescanChunk>(
      thread_count, read_chunk,
      [&](PrescanChunk& chunk) { parse_and_hash(source, chunk, lists_targets); }, count_pairs);
}

Span InputPrescan::get_pair_range(const Shard& shard) const {
  // Interpolates within a chunk, as if its pairs had equal weights.
  const auto find_pair_index = [&](std::int64_t weight) {
    const auto next = std::ranges::upper_bound(prefix_sums, weight, {}, &PrefixSum::weight);
    const PrefixSum start = next[-1];
    if (next == prefix_sums.end()) {
      return start.pair_count;
    }
    const Shard fraction{weight - start.weight, next->weight - start.weight};
    return start.pair_count + fraction.get_range(next->pair_count - start.pair_count).begin;
  };
  const Span weights = shard.get_range(prefix_sums.back().weight);
  return {find_pair_index(weights.begin), find_pair_index(weights.end)};
}

}  // namespace wavetile::io
