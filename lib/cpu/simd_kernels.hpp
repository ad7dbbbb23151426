#pragma once

// Compiled once per instruction set. WAVETILE_KERNELS names the table that it defines.

#include "cpu/kernels.hpp"
#include "cpu/simd_pack.hpp"
#include "wavefront/align.hpp"
#include "wavefront/cpu/ring_tiles.hpp"
#include "wavefront/cpu/simd_lanes.hpp"

namespace wavetile::cpu {
namespace {

using Lanes = HWY_NAMESPACE::SimdLanes;

template <class Visit>
WT_INLINE PairResult with_alignment_context(const KernelArguments& arguments,
                                            const PackedPair& pair, const Visit& visit) {
  Lanes::is_cancel_requested = arguments.is_cancel_requested;
  const wavefront::Parameters& parameters = *arguments.parameters;
  return wavefront::with_penalty_source(
      parameters.variant, [&]<class PenaltySource>(PenaltySource) {
        return visit(wavefront::AlignmentContext<RingTiles<Lanes, PenaltySource>>{
            PenaltySource::get_penalties(parameters.penalties),
            make_problem<Lanes>(parameters, arguments.words, pair), arguments.scratch});
      });
}

PairResult probe(const KernelArguments& arguments, const PackedPair& pair,
                 const std::uint32_t*& ops) {
  Lanes::get_extension_cache(arguments.scratch).reset(arguments.parameters->band_width == 0);
  return with_alignment_context(arguments, pair, [&](const auto& context) WT_LAMBDA {
    ops = wavefront::get_probe_ops(context);
    return wavefront::probe(context, *arguments.parameters,
                            arguments.parameters->get_max_probe_rate());
  });
}

PairResult align(const KernelArguments& arguments, const PackedPair& pair, int ceiling,
                 const StoreLayout& layout, std::uint32_t* store, std::uint32_t* ops,
                 std::int64_t& cells) {
  return with_alignment_context(arguments, pair, [&](const auto& context) WT_LAMBDA {
    SingleWarpGroup<Lanes> single_warp;
    return wavefront::align(context, single_warp, *arguments.parameters, ceiling, layout,
                            {store, ops}, cells);
  });
}

}  // namespace

extern const Kernels WAVETILE_KERNELS;
constinit const Kernels WAVETILE_KERNELS{HWY_NAMESPACE::pack, probe, align};

}  // namespace wavetile::cpu
