// wavetile._core: the low-level bindings. The package's Python files define the public API.

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/array.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/unique_ptr.h>
#include <nanobind/stl/vector.h>
#include <pthread.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <limits>
#include <memory>
#include <mutex>
#include <new>
#include <optional>
#include <tuple>
#include <utility>

#include "align_call.hpp"
#include "arrow_column.hpp"
#include "sequence_source.hpp"
#include "serialization.hpp"
#include "wavetile/cigar.hpp"

namespace nb = nanobind;

namespace wavetile::python {
namespace {

constexpr std::int64_t kFilteredScore = std::numeric_limits<std::int64_t>::min();

/// The number of forks between the process that imported the module and this one. Unlike `getpid`,
/// reading it needs no system call. Only a child writes it, while it has one thread.
int fork_depth = 0;

/// An aligner whose messages wait to be collected, as its threads must never take the GIL.
class Engine {
 public:
  using Messages = std::vector<std::pair<LogLevel, std::string>>;

  explicit Engine(Options options)
      : aligner_(std::make_unique<Aligner>(attach_log(std::move(options)))) {}
  // A forked child has none of the aligner's threads, and would wait for them for ever.
  ~Engine() {
    if (is_forked()) std::ignore = aligner_.release();
  }
  Engine(const Engine&) = delete;
  Engine& operator=(const Engine&) = delete;

  Aligner& aligner() {
    if (is_forked()) throw Error("this aligner was made before a fork; make one in each process");
    return *aligner_;
  }

  [[nodiscard]] const std::shared_ptr<StoragePool>& get_pool() const { return pool_; }

  Messages take_messages() {
    // In a forked child, a thread that no longer exists may hold the mutex.
    if (!has_messages_ || is_forked()) return {};
    const std::scoped_lock lock(mutex_);
    has_messages_ = false;
    return std::exchange(messages_, {});
  }

 private:
  [[nodiscard]] bool is_forked() const { return fork_depth != initial_fork_depth_; }

  Options attach_log(Options options) {
    options.log = [this](LogLevel level, std::string_view message) {
      const std::scoped_lock lock(mutex_);
      messages_.emplace_back(level, message);
      has_messages_ = true;
    };
    return options;
  }

  std::mutex mutex_;
  Messages messages_;
  std::atomic<bool> has_messages_ = false;
  int initial_fork_depth_ = fork_depth;
  std::shared_ptr<StoragePool> pool_ = std::make_shared<StoragePool>();
  std::unique_ptr<Aligner> aligner_;
};

template <class... Arguments>
void set_error(const char* type_name, const Arguments&... arguments) {
  const nb::object type = nb::module_::import_("wavetile.errors").attr(type_name);
  PyErr_SetObject(type.ptr(), type(arguments...).ptr());
}

void translate_error(const std::exception_ptr& thrown, void* /*payload*/) {
  try {
    std::rethrow_exception(thrown);
  } catch (const InputError& error) {
    set_error("InputError", error.what(), error.pair(),
              error.side() == Side::query ? "query" : "target", error.position());
  } catch (const LimitError& error) {
    set_error("LimitError", error.what(), error.pair());
  } catch (const OptionError& error) {
    set_error("OptionError", error.what());
  } catch (const DeviceError& error) {
    set_error("DeviceError", error.what());
  } catch (const Error& error) {
    set_error("Error", error.what());
  }
}

std::int64_t get_score(const Alignment& alignment) {
  return alignment.status == Status::aligned ? alignment.score : kFilteredScore;
}

template <std::int32_t Alignment::* Field>
std::int32_t get_position(const Alignment& alignment) {
  return alignment.status == Status::aligned ? alignment.*Field : -1;
}

/// One field of every alignment. NumPy's own arrays get huge pages, which fill sooner.
template <auto Field>
nb::object make_column(const AlignCall& call) {
  using Value = decltype(Field(Alignment{}));
  nb::object array = nb::module_::import_("numpy").attr("empty")(
      call.size(), sizeof(Value) == 8 ? "int64" : "int32");
  Value* next = nb::cast<nb::ndarray<Value, nb::c_contig>>(array, false).data();
  for (const Slice& slice : call.slices()) {
    next = std::ranges::transform(slice.results(), next, Field).out;
  }
  return array;
}

/// Matches, mismatches, inserted bases, deleted bases and gaps.
using OpCounts = std::array<std::int32_t, 5>;

OpCounts count_ops(std::span<const std::uint32_t> ops) {
  OpCounts counts{};
  auto& [matches, mismatches, inserted_bases, deleted_bases, gaps] = counts;
  for (const std::uint32_t op : ops) {
    const Op kind = op_kind(op);
    const auto length = static_cast<std::int32_t>(op_length(op));
    matches += kind == Op::match ? length : 0;
    mismatches += kind == Op::mismatch ? length : 0;
    inserted_bases += kind == Op::insertion ? length : 0;
    deleted_bases += kind == Op::deletion ? length : 0;
    gaps += kind == Op::insertion || kind == Op::deletion ? 1 : 0;
  }
  return counts;
}

/// A row for each element of `OpCounts` and a column for each pair; -1 for a filtered pair.
nb::object make_count_matrix(const AlignCall& call) {
  nb::object matrix = nb::module_::import_("numpy").attr("empty")(
      nb::make_tuple(std::tuple_size_v<OpCounts>, call.size()), "int32");
  std::int32_t* column = nb::cast<nb::ndarray<std::int32_t, nb::c_contig>>(matrix, false).data();
  const auto row_stride = static_cast<std::size_t>(call.size());
  for (const Slice& slice : call.slices()) {
    const Results& results = slice.results();
    for (std::size_t i = 0; i < results.size(); ++i, ++column) {
      const OpCounts counts = results[i].status == Status::aligned ? count_ops(results.ops(i))
                                                                   : OpCounts{-1, -1, -1, -1, -1};
      for (std::size_t row = 0; row < counts.size(); ++row) column[row * row_stride] = counts[row];
    }
  }
  return matrix;
}

std::optional<std::int64_t> get_pair_score(const AlignCall& call, std::int64_t index) {
  const Alignment& alignment = call.at(index).alignment;
  return alignment.status == Status::aligned ? std::optional(alignment.score) : std::nullopt;
}

template <std::int32_t Alignment::* Field>
std::optional<std::int32_t> get_pair_position(const AlignCall& call, std::int64_t index) {
  const std::int32_t position = get_position<Field>(call.at(index).alignment);
  return position >= 0 ? std::optional(position) : std::nullopt;
}

void bind_inputs(nb::module_& module) {
  nb::class_<ArrowColumn>(module, "ArrowColumn")
      .def_static("import_array", &ArrowColumn::import_array)
      .def_static("import_stream", &ArrowColumn::import_stream);
  module.def("convert_sequence", &convert_sequence, nb::arg().none());
}

void bind_options(nb::module_& module) {
  nb::class_<Scoring>(module, "Scoring")
      .def(nb::init<>())
      .def_rw("mismatch", &Scoring::mismatch)
      .def_rw("gap_open", &Scoring::gap_open)
      .def_rw("gap_extend", &Scoring::gap_extend)
      .def_rw("gap_open2", &Scoring::gap_open2)
      .def_rw("gap_extend2", &Scoring::gap_extend2)
      .def_rw("match", &Scoring::match)
      .def_rw("ambiguous_score", &Scoring::ambiguous_score, nb::arg().none());
  using Count = std::int64_t;
  nb::class_<FreeEnds>(module, "FreeEnds").def(nb::init<Count, Count, Count, Count>());
  nb::class_<Band>(module, "Band").def(nb::init<Count, Count>());
  nb::class_<Extension>(module, "Extension").def(nb::init<Count, int>());
  nb::class_<Hints>(module, "Hints").def(nb::init<Count, Count, Count, Count>());
  nb::enum_<Device>(module, "Device")
      .value("auto", Device::automatic)
      .value("cpu", Device::cpu)
      .value("gpu", Device::gpu);
  nb::enum_<Algorithm>(module, "Algorithm")
      .value("auto", Algorithm::automatic)
      .value("wavefront", Algorithm::wavefront)
      .value("dp", Algorithm::dp);
  nb::class_<Options>(module, "Options")
      .def(nb::init<>())
      .def_rw("scoring", &Options::scoring)
      .def_rw("free_ends", &Options::free_ends)
      .def_rw("extension", &Options::extension, nb::arg().none())
      .def_rw("cigar", &Options::cigar)
      .def_rw("max_score", &Options::max_score, nb::arg().none())
      .def_rw("min_score", &Options::min_score, nb::arg().none())
      .def_rw("min_score_per_base", &Options::min_score_per_base, nb::arg().none())
      .def_rw("cut_at_anchors", &Options::cut_at_anchors)
      .def_rw("algorithm", &Options::algorithm)
      .def_rw("band", &Options::band, nb::arg().none())
      .def_rw("device", &Options::device)
      .def_rw("gpus", &Options::gpus)
      .def_rw("threads", &Options::threads)
      .def_rw("memory", &Options::memory)
      .def_rw("hints", &Options::hints);

  module.attr("ALL") = FreeEnds::kAll;
  module.def("set_mode", &set_mode);
  module.def("preset", &preset);
  module.def("preset_names", [] {
    std::vector<std::string_view> names;
    for (const Preset& entry : presets()) names.push_back(entry.name);
    return names;
  });
}

void bind_engine(nb::module_& module) {
  nb::enum_<LogLevel>(module, "LogLevel")
      .value("DEBUG", LogLevel::debug)
      .value("INFO", LogLevel::info)
      .value("WARNING", LogLevel::warning);
  nb::class_<Engine>(module, "Engine")
      .def(nb::init<Options>())
      .def("take_messages", &Engine::take_messages)
      .def(
          "warm_up", [](Engine& engine) { return engine.aligner().warm_up(); },
          nb::call_guard<nb::gil_scoped_release>())
      .def("statistics", [](Engine& engine) {
        const Statistics totals = engine.aligner().statistics();
        const PathCounts& paths = totals.paths;
        const CutCounts& cuts = totals.cuts;
        return std::tuple(
            std::tuple(totals.gpu_pairs, totals.cpu_pairs, totals.cells, totals.ideal_cells,
                       totals.gpu_seconds, totals.peak_workspace_bytes),
            std::tuple(paths.quick_pass, paths.short_pair_pass, paths.probe, paths.wavefront,
                       paths.dp),
            std::tuple(cuts.pairs, cuts.segments, cuts.bases, cuts.long_segment_bases));
      });
}

void bind_align_call(nb::module_& module) {
  module.attr("FILTERED") = kFilteredScore;
  nb::class_<AlignCall>(module, "AlignCall")
      .def("__init__",
           [](AlignCall* call, Engine& engine, nb::handle queries, nb::handle targets) {
             new (call) AlignCall(engine.aligner(), engine.get_pool(), queries, targets);
           })
      .def("__len__", &AlignCall::size)
      .def_static("deserialize", &deserialize_call)
      .def("serialize", &serialize_call)
      .def_prop_ro("has_cigars", &AlignCall::has_cigars)
      .def("get_score", &get_pair_score)
      .def("get_query_begin", &get_pair_position<&Alignment::query_begin>)
      .def("get_query_end", &get_pair_position<&Alignment::query_end>)
      .def("get_target_begin", &get_pair_position<&Alignment::target_begin>)
      .def("get_target_end", &get_pair_position<&Alignment::target_end>)
      .def("count_ops",
           [](const AlignCall& call, std::int64_t index) { return count_ops(call.at(index).ops); })
      .def("make_count_matrix", &make_count_matrix)
      .def("scores", &make_column<get_score>)
      .def("query_begins", &make_column<get_position<&Alignment::query_begin>>)
      .def("query_ends", &make_column<get_position<&Alignment::query_end>>)
      .def("target_begins", &make_column<get_position<&Alignment::target_begin>>)
      .def("target_ends", &make_column<get_position<&Alignment::target_end>>)
      .def("sequences",
           [](const AlignCall& call, std::int64_t index) {
             const Pair pair = call.get_pair(index);
             return std::pair(pair.query, pair.target);
           })
      .def("cigartuples",
           [](const AlignCall& call, std::int64_t index) {
             std::vector<std::pair<int, std::uint32_t>> tuples;
             for (const std::uint32_t op : call.at(index).ops) {
               tuples.emplace_back(static_cast<int>(op_kind(op)), op_length(op));
             }
             return tuples;
           })
      .def("sam_cigar",
           [](const AlignCall& call, std::int64_t index) { return sam_cigar(call.at(index).ops); })
      .def("text_cigar", [](const AlignCall& call, std::int64_t index) {
        const AlignCall::Entry entry = call.at(index);
        const Pair pair = call.get_pair(index);
        return text_cigar(entry.alignment, entry.ops, std::ssize(pair.query),
                          std::ssize(pair.target));
      });
}

}  // namespace
}  // namespace wavetile::python

NB_MODULE(_core, module) {  // NOLINT(performance-unnecessary-value-param)
  // A daemon thread or a traceback may well hold an aligner when the interpreter exits.
  nb::set_leak_warnings(false);
  nb::register_exception_translator(wavetile::python::translate_error);
  module.def("version", &wavetile::version);
  if (pthread_atfork(nullptr, nullptr, [] { ++wavetile::python::fork_depth; }) != 0) {
    throw std::bad_alloc();
  }
  wavetile::python::bind_inputs(module);
  wavetile::python::bind_options(module);
  wavetile::python::bind_engine(module);
  wavetile::python::bind_align_call(module);
}
