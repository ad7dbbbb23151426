#pragma once

#include "support/portable.hpp"

// Kernel code is a template over a lanes type L: a GPU warp, a SIMD vector, or the tests' fibers.
//   Vec, Mask, kCount             one value or one condition for each of kCount lanes
//   kGroup, kCopyGroup            the number of vectors to compute, and to copy, at a time
//   kThreads, get_thread_index()  the threads that run the code together, for strided loops
//   sync(), reduce_min(x)         a barrier between those threads, and a reduction over them
// All other values and all control flow are uniform over the threads. The GPU's compiler must be
// able to prove that, or it guards every shuffle and load in the kernel; see make_uniform.

namespace wavetile {

/// N vectors of cells, processed together so that their loads overlap.
template <class L, int N>
struct Cells {
  typename L::Vec at[N];
};

/// Cells whose vector c is `make(c)`.
template <class L, int N, class Make>
WT_INLINE Cells<L, N> generate_cells(const Make& make) {
  Cells<L, N> cells;
  WT_UNROLL
  for (int c = 0; c < N; ++c) {
    cells.at[c] = make(c);
  }
  return cells;
}

}  // namespace wavetile
