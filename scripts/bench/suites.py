"""The suites. Each yields the rows of one workload at a time."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

from bench import Bench
from measure import BOTH_PEERS, WFA2, Peer, compare_binaries, time_command, time_process, time_warm
from process import RunError
from report import Row
from workloads import (
    CLIFFS,
    GRID_ERROR_RATES,
    GRID_LENGTHS,
    MODELS,
    STANDARD,
    WORKLOADS,
    Workload,
    make_grid_workload,
)

# The fraction of a workload that the models and cpu suites align.
MODEL_FRACTIONS = {"short": 0.1, "hifi": 0.1}
CPU_FRACTIONS = {"noisy": 0.005, "long": 1 / 32, "mega": 1, "long_ont": 1, "noisy6k": 0.1}
CPU_DEFAULT_FRACTION = 0.05

GRID = {
    make_grid_workload(length, rate).name: (length, rate)
    for length in GRID_LENGTHS
    for rate in GRID_ERROR_RATES
}


def measure_warm(bench: Bench, workload: Workload, peers: dict[str, Peer] = WFA2) -> Iterator[Row]:
    with bench.write_input(workload) as path:
        yield from compare_binaries(bench, workload, path, time_warm, bench.tool, peers)


def run_standard_suite(bench: Bench, name: str) -> Iterator[Row]:
    workload = bench.resize(WORKLOADS[name])
    with bench.write_input(workload) as path:
        yield from compare_binaries(bench, workload, path, time_process, bench.wavetile, BOTH_PEERS)


def run_command_suite(bench: Bench, name: str) -> Iterator[Row]:
    workload = bench.resize(WORKLOADS[name])
    shared: Row = {"workload": name, "pairs": workload.total_pairs}
    with bench.write_input(workload) as path:
        if not bench.command:
            flags = [*workload.get_input_flags(path), *workload.model.get_flags()]
            yield shared | {"notes": [" ".join(flags)]}
        for command in bench.command:
            try:
                yield shared | time_command(bench, workload, path, command) | {"notes": [command]}
            except RunError as error:
                yield shared | {"errors": [f"FAILED: {error}"], "notes": [command]}


def run_warm_suite(bench: Bench, name: str) -> Iterator[Row]:
    return measure_warm(bench, bench.resize(WORKLOADS[name]))


def run_models_suite(bench: Bench, name: str) -> Iterator[Row]:
    pairs = bench.resize(WORKLOADS[name], MODEL_FRACTIONS.get(name, 1))
    with bench.write_input(pairs) as path:
        for model in bench.models:
            workload = replace(pairs, model=MODELS[model])
            for row in compare_binaries(bench, workload, path, time_warm, bench.tool, WFA2):
                yield row | {"model": model}


def run_cpu_suite(bench: Bench, name: str) -> Iterator[Row]:
    workload = bench.resize(WORKLOADS[name], CPU_FRACTIONS.get(name, CPU_DEFAULT_FRACTION))
    return measure_warm(replace(bench, device="cpu"), workload)


def run_band_suite(bench: Bench, name: str) -> Iterator[Row]:
    workload = bench.resize(WORKLOADS[name])
    with bench.write_input(workload) as path:
        exact = time_warm(bench, workload, path, bench.tool[0])
        yield exact.row | {"workload": name, "width": "exact"}
        for width in bench.widths:
            banded = time_warm(
                bench, workload, path, bench.tool[0], ["-B", 0, "--band-width", width]
            )
            losses = [(a or 0) - (b or 0) for a, b in zip(exact.scores, banded.scores, strict=True)]
            time = "gpu_seconds" if exact.row["gpu_seconds"] else "seconds"
            yield banded.row | {
                "workload": name,
                "width": width or "auto",
                "percent_optimal": 100 * losses.count(0) / len(losses),
                "time_to_exact": banded.row[time] / exact.row[time],
                "errors": ["A SCORE BEATS THE OPTIMUM"] if min(losses) < 0 else [],
            }


class Grid:
    """Skips the peer if it timed out on shorter or less divergent pairs."""

    def __init__(self) -> None:
        self.stopped: list[tuple[int, float]] = []

    def __call__(self, bench: Bench, name: str) -> Iterator[Row]:
        length, rate = GRID[name]
        skips_peer = any(length >= shorter and rate >= lower for shorter, lower in self.stopped)
        for row in measure_warm(
            bench, bench.resize(make_grid_workload(length, rate)), {} if skips_peer else WFA2
        ):
            if row.get("wfa2_stopped"):
                self.stopped.append((length, rate))
            yield row | {"length": length, "error_rate": rate}


@dataclass(frozen=True)
class Suite:
    summary: str
    run_workload: Callable[[Bench, str], Iterator[Row]]
    default_workloads: list[str]
    allowed_workloads: list[str]
    columns: str

    def run(self, bench: Bench, names: list[str]) -> Iterator[Row]:
        for name in names or self.default_workloads:
            try:
                yield from self.run_workload(bench, name)
            except RunError as error:
                yield {"workload": name, "errors": [f"FAILED: {error}"]}


SEQ_WORKLOADS = [name for name, workload in WORKLOADS.items() if not workload.paf]
WARM_COLUMNS = (
    "pairs seconds gpu_seconds pairs_per_second cells_per_second cells_to_ideal "
    "wfa2_ratio agrees_with"
)

SUITES = {
    "standard": Suite(
        "the whole process, from file to file",
        run_standard_suite,
        list(STANDARD),
        list(WORKLOADS),
        "pairs seconds median_seconds peak_bytes wfa_gpu_seconds wfa2_seconds agrees_with checksum",
    ),
    "command": Suite(
        "each --command as a whole process; with none, it only generates the inputs",
        run_command_suite,
        list(STANDARD),
        list(WORKLOADS),
        "pairs seconds median_seconds peak_bytes checksum",
    ),
    "warm": Suite(
        "library calls on pairs in memory",
        run_warm_suite,
        ["short", "kilo", "hifi", "noisy"],
        SEQ_WORKLOADS,
        WARM_COLUMNS,
    ),
    "models": Suite(
        "warm calls under each scoring model",
        run_models_suite,
        ["short", "hifi", "noisy6k"],
        SEQ_WORKLOADS,
        f"model {WARM_COLUMNS}",
    ),
    "cliffs": Suite(
        "warm calls on worst-case pairs", run_warm_suite, list(CLIFFS), SEQ_WORKLOADS, WARM_COLUMNS
    ),
    "cpu": Suite(
        "warm calls on the CPU, on smaller workloads",
        run_cpu_suite,
        [*CPU_FRACTIONS, "short", "kilo", "hifi", "illumina", "hifi_human", "clr", "ont"],
        SEQ_WORKLOADS,
        WARM_COLUMNS,
    ),
    "band": Suite(
        "the band's fraction of optimal scores, and its time against exact mode",
        run_band_suite,
        ["hifi_human", "clr", "ont", "ont_r10", "long_ont"],
        SEQ_WORKLOADS,
        "width pairs seconds gpu_seconds percent_optimal time_to_exact",
    ),
    "grid": Suite(
        "warm calls by length and divergence", Grid(), list(GRID), list(GRID), WARM_COLUMNS
    ),
}
