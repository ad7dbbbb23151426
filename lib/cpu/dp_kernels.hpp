#pragma once

// Included once for each instruction set, with WAVETILE_KERNELS naming the table that results.

#include "cpu/kernels.hpp"
#include "dp/align.hpp"
#include "dp/cpu/extension_tiles.hpp"
#include "dp/cpu/simd_tiles.hpp"
#include "dp/extension.hpp"
#include "dp/probe.hpp"
#include "simd/warp_group.hpp"

namespace wavetile::cpu {
namespace {

using dp::HWY_NAMESPACE::SimdThread;
using dp::HWY_NAMESPACE::SimdTiles;

dp::AlignmentContext make_context(const KernelArguments& arguments, const PackedPair& pair) {
  SimdThread::is_cancel_requested = arguments.is_cancel_requested;
  return {arguments.parameters->costs,
          make_problem<SimdThread>(*arguments.parameters, arguments.words, pair),
          arguments.dp_scratch};
}

int probe(const KernelArguments& arguments, const PackedPair& pair) {
  const dp::AlignmentContext context = make_context(arguments, pair);
  const plan::Parameters& parameters = *arguments.parameters;
  return dp::with_format(context.costs, [&]<class F>(F) {
    alignas(64) std::uint32_t words[dp::kProbeWordCount<F>];
    return dp::probe<SimdTiles<F>>(
        context, words, get_max_penalty(parameters, parameters.penalties, context.problem.pair));
  });
}

PairResult align(const KernelArguments& arguments, const PackedPair& pair, int ceiling,
                 const StoreLayout& layout, std::uint32_t* store, std::uint32_t* ops,
                 std::int64_t& cells) {
  const dp::AlignmentContext context = make_context(arguments, pair);
  return dp::with_format(context.costs, [&]<class F>(F) {
    SingleWarpGroup<SimdThread> single_warp;
    return dp::align<SimdTiles<F>>(context, single_warp, ceiling, layout, store,
                                   layout.spacing > 0 ? ops : nullptr, cells);
  });
}

ExtensionEnd find_extension_end(const KernelArguments& arguments, const PackedPair& pair,
                                const dp::ExtensionCosts& extension, std::uint32_t* words,
                                int max_width) {
  dp::AlignmentContext context = make_context(arguments, pair);
  context.costs = extension.costs;
  return dp::with_format(context.costs, [&]<class F>(F) {
    return dp::find_extension_end<dp::HWY_NAMESPACE::SimdExtensionTiles<F>>(context, extension,
                                                                            words, max_width);
  });
}

}  // namespace

extern const DpKernels WAVETILE_KERNELS;
constinit const DpKernels WAVETILE_KERNELS{probe, align, find_extension_end};

}  // namespace wavetile::cpu
