#pragma once

#include <cstdint>

#include "support/tuning.hpp"
#include "tiling/problem.hpp"

// The seed heuristic of A*PA (Groot Koerkamp and Ivanov). A seed is a k-mer of one sequence, and is
// unmatched if it occurs nowhere in the other, so that every alignment has an edit in it. The
// disjoint unmatched seeds ahead of a cell thus give a lower bound on its remaining penalty, in
// addition to the gap to the final diagonal: the query's seeds if that gap is I, the target's if D.

namespace wavetile {

/// Unmatched seeds are counted per chunk of this many bases. No seed crosses a chunk boundary.
inline constexpr int kSeedChunkBases = 128;

/// An alignment costs at least `diagonal` per diagonal of net movement in one gap type's direction,
/// plus `unmatched_seed` per unmatched seed.
struct SeedCosts {
  int diagonal;
  int unmatched_seed;
};

inline constexpr int kMinSeedLength = 4;

WT_INLINE constexpr SeedCosts get_seed_costs(const Penalties& penalties, int gap_type) {
  // A linear gap has no opening to charge to seeds, so the bound is higher with seeds alone.
  SeedCosts costs{penalties.open[0] > 0 ? penalties.get_min_extend(gap_type) : 0,
                  penalties.mismatch};
  for (int piece = 0; piece < 2; ++piece) {
    // A gap of this type breaks one seed. One of the opposite type can break two seeds with two
    // bases, and one more with each further seed length.
    const int opposite_cost = penalties.extend[piece][1 - gap_type] + costs.diagonal;
    costs.unmatched_seed = min(
        min(costs.unmatched_seed, penalties.get_first_base_cost(piece, gap_type) - costs.diagonal),
        min((penalties.open[piece] / 2) + opposite_cost, kMinSeedLength * opposite_cost));
  }
  return costs;
}

/// The sizes of the tables that count one sequence's unmatched seeds.
struct SeedTableShape {
  int chunk_count;
  /// The length of a dense seed, which is its own key. The other sequence contains at most a
  /// quarter of all keys.
  int bases = kMinSeedLength;

  WT_INLINE SeedTableShape(int length, int other_length)
      : chunk_count((length + kSeedChunkBases - 1) / kSeedChunkBases) {
    while (get_key_count() / 4 < other_length) {
      ++bases;
    }
  }
  [[nodiscard]] WT_INLINE int get_key_count() const { return 1 << (kBitsPerBase * bases); }
  /// The suffix sums of the chunks' counts, ending in 0. The key bitmap follows them.
  [[nodiscard]] WT_INLINE int get_counts_word_count() const { return round_up(chunk_count + 1, 4); }
  [[nodiscard]] WT_INLINE int get_word_count() const {
    return get_counts_word_count() + (get_key_count() / 32);
  }
};

/// Where edits are far apart, sparse seeds prune as much as dense ones and are counted in a third
/// of the time. They are hashed 16-mers, which span most homopolymers, at every fourth position.
enum class SeedDensity : std::uint8_t { none, sparse, dense };

/// Returns `none` if counting seeds would cost more time than it saves.
WT_INLINE SeedDensity select_seed_density(const Model& model, const Penalties& penalties,
                                          const Geometry& pair, int ceiling) {
  if (model.band_width > 0 || pair.free_ends.has_any()) {
    return SeedDensity::none;
  }
  const std::int64_t width = (ceiling / penalties.get_min_extend(kI)) -
                             max(pair.get_final_diagonal(), negate(pair.get_final_diagonal()));

  const std::int64_t dense_cells =
      std::int64_t{penalties.open[0] > 0 ? tuning::kDenseSeedCellsPerBase
                                         : tuning::kLinearDenseSeedCellsPerBase} *
      (pair.n + pair.m);
  if (width * ceiling >= dense_cells) {
    return width >= tuning::kMinDenseSeedWidth ? SeedDensity::dense : SeedDensity::none;
  }
  return width >= tuning::kMinSparseSeedWidth &&
                 tuning::kSparseSeedSpeedup * width * ceiling >= dense_cells &&
                 max(pair.n, pair.m) <= tuning::kMaxSparseSeedBases
             ? SeedDensity::sparse
             : SeedDensity::none;
}

/// The words of a store that `build_seed_heuristic` uses.
WT_INLINE int get_seed_word_count(const Geometry& pair, SeedDensity density) {
  return density == SeedDensity::none ? 0
                                      : SeedTableShape(pair.n, pair.m).get_word_count() +
                                            SeedTableShape(pair.m, pair.n).get_word_count();
}

/// Counts one sequence's unmatched seeds. In each step a thread takes the indices `first`, `first +
/// stride` and so on, and a barrier follows. Only the first plane is compared, which can only lower
/// the count.
template <class L>
struct UnmatchedSeedCounter {
  const std::uint32_t* sequence;
  const std::uint32_t* other_sequence;
  int length;
  int other_length;
  std::uint32_t* counts;
  bool sparse;

  WT_INLINE void clear(int first, int stride) const {
    const SeedTableShape shape(length, other_length);
    for (int word = shape.chunk_count + first; word < shape.get_word_count(); word += stride) {
      counts[word] = 0;
    }
  }

  /// Also inserts k-mers that extend past the sequence's end, which can only lower the count.
  WT_INLINE void insert_keys(int first, int stride) const {
    const SeedTableShape shape(length, other_length);
    std::uint32_t* key_bitmap = counts + shape.get_counts_word_count();
    const int words = get_packed_word_count(other_length);
    // The trip count is warp-uniform: atomics in a divergent loop would make the compiler assume
    // divergence in the whole kernel.
    for (int word = first - L::get_thread_index(); word < words; word += stride) {
      for_each_key<1>(other_sequence,
                      word + L::get_thread_index() < words ? word + L::get_thread_index() : 0,
                      shape, [&](int, std::uint32_t key) WT_LAMBDA {
                        L::set_bits(key_bitmap + (key >> 5U), 1U << (key & 31U));
                      });
    }
  }

  /// Selects disjoint seeds greedily, which maximizes their count.
  template <int Spacing>
  WT_INLINE void count(int first, int stride) const {
    const SeedTableShape shape(length, other_length);
    const int bases = get_seed_length(shape);
    const std::uint32_t* key_bitmap = counts + shape.get_counts_word_count();
    for (int chunk = first; chunk < shape.chunk_count; chunk += stride) {
      const int end = min(length, (chunk + 1) * kSeedChunkBases);
      int next_free_position = 0;
      std::uint32_t unmatched_count = 0;
      WT_NO_UNROLL
      for (int word = chunk * (kSeedChunkBases / kBasesPerWord); word < get_packed_word_count(end);
           ++word) {
        for_each_key<Spacing>(
            sequence, word, shape, [&](int position, std::uint32_t key) WT_LAMBDA {
              const std::uint32_t is_unmatched =
                  ~(key_bitmap[key >> 5U] >> (key & 31U)) &
                  static_cast<std::uint32_t>(position + bases <= end) &
                  static_cast<std::uint32_t>(position >= next_free_position);
              next_free_position = is_unmatched != 0 ? position + bases : next_free_position;
              unmatched_count += is_unmatched;
            });
      }
      counts[chunk] = unmatched_count;
    }
  }

  WT_INLINE void sum() const {
    std::uint32_t suffix_sum = 0;
    for (int chunk = SeedTableShape(length, other_length).chunk_count - 1; chunk >= 0; --chunk) {
      counts[chunk] = suffix_sum += counts[chunk];
    }
  }

 private:
  [[nodiscard]] WT_INLINE int get_seed_length(SeedTableShape shape) const {
    return sparse ? kBasesPerWord : shape.bases;
  }

  /// Calls `visit(position, key)` for every Spacing-th position of packed word `word`.
  template <int Spacing, class Visit>
  WT_INLINE void for_each_key(const std::uint32_t* table, int word, SeedTableShape shape,
                              const Visit& visit) const {
    constexpr std::uint32_t kGoldenRatio = 0x9e3779b1;
    const int unused_bits = kBitsPerBase * (kBasesPerWord - shape.bases);
    const std::uint32_t factor = sparse ? kGoldenRatio : 1U << unused_bits;
    const std::uint64_t bases = load_packed_bases<L>(table, word);
    WT_UNROLL_FOUR
    for (int base = 0; base < kBasesPerWord; base += Spacing) {
      visit((word * kBasesPerWord) + base,
            (static_cast<std::uint32_t>(bases >> (kBitsPerBase * base)) * factor) >> unused_bits);
    }
  }
};

/// By gap type, the count of unmatched seeds from each chunk to the sequence's end. Null if the
/// heuristic is not used.
struct SeedHeuristic {
  const std::uint32_t* counts[2] = {};
};

enum class SeedCountStep : std::uint8_t { clear, insert_keys, count, sum };

template <class L>
// NOLINTNEXTLINE(performance-unnecessary-value-param): by value they stay in registers.
WT_NOINLINE void run_seed_count_step(UnmatchedSeedCounter<L> counter, SeedCountStep step,
                                     int warp_rank, int warp_count) {
  const int first = (warp_rank * L::kThreads) + L::get_thread_index();
  const int stride = warp_count * L::kThreads;
  if (step == SeedCountStep::clear) {
    counter.clear(first, stride);
  } else if (step == SeedCountStep::insert_keys) {
    counter.insert_keys(first, stride);
  } else if (step == SeedCountStep::count && counter.sparse) {
    counter.template count<4>(first, stride);
  } else if (step == SeedCountStep::count) {
    counter.template count<1>(first, stride);
  } else if (first == 0) {
    counter.sum();
  }
  L::sync();
}

/// Every warp of `group` calls it. `words` has `get_seed_word_count` words.
template <class L, class Group>
WT_INLINE SeedHeuristic build_seed_heuristic(const Problem& problem, Group& group,
                                             SeedDensity density, std::uint32_t* words) {
  const bool sparse = density == SeedDensity::sparse;
  const auto& [n, m, free_ends] = problem.pair;
  const Sequences& sequences = problem.sequences;
  const UnmatchedSeedCounter<L> query{sequences.query, sequences.target, n, m, words, sparse};
  const UnmatchedSeedCounter<L> target{sequences.target,
                                       sequences.query,
                                       m,
                                       n,
                                       words + SeedTableShape(n, m).get_word_count(),
                                       sparse};
  WT_NO_UNROLL
  for (int step = 0; step <= static_cast<int>(SeedCountStep::sum); ++step) {
    run_seed_count_step(query, static_cast<SeedCountStep>(step), group.get_warp_rank(),
                        group.get_warp_count());
    run_seed_count_step(target, static_cast<SeedCountStep>(step), group.get_warp_rank(),
                        group.get_warp_count());
    group.reduce_min(INT64_MAX);
  }
  return {{query.counts, target.counts}};
}

}  // namespace wavetile
