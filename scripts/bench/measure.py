"""Times wavetile on a written workload, and compares its results with every other source."""

import json
import shlex
import statistics
import sys
import zlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from bench import Bench, read_first_scores
from peers import COMPARED_SCORES, PeerResult, time_wfa2, time_wfa_gpu
from process import RunError, run
from report import Row
from workloads import Workload


@dataclass(frozen=True)
class Measurement:
    row: Row
    scores: list[int | None] = field(default_factory=list)


def time_runs(bench: Bench, command: Sequence[object], output: Path) -> tuple[Row, int]:
    """Returns the measurements, and the number of lines in `output`."""
    runs = []
    for _ in range(bench.repeats):
        output.unlink(missing_ok=True)  # Freeing the last output is not part of a run.
        runs.append(run(command, bench.timeout))
    best = min(runs, key=lambda finished: finished.seconds)
    if bench.flags:  # They may request a log.
        print(best.stderr, end="", file=sys.stderr)
    output.touch()
    checksum = lines = 0
    with output.open("rb") as file:
        for block in iter(partial(file.read, 1 << 20), b""):
            checksum = zlib.crc32(block, checksum)
            lines += block.count(b"\n")
    row = {
        "seconds": best.seconds,
        "median_seconds": statistics.median(finished.seconds for finished in runs),
        "peak_bytes": float(max(finished.peak_bytes for finished in runs)),
        "checksum": f"{checksum:08x}",
    }
    return row, lines


def time_command(bench: Bench, workload: Workload, path: Path, template: str) -> Row:
    output = bench.scratch / "out"
    input_flags = workload.get_input_flags(path)
    values = {
        "input": [str(path)],
        "inputs": input_flags,
        "scoring": workload.model.get_flags(),
        "flags": bench.flags,
        "output": [str(output)],
    }
    if workload.paf:
        values |= {"paf": input_flags[1:2], "queries": input_flags[3:4], "targets": input_flags[5:]}
    for name, words in values.items():
        template = template.replace(f"{{{name}}}", shlex.join(words))
    return time_runs(bench, ["bash", "-o", "pipefail", "-c", template], output)[0]


def time_process(bench: Bench, workload: Workload, path: Path, binary: Path) -> Measurement:
    output = bench.scratch / "out"
    command = [binary, *workload.get_input_flags(path), *workload.model.get_flags(), "-x"]
    command += ["--format", "sam"] if workload.reference and "--format" not in bench.flags else []
    row, lines = time_runs(bench, [*command, "-o", output, *bench.flags], output)
    if workload.paf or "--format" in bench.flags:
        return Measurement(row)
    if lines != workload.total_pairs:
        raise RunError(f"{lines} lines for {workload.total_pairs} pairs")
    return Measurement(row, read_first_scores(output, COMPARED_SCORES))


def time_warm(
    bench: Bench, workload: Workload, path: Path, tool: Path, flags: Sequence[object] = ()
) -> Measurement:
    scores = bench.scratch / "scores"
    command = [tool, "warm", path, *workload.model.get_flags(), "-x", "--device", bench.device]
    command += ["-j", bench.threads, "--repeats", bench.repeats]
    command += ["--scores", scores, "--score-count", COMPARED_SCORES, *flags, *bench.flags]
    finished = run(command, bench.timeout)
    print(finished.stderr, end="", file=sys.stderr)
    row = json.loads(finished.stdout)
    row["pairs_per_second"] = float(row["pairs_per_second"])
    row["cells_per_second"] = row["ideal_cells"] / (row["gpu_seconds"] or row["seconds"])
    row["cells_to_ideal"] = row["cells"] / row["ideal_cells"] if row["ideal_cells"] else None
    return Measurement(row, read_first_scores(scores, COMPARED_SCORES))


Timer = Callable[[Bench, Workload, Path, Path], Measurement]
Peer = Callable[[Bench, Workload], PeerResult | None]
WFA2: dict[str, Peer] = {"wfa2": time_wfa2}
BOTH_PEERS: dict[str, Peer] = {"wfa_gpu": time_wfa_gpu} | WFA2


def compare_binaries(
    bench: Bench,
    workload: Workload,
    path: Path,
    timer: Timer,
    binaries: list[Path],
    peers: dict[str, Peer],
) -> Iterator[Row]:
    """A row for each binary. Its errors are a failed run, a wrong score, or differing bytes."""
    shared: Row = {"workload": workload.name, "pairs": workload.total_pairs}
    notes = []
    timed: dict[str, PeerResult] = {}
    for name, peer in peers.items():
        try:
            result = peer(bench, workload)
        except RunError as error:
            notes.append(f"{name}: {error}")
            continue
        if result:
            timed[name] = result
            notes.append(f"{name} on {result.pairs} pairs: {result.note}")
            shared |= {f"{name}_seconds": result.seconds, f"{name}_stopped": result.stopped}
    known = workload.read_known_scores(bench.sources)
    checksums = set()
    for binary in binaries:
        row: Row = shared | {"binary": str(binary), "errors": [], "notes": list(notes)}
        if len(binaries) > 1:
            row["notes"].insert(0, str(binary))
        try:
            measured = timer(bench, workload, path, binary)
        except RunError as error:
            yield row | {"errors": [f"FAILED: {error}"]}
            continue
        row |= measured.row
        row |= {f"{name}_ratio": result.seconds / row["seconds"] for name, result in timed.items()}
        agreed = {
            name: peer.agrees_with(measured.scores) for name, peer in timed.items() if peer.scores
        }
        if known and measured.scores:
            agreed["known"] = all(
                known[i % len(known)] in (score, None) for i, score in enumerate(measured.scores)
            )
        row["agrees_with"] = ",".join(name for name in agreed if agreed[name]) or "nothing"
        row["errors"] += [f"SCORES DIFFER from {name}" for name in agreed if not agreed[name]]
        checksums.add(row["checksum"])
        if len(checksums) > 1:
            row["errors"].append("BYTES DIFFER between binaries")
        yield row
