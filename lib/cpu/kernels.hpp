#pragma once

#include <atomic>
#include <cstdint>

#include "dp/extension_costs.hpp"
#include "model/pair_result.hpp"
#include "plan/parameters.hpp"
#include "tiling/checkpoint_store.hpp"
#include "wavefront/cpu/tile_shape.hpp"

namespace wavetile::cpu {

/// Bytes that packing may write past a sequence's last word.
inline constexpr int kPackOverhang = 16;
/// Set in the result of `Kernels::pack` if a byte is not a letter.
inline constexpr unsigned kInvalidByteFlag = 0x80;

struct KernelArguments {
  const plan::Parameters* parameters;
  const std::uint32_t* words;
  int* scratch;
  int* dp_scratch;
  const std::atomic<bool>*
      is_cancel_requested;  ///< If true, kernels return early with invalid results.
};

/// The alignment and packing kernels of one instruction set.
struct Kernels {
  /// Writes one plane of `text`, reversed. Returns 0 for ACGT only. Otherwise bits 2p and 2p + 1
  /// show whether a letter needs plane p, and kInvalidByteFlag whether a byte is invalid.
  unsigned (*pack)(const char* text, std::int64_t length, int plane, std::uint32_t* words);
  /// If the pair is done, `ops` is set to its operations.
  PairResult (*probe)(const KernelArguments& arguments, const PackedPair& pair,
                      const std::uint32_t*& ops);
  /// Must follow `probe` of the same pair, with the same scratch.
  PairResult (*align)(const KernelArguments& arguments, const PackedPair& pair, int ceiling,
                      const StoreLayout& layout, std::uint32_t* store, std::uint32_t* ops,
                      std::int64_t& cells);
};

/// The DP, compiled for one instruction set.
struct DpKernels {
  /// An upper bound on the penalty, or kNoBound.
  int (*probe)(const KernelArguments& arguments, const PackedPair& pair);
  decltype(Kernels::align) align;
  /// As `dp::find_extension_end`.
  ExtensionEnd (*find_extension_end)(const KernelArguments& arguments, const PackedPair& pair,
                                     const dp::ExtensionCosts& extension, std::uint32_t* words,
                                     int max_width);
};

/// The fastest kernels that this CPU supports.
const Kernels& get_kernels();
const DpKernels& get_dp_kernels();

}  // namespace wavetile::cpu
