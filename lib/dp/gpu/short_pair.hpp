#pragma once

#include <cstdint>

#include "dp/gpu/register_tile.hpp"
#include "dp/short_band.hpp"
#include "dp/traceback_step.hpp"
#include "simd/warp_threads.hpp"

// Aligns a short pair in one thread, within a static band that provably holds every optimal
// alignment. The threads of a warp work on different pairs and never wait for each other.

namespace wavetile::dp {

/// The thread-level operations of one GPU thread that works alone.
template <class W>
struct LoneThread : WarpThreads<W> {
  static constexpr int kThreads = 1;

  static WT_INLINE int get_thread_index() { return 0; }
  static WT_INLINE int make_uniform(int value) { return value; }
  static WT_INLINE int reduce_min_threads(int value) { return value; }
  static WT_INLINE int reduce_max_threads(int value) { return value; }
  static WT_INLINE void write_once(std::uint32_t* address, std::uint32_t value) {
    *address = value;
  }
};

/// Every cell of the band. The threads of a warp interleave theirs by 16 bytes.
struct ShortPairTable {
  struct alignas(16) Quad {
    std::uint32_t words[4];
  };

  const Costs& costs;
  Quad* quads;  ///< This thread's first.
  DiagonalRange band;
  int bias;

  [[nodiscard]] WT_INLINE Quad& get_quad(int step, int half) const {
    return quads[((2 * (step - 1)) + half) * kWarpSize];
  }
  [[nodiscard]] WT_INLINE int get_cell(int step, int k) const {
    const int index = (k - band.lo) >> 1;
    return reinterpret_cast<const std::uint16_t*>(
        get_quad(step, (index >> 2) & 1).words)[(2 * (index & 3)) + (index >> 3)];
  }
  /// Only the gaps from the matrix's corner enter.
  [[nodiscard]] WT_INLINE int get_entering_gap(int row, int k) const {
    const int opening = row >= kSteepRow ? costs.steep.open + costs.steep.extend - costs.flat.extend
                                         : costs.flat.open;
    return bias + (k == ((row & 1) == kI ? 1 : -1) ? opening : kShortPairCap);
  }
  [[nodiscard]] WT_INLINE int get_max_gap_length(int side, int k) const {
    return side == kI ? k - band.lo : band.hi - 1 - k;
  }
};

template <class W, class F>
WT_INLINE void fill_short_pair_table(const AlignmentContext& context, const ShortPairTable& table) {
  constexpr int kRegisters = kShortBandDiagonals / 4;
  using V = Packed16Vectors<W>;
  const Sequences& sequences = context.problem.sequences;
  // Letters outside a sequence may be anything: their cells cost more, or follow the last one.
  const auto get_letter = [&](const std::uint32_t* plane, int position) WT_LAMBDA {
    std::uint32_t letter = 0;
    WT_NO_UNROLL
    for (int index = 0; index < sequences.planes; ++index, plane += sequences.plane_stride) {
      letter = (letter << 2U) | load_base<WarpThreads<W>>(plane, position);
    }
    return letter;
  };

  const int first_cell = table.band.lo >> 1;
  RegisterTile<W, F, Substitution::equality, 1, kRegisters> tile;
  WT_DEVICE_UNROLL
  for (int r = 0; r < kRegisters; ++r) {
    const auto pack = [&](const auto& get_value) WT_LAMBDA {
      return V::pack(get_value(first_cell + r), get_value(first_cell + kRegisters + r));
    };
    tile.query[r] = pack([&](int cell) WT_LAMBDA { return get_letter(sequences.query, ~cell); });
    tile.target[r] = pack([&](int cell) WT_LAMBDA { return get_letter(sequences.target, cell); });
    WT_DEVICE_UNROLL
    for (int row = 0; row < F::kRows; ++row) {
      tile.rows[row][r] = pack([&](int cell) WT_LAMBDA {
        return static_cast<std::uint32_t>(
            row >= kFlatRow ? table.get_entering_gap(row, (2 * cell) + 1)
                            : table.bias + (row == kEvenRow && cell == 0 ? 0 : kShortPairCap));
      });
    }
  }

  const RecurrenceConstants<V> constants(context.costs);
  const std::uint32_t absent = V::splat(table.bias + kShortPairCap);
  WT_NO_UNROLL
  for (int pair = 0; 2 * pair < context.problem.pair.n + context.problem.pair.m; ++pair) {
    tile.template advance_two_steps<true>(
        constants, absent, get_letter(sequences.query, pair - first_cell),
        get_letter(sequences.target, pair + first_cell + (2 * kRegisters)),
        [&](int step, const std::uint32_t (&cells)[kRegisters]) WT_LAMBDA {
          table.get_quad((2 * pair) + step + 1, 0) = {{cells[0], cells[1], cells[2], cells[3]}};
          table.get_quad((2 * pair) + step + 1, 1) = {{cells[4], cells[5], cells[6], cells[7]}};
        });
  }
}

/// The pair's result, or over_ceiling if it does not suit the band or the band cannot prove it.
/// `table_words` is this thread's first quad; `ops` is null if no CIGAR is needed.
template <class W, class F>
WT_INLINE PairResult align_short_pair(const AlignmentContext& context, int max_step_count,
                                      std::uint32_t* table_words, std::uint32_t* ops) {
  using L = LoneThread<W>;
  const Costs& costs = context.costs;
  const Geometry& pair = context.problem.pair;
  const int step_count = pair.n + pair.m;
  const int provable_cost = get_short_band_cost_limit(costs, pair);
  if (step_count == 0 || step_count > max_step_count || provable_cost == 0 ||
      context.needs_limits()) {
    return make_pair_result(PairState::over_ceiling);
  }
  const ShortPairTable table{costs, reinterpret_cast<ShortPairTable::Quad*>(table_words),
                             get_short_band(pair), (step_count + 2) * costs.flat.extend};
  fill_short_pair_table<W, F>(context, table);
  const int cost = (table.get_cell(step_count, pair.get_final_diagonal()) & (F::kNoGapFlag - 1)) -
                   table.bias + (step_count * costs.flat.extend);
  if (cost >= provable_cost) {
    return make_pair_result(PairState::over_ceiling);
  }
  PairResult result =
      make_pair_result(PairState::done, static_cast<int>(convert_to_penalty(costs, pair, cost)));
  if (ops != nullptr) {
    Cursor cursor{pair.n, pair.m};
    CigarWriter<L> cigar(ops);
    LevelTracer<L, F, ShortPairTable>(context, table, 0, negate(table.bias))
        .trace_back(cursor, cigar);
    finish_traceback(pair, cursor, cigar);
    result.op_count = cigar.get_op_count();
  }
  return result;
}

}  // namespace wavetile::dp
