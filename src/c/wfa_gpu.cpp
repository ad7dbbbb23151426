#include <wfa_gpu.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <exception>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "support/byte_buffer.hpp"
#include "wavetile/aligner.hpp"
#include "wfa_gpu_options.hpp"
#include "wfa_gpu_results.hpp"

// Clearing keeps its memory, as fresh pages would cost more than copying the next pairs does.
struct wfagpu_state {
  struct Lengths {
    std::size_t query;
    std::size_t target;
  };

  wavetile::io::ByteBuffer letters;  // Each query, and then its target.
  std::vector<Lengths> lengths;
  std::vector<wavetile::Pair> pairs;  // Made for aligning, as `letters` moves when it grows.

  std::optional<wavetile::Aligner> engine;
  wfa_alignment_options_t engine_options{};
  wavetile::Results engine_results;
  wavetile::c::ConvertedResults results;
};

namespace {

// Fixed in size, so that running out of memory can be reported too.
thread_local std::array<char, 512> last_error{};

/// Runs `action`, turning any exception into false and a message.
template <class Action>
bool catch_errors(const Action& action) noexcept {
  try {
    action();
    return true;
  } catch (const std::exception& error) {
    std::snprintf(last_error.data(), last_error.size(), "%s", error.what());
    return false;
  }
}

template <class T>
T* check_not_null(T* pointer, const char* name) {
  if (pointer == nullptr) throw std::invalid_argument(std::string(name) + " is NULL");
  return pointer;
}

/// The same, for the calls that need an initialised aligner.
template <class Action>
bool run_with_state(wfagpu_aligner_t* aligner, const Action& action) noexcept {
  return catch_errors([&] {
    if (check_not_null(aligner, "the aligner")->state == nullptr) {
      throw std::invalid_argument("call wfagpu_initialize_aligner first");
    }
    action(*aligner->state);
  });
}

// A failure adds nothing.
void add_pair(wfagpu_state& state, std::string_view query, std::string_view target) {
  char* out = state.letters.reserve_tail(query.size() + target.size());
  state.lengths.push_back({query.size(), target.size()});
  state.letters.set_end(std::ranges::copy(target, std::ranges::copy(query, out).out).out);
}

void make_pairs(wfagpu_state& state) {
  state.pairs.clear();
  const char* letters = state.letters.data();
  for (const auto [query, target] : state.lengths) {
    state.pairs.push_back({.query = {letters, query}, .target = {letters + query, target}});
    letters += query + target;
  }
}

void update_pair_count(wfagpu_aligner_t& aligner) {
  aligner.num_sequence_pairs = aligner.state->lengths.size();
  aligner.alignment_options.num_alignments = aligner.num_sequence_pairs;
}

}  // namespace

bool wfagpu_initialize_aligner(wfagpu_aligner_t* aligner) {
  return catch_errors([&] {
    *check_not_null(aligner, "the aligner") = {};
    aligner->alignment_options = wavetile::c::get_default_options();
    aligner->state = new wfagpu_state;
  });
}

bool wfagpu_add_sequences(wfagpu_aligner_t* aligner, const char* query, const char* target) {
  return run_with_state(aligner, [&](wfagpu_state& state) {
    add_pair(state, check_not_null(query, "the query"), check_not_null(target, "the target"));
    update_pair_count(*aligner);
  });
}

bool wfagpu_initialize_parameters(wfagpu_aligner_t* aligner, affine_penalties_t penalties) {
  return run_with_state(aligner, [&](wfagpu_state&) {
    wfa_alignment_options_t options = wavetile::c::get_default_options();
    options.penalties = penalties;
    wavetile::validate(wavetile::c::convert_options(options));
    aligner->alignment_options = options;
    update_pair_count(*aligner);
  });
}

bool wfagpu_set_batch_size(wfagpu_aligner_t* aligner, size_t batch_size) {
  return run_with_state(aligner,
                        [&](wfagpu_state&) { aligner->alignment_options.batch_size = batch_size; });
}

bool wfagpu_set_preset(wfagpu_aligner_t* aligner, const char* name) {
  return run_with_state(aligner, [&](wfagpu_state&) {
    wavetile::c::set_scoring(aligner->alignment_options,
                             wavetile::preset(check_not_null(name, "the name")));
  });
}

bool wfagpu_set_mode(wfagpu_aligner_t* aligner, const char* name) {
  return run_with_state(aligner, [&](wfagpu_state&) {
    wavetile::c::set_mode(aligner->alignment_options, check_not_null(name, "the name"));
  });
}

bool wfagpu_align(wfagpu_aligner_t* aligner) {
  return run_with_state(aligner, [&](wfagpu_state& state) {
    aligner->results = nullptr;
    update_pair_count(*aligner);
    const wfa_alignment_options_t& options = aligner->alignment_options;
    if (!state.engine || !wavetile::c::are_equivalent(options, state.engine_options)) {
      state.engine.emplace(wavetile::c::convert_options(options));
      state.engine_options = options;
    }
    make_pairs(state);
    state.engine->align(state.pairs, state.engine_results);
    aligner->results =
        state.results.convert(state.pairs, state.engine_results, state.engine->options().threads);
  });
}

bool wfagpu_clear_sequences(wfagpu_aligner_t* aligner) {
  return run_with_state(aligner, [&](wfagpu_state& state) {
    state.lengths.clear();
    state.letters.clear();
    aligner->results = nullptr;
    update_pair_count(*aligner);
  });
}

void wfagpu_destroy_aligner(wfagpu_aligner_t* aligner) {
  if (aligner == nullptr) return;
  delete aligner->state;
  *aligner = {};
}

const char* wfagpu_last_error(void) { return last_error.data(); }
