#include "io/pairs/prescanned_source.hpp"

#include <algorithm>
#include <cstddef>
#include <utility>

#include "io/file/errors.hpp"

namespace wavetile::io {
namespace {

struct SubrangeChunk : InputChunk {
  std::unique_ptr<InputChunk> inner;
  Span range;  // Of the pairs of `inner`.
};

void require_unchanged(bool is_unchanged) {
  if (!is_unchanged) {
    throw ReadError("the input changed while it was being read");
  }
}

class PrescannedSource : public Source {
 public:
  PrescannedSource(std::unique_ptr<Source> source, InputPrescan prescan, const Shard& shard)
      : source_(std::move(source)),
        prescan_(std::move(prescan)),
        pair_range_(prescan_.get_pair_range(shard)) {}

  [[nodiscard]] std::unique_ptr<InputChunk> create_chunk() const override {
    auto chunk = std::make_unique<SubrangeChunk>();
    chunk->inner = source_->create_chunk();
    return chunk;
  }

  // The chunks must equal those of the prescan, so `byte_count` is ignored.
  bool read_next_chunk(InputChunk& input, std::int64_t /*byte_count*/) override {
    auto& chunk = static_cast<SubrangeChunk&>(input);
    chunk.inner->clear();
    while (pair_range_.size() > 0 && get_next_pair_index() < pair_range_.end) {
      const std::int64_t first = get_next_pair_index();
      require_unchanged(source_->read_next_chunk(*chunk.inner, kChunkBytes));
      ++next_chunk_index_;
      chunk.range = {std::max(first, pair_range_.begin) - first,
                     std::min(get_next_pair_index(), pair_range_.end) - first};
      if (chunk.range.size() > 0) {
        return true;
      }
    }
    return false;
  }

  void parse_chunk(InputChunk& input) const override {
    auto& chunk = static_cast<SubrangeChunk&>(input);
    InputChunk& inner = *chunk.inner;
    const auto [begin, end] = chunk.range;
    try {
      source_->parse_chunk(inner);
    } catch (const ReadError&) {
      if (std::ssize(inner.pairs) < end) {
        throw;
      }
    }
    require_unchanged(std::ssize(inner.pairs) >= end);
    chunk.pairs.assign(inner.pairs.begin() + begin, inner.pairs.begin() + end);
    if (!inner.labels.empty()) {
      chunk.labels.assign(inner.labels.begin() + begin, inner.labels.begin() + end);
    }
  }

  [[nodiscard]] std::string locate_error(const InputChunk& input,
                                         const InputError& error) const override {
    const auto& chunk = static_cast<const SubrangeChunk&>(input);
    return source_->locate_error(
        *chunk.inner, InputError(error.pair() + chunk.range.begin, error.side(), error.position(),
                                 error.cause()));
  }

  [[nodiscard]] std::optional<double> get_progress() const override {
    return pair_range_.get_fraction_before(get_next_pair_index());
  }
  [[nodiscard]] std::int64_t get_first_pair_index() const override { return pair_range_.begin; }
  [[nodiscard]] std::shared_ptr<const SequenceDictionary> get_targets() const override {
    return prescan_.targets ? prescan_.targets : source_->get_targets();
  }
  [[nodiscard]] SamInputHeader get_sam_header() const override { return source_->get_sam_header(); }
  [[nodiscard]] ReadGroupIds scan_read_groups() const override {
    return source_->scan_read_groups();
  }

 private:
  [[nodiscard]] std::int64_t get_next_pair_index() const {
    return prescan_.prefix_sums[next_chunk_index_].pair_count;
  }

  std::unique_ptr<Source> source_;
  InputPrescan prescan_;
  Span pair_range_;
  std::size_t next_chunk_index_ = 0;
};

}  // namespace

std::unique_ptr<Source> open_prescanned(std::unique_ptr<Source> source, InputPrescan prescan,
                                        const Shard& shard) {
  return std::make_unique<PrescannedSource>(std::move(source), std::move(prescan), shard);
}

}  // namespace wavetile::io
