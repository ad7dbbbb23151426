#include "wfa_gpu_results.hpp"

#include <algorithm>
#include <climits>
#include <cstddef>
#include <cstdint>
#include <utility>

#include "support/parallel_for.hpp"
#include "wavetile/cigar.hpp"

namespace wavetile::c {
namespace {

// Without its CIGAR.
wfa_alignment_result_t convert_alignment(const Alignment& alignment, std::size_t pair) {
  wfa_alignment_result_t result{};
  result.filtered = alignment.status == Status::filtered;
  if (result.filtered) {
    result.error = UINT_MAX;
    return result;
  }
  if (-alignment.score >= UINT_MAX) {
    throw LimitError(static_cast<std::int64_t>(pair), "its penalty does not fit `error`");
  }
  result.error = static_cast<unsigned>(std::max<std::int64_t>(-alignment.score, 0));
  result.score = alignment.score;
  result.query_begin = alignment.query_begin;
  result.query_end = alignment.query_end;
  result.target_begin = alignment.target_begin;
  result.target_end = alignment.target_end;
  return result;
}

}  // namespace

wfa_alignment_result_t* ConvertedResults::convert(std::span<const Pair> pairs,
                                                  const Results& results, int threads) {
  // A part takes several times as long as starting its thread does.
  constexpr std::size_t kOpsPerPart = 1 << 17;
  constexpr std::size_t kOpsPerPair = 8;
  const std::size_t part_count =
      1 + ((results.ops().size() + (kOpsPerPair * pairs.size())) / kOpsPerPart);
  results_.resize(pairs.size());
  cigars_.resize(std::max(cigars_.size(), part_count));
  if (part_count > 1 && threads == 0) {
    threads = allowed_cpus();
  }
  io::parallel_for(part_count, threads, [&](std::size_t part) {
    const std::size_t begin = pairs.size() * part / part_count;
    const std::size_t end = pairs.size() * (part + 1) / part_count;
    io::ByteBuffer cigars = std::move(cigars_[part]);  // Neighbours would share its cache line.
    cigars.clear();
    std::vector<std::size_t> starts(end - begin);
    for (std::size_t i = begin; i < end; ++i) {
      results_[i] = convert_alignment(results[i], i);
      const auto ops = results_[i].filtered ? std::span<const std::uint32_t>{} : results.ops(i);
      starts[i - begin] = cigars.size();
      char* last = write_text_cigar(cigars.reserve_tail(max_cigar_size(ops.size()) + 1), results[i],
                                    ops, std::ssize(pairs[i].query), std::ssize(pairs[i].target));
      *last = '\0';
      cigars.set_end(last + 1);
    }
    for (std::size_t i = begin; i < end; ++i) {
      results_[i].cigar.buffer = cigars.data() + starts[i - begin];
    }
    cigars_[part] = std::move(cigars);
  });
  return results_.data();
}

}  // namespace wavetile::c
