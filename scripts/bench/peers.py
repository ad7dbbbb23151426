"""Times other aligners on a prefix of a workload, and scales the time up to all of it."""

import math
import os
import re
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path

from bench import Bench, read_first_scores
from process import ProcessResult, RunError, RunTimeoutError, run
from workloads import Model, Workload

# The most scores that are compared with a peer's.
COMPARED_SCORES = 50_000


@dataclass(frozen=True)
class PeerResult:
    seconds: float  # For the whole workload.
    pairs: int  # How many were timed.
    note: str
    scores: list[int | None] = field(default_factory=list)
    stopped: bool = False  # If so, `seconds` is a lower bound.

    def agrees_with(self, scores: list[int | None]) -> bool:
        # WFA2-lib's threads write in any order.
        return Counter(self.scores) == Counter(scores[: len(self.scores)])


# The best batch size and other flags found, and the pairs per second that they give end to end.
WFA_GPU_TUNING = {
    "short": (250_000, "-e 60 -t 32", 1.3e6),
    "kilo": (50_000, "-e 280 -t 128", 3e5),
    "hifi": (5000, "-e 1150 -t 256", 3e4),
    "noisy6k": (10_000, "-e 10000 -t 1024", 2700),
    "noisy": (10_000, "-e 10000 -t 1024", 2700),
    "noisy_231": (10_000, "-e 5000 -t 1024", 2700),
    "illumina": (250_000, "-e 60 -t 32", 1.3e6),
    "hifi_human": (4090, "-e 1600 -t 256", 2e4),
    "clr": (5000, "-e 14000 -t 1024", 2200),
    "one_pair": (1, "", 3),
}


@cache
def time_wfa_gpu_startup(binary: Path, pair: Path, limit: float) -> float:
    return min(run([binary, "-i", pair, "-x"], limit).seconds for _ in range(2))


def time_wfa_gpu(bench: Bench, workload: Workload) -> PeerResult | None:
    """WFA-GPU's whole process, if it is given and takes the workload."""
    if bench.wfa_gpu is None or workload.name not in WFA_GPU_TUNING:
        return None
    batch, flags, rate = WFA_GPU_TUNING[workload.name]
    pairs = min(workload.pairs, batch * math.ceil(rate * bench.peer_seconds / batch))
    with bench.write_input(workload.take_prefix(pairs)) as path:
        output = bench.scratch / "out"
        command = [bench.wfa_gpu, "-i", path, *workload.model.get_flags(), "-x", "-o", output]
        finished = run([*command, "-b", min(batch, pairs), *flags.split()], bench.peer_timeout)
        scores = read_first_scores(output, COMPARED_SCORES)
    factor = workload.pairs / pairs
    start = 0.0
    if factor > 1:  # Starting CUDA is paid only once, however many pairs there are.
        pair = bench.scratch / "one_pair.seq"
        pair.write_text(f">{'ACGT' * 40}\n<{'ACGT' * 40}\n")
        start = time_wfa_gpu_startup(bench.wfa_gpu, pair, bench.peer_timeout)
    align_seconds = float(re.findall(r"Wall time: ([\d.]+)s", finished.stdout)[0]) * factor
    seconds = start + (finished.seconds - start) * factor
    return PeerResult(seconds, pairs, f"align phase {align_seconds:.3g} s", scores)


def get_wfa2_flags(model: Model) -> list[str]:
    """Its fastest exact algorithm for the model."""
    values = ",".join(map(str, (-model.match, *model.penalties)))
    if values == "0,1,0,1":
        flags = ["-a", "edit-wfa"]
    elif len(model.penalties) == 3:
        flags = ["-a", "gap-affine-wfa", "--affine-penalties", values]
    else:
        flags = ["-a", "gap-affine2p-wfa", "--affine2p-penalties", values]
    if model.free_ends:  # It reads 1.0 as the whole sequence.
        limits = ",".join("1.0" if end == "all" else str(end) for end in model.free_ends)
        flags += ["--wfa-span", f"ends-free,{limits}"]
    return [*flags, "--wfa-heuristic", "none"]


def parse_wfa2_seconds(finished: ProcessResult) -> float:
    """Its time inside the aligner: one thread's own timer, or the parallel region's."""
    times = {
        name: float(value) * {"m": 60, "s": 1, "ms": 1e-3, "us": 1e-6, "ns": 1e-9}[unit]
        for name, value, unit in re.findall(r"Time\.(\w+) +([\d.]+) (\w+)", finished.stderr)
    }
    return times.get("Alignment", times["Benchmark"])


def time_wfa2(bench: Bench, workload: Workload) -> PeerResult | None:
    """The align phase of WFA2-lib's align_benchmark, with CIGARs, in its faster exact mode."""
    if bench.wfa2 is None or workload.paf:
        return None
    model = workload.model
    command = [bench.wfa2, *get_wfa2_flags(model), "-t", bench.threads]
    # A prefix is made of whole copies of a real set, or of one pair for each thread.
    step = len(replace(workload, model=Model()).read_known_scores(bench.sources)) or bench.threads

    def round_prefix(pairs: float) -> Workload:
        if workload.tail:  # No prefix represents a mixture.
            return workload
        return workload.take_prefix(min(workload.pairs, math.ceil(pairs / step) * step))

    def extrapolate(seconds: float, part: Workload) -> float:
        return seconds * workload.total_pairs / part.total_pairs

    # A small run without CIGARs gives the scores and tells how large the timed prefix can be.
    part = round_prefix(min(workload.pairs / 400, COMPARED_SCORES - step))
    scores: list[int | None] = []
    try:
        with bench.write_input(part) as path:
            output = bench.scratch / "out"
            trial = run(
                [*command, "-i", path, "--wfa-score-only", "-o", output], bench.peer_timeout
            )
            # It has given wrong optima for a bonus with free ends, and has no score for N.
            is_comparable = not (model.match and model.free_ends) and not (
                model.preset and workload.real_set
            )
            if part.total_pairs <= COMPARED_SCORES and is_comparable:
                scores = read_first_scores(output, COMPARED_SCORES)
        if "edit-wfa" in command:
            scores = [-abs(score or 0) for score in scores]
        wall = 2 * trial.seconds  # CIGARs about double it.
        while True:
            part = round_prefix(part.pairs * max(1, bench.peer_seconds / wall))
            with bench.write_input(part) as path:
                finished, memory_mode = run_fastest_wfa2_mode(bench, [*command, "-i", path], model)
            wall = finished.seconds
            if part.pairs == workload.pairs or wall > bench.peer_seconds / 4:
                break
    except RunTimeoutError as error:
        bound = extrapolate(bench.peer_timeout, part)
        return PeerResult(bound, part.total_pairs, str(error), scores, stopped=True)
    return PeerResult(
        extrapolate(parse_wfa2_seconds(finished), part), part.total_pairs, memory_mode, scores
    )


def run_fastest_wfa2_mode(
    bench: Bench, command: list[object], model: Model
) -> tuple[ProcessResult, str]:
    # Its bidirectional mode needs little memory, but does not take free ends.
    low_memory_mode = "low" if model.free_ends else "ultralow"
    runs = [(run([*command, "--wfa-memory", low_memory_mode], bench.peer_timeout), low_memory_mode)]
    limit = 1.2 * runs[0][0].seconds + 0.05
    half_of_memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") // 2
    with suppress(RunError):  # The full-memory mode was slower, or ran out of memory.
        runs.append((run([*command, "--wfa-memory", "high"], limit, half_of_memory), "high"))
    return min(runs, key=lambda timed: parse_wfa2_seconds(timed[0]))
