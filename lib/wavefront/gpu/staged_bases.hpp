#pragma once

#include <cstdint>

#include "wavefront/gpu/packed16_lanes.hpp"

// The parts of both sequences that a tile reads, copied to shared memory with 16 bits per position:
// its next 8 bases. An offset is then an address and needs no shift, which halves the instructions
// of a comparison. A tile's offsets are close enough together only at high error rates.

namespace wavetile::wavefront {

/// In offsets of each sequence: the capacity, and what the warp copies per iteration.
inline constexpr int kStagedCapacity = kStagedWords * static_cast<int>(sizeof(int)) / 2;
inline constexpr int kStagedPerIteration = kBitsPerBase * kBasesPerWord * kWarpSize;
static_assert(kStagedCapacity % kStagedPerIteration == 0 &&
              kStagedCapacity + kStagedPerIteration <= 32 * kSequencePadding);

template <class W>
struct StagedBases {
  typename W::SharedAddress first;  ///< The target's entries, then the query's.
};

/// The part of a Problem that `compute_next_wavefront` reads if there are no start cells.
template <class W>
struct StagedProblem {
  StagedBases<W> sequences;
};

/// The offsets to stage for cells up to `max_query_offset` past query offset `first`; 0 if they do
/// not fit.
WT_INLINE int get_staged_end(int first, int max_query_offset) {
  // The margin also grows with the span, as cells that are further apart advance faster.
  constexpr int kMinMargin = kBitsPerBase * 128;
  const int end =
      round_up(max_query_offset + (max_query_offset / 8) + kMinMargin, kStagedPerIteration);
  const bool readable =
      first >= -kStagedCapacity && max_query_offset >= 0;  // False if all cells are null.
  return readable && end <= kStagedCapacity ? end : 0;
}

/// Copies the first plane up to offset `end`, a multiple of kStagedPerIteration.
template <class W>
WT_INLINE StagedProblem<W> stage_bases(const Sequences& sequences, int end, int* scratch) {
  constexpr int kIterations = kStagedCapacity / kStagedPerIteration;
  constexpr int kLaneWords = kBasesPerWord / 2;
  struct alignas(16) Entries {
    std::uint32_t at[kLaneWords];
  };
  struct Bases {
    std::uint32_t current;
    std::uint32_t next;

    [[nodiscard]] WT_INLINE Entries make_entries() const {
      Entries entries;
      WT_UNROLL
      for (int i = 0; i < kLaneWords / 2; ++i) {
        // The 32 bits at a position are its entry, then the entry of the position 8 bases later.
        const std::uint32_t even = W::funnel_left(current, next, kBitsPerBase * 2 * i);
        const std::uint32_t odd = W::funnel_left(current, next, kBitsPerBase * ((2 * i) + 1));
        entries.at[i] = W::permute(even, odd, kHighHalves);
        entries.at[i + (kLaneWords / 2)] = W::permute(even, odd, kLowHalves);
      }
      return entries;
    }
  };

  // All are loaded first, so that their latencies overlap.
  Bases bases[kIterations][2];
  WT_UNROLL
  for (int i = 0; i < 2 * kIterations; ++i) {
    const std::uint32_t* word = (i % 2 == 0 ? sequences.target : sequences.query) +
                                (kTableWords * ((i / 2 * kWarpSize) + W::get_lane()));
    bases[i / 2][i % 2] = {W::load_constant(word), W::load_constant(word + kTableWords)};
  }
  Entries* address = reinterpret_cast<Entries*>(scratch) + W::get_lane();
  WT_NO_UNROLL
  for (; end > 0; end -= kStagedPerIteration, address += kWarpSize) {
    address[0] = bases[0][0].make_entries();
    address[kIterations * kWarpSize] = bases[0][1].make_entries();
    WT_UNROLL
    for (int i = 0; i < 2 * (kIterations - 1); ++i) {
      bases[i / 2][i % 2] = bases[(i / 2) + 1][i % 2];
    }
  }
  W::sync_warp();
  return {{W::get_shared_address(scratch)}};
}

/// As `get_match_lengths`, not rounded down to whole bases, for cells whose target bases are at
/// `address(c)`.
template <class L, int N, class Address>
WT_INLINE Cells<L, N> get_staged_match_lengths(const Address& address, const Cells<L, N>& shift) {
  using W = typename L::Warp;
  const auto target_bits = generate_cells<L, N>(
      [&](int c) WT_LAMBDA { return W::template load_shared_half<0>(address(c)); });
  const auto query_bits = generate_cells<L, N>([&](int c) WT_LAMBDA {
    return W::template load_shared_half<kStagedCapacity>(address(c) - shift.at[c]);
  });
  if constexpr (N > 1) {
    L::issue_fetches();
  }
  return generate_cells<L, N>([&](int c) WT_LAMBDA {
    return L::kWindowBits - 1 - W::find_highest_bit(target_bits.at[c] ^ query_bits.at[c]);
  });
}

template <class W>
WT_INLINE Cells<WarpLanes<W>, 1> get_match_lengths(const StagedBases<W>& bases,
                                                   const Cells<WarpLanes<W>, 1>& from,
                                                   const Cells<WarpLanes<W>, 1>& shift) {
  return {{get_staged_match_lengths([&](int) WT_LAMBDA { return bases.first + from.at[0]; }, shift)
               .at[0] &
           ~1}};
}

template <class W, int N>
WT_INLINE Cells<Packed16Lanes<W>, N> get_match_lengths(
    const StagedBases<W>& bases, const Cells<Packed16Lanes<W>, N>& from,
    const Cells<typename Packed16Lanes<W>::Halves, 2 * N>& shift) {
  return Packed16Lanes<W>::template pack_match_lengths<N>(get_staged_match_lengths(
      [&](int c) WT_LAMBDA { return W::add_half(bases.first, from.at[c % N], c / N); }, shift));
}

}  // namespace wavetile::wavefront
