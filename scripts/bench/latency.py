"""Times warm calls, with CIGARs, through C++, C and Python on a .seq file.

It prints the median latency of small batches, then the throughput of C++ and Python on the whole
file. The wavetile package must be importable.
"""

import argparse
import json
import statistics
import time
from pathlib import Path

import wavetile
from process import resolve_program, run

BATCH_SIZES = (1, 100, 10_000)
TIMEOUT_SECONDS = 600


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("input", type=Path, help="a clean, uncompressed .seq file")
    add("--device", choices=["auto", "cpu", "gpu"], default="gpu")
    add("--repeats", type=int, default=51, help="of a small batch (default: %(default)s)")
    add("--file-repeats", type=int, default=5, help="of the whole file (default: %(default)s)")
    built_tools = Path(__file__).resolve().parents[2] / "build/scripts/bench"
    add(
        "--tools", type=resolve_program, default=built_tools, help="the directory of wavetile-bench"
    )
    return parser.parse_args()


def time_native(*command: object) -> float:
    return float(json.loads(run(command, TIMEOUT_SECONDS).stdout)["median_seconds"])


def main() -> None:
    arguments = parse_arguments()
    path, device = arguments.input, arguments.device
    with path.open() as lines:
        sequences = [line[1:].rstrip() for line in lines]
    queries, targets = sequences[::2], sequences[1::2]
    aligner = wavetile.Aligner(cigar=True, device=device)
    aligner.warm_up()

    def time_cpp(count: int, repeats: int) -> float:
        options = ("-x", "--device", device, "-n", count, "--repeats", repeats)
        return time_native(arguments.tools / "wavetile-bench", "warm", path, *options)

    def time_c(count: int, repeats: int) -> float:
        return time_native(arguments.tools / "wavetile-latency-c", path, count, repeats, device)

    def time_python_with_and_without_freeing(count: int, repeats: int) -> tuple[float, float]:
        """A call includes making the array of scores."""
        batch = queries[:count], targets[:count]
        freed, kept = [], []
        for _ in range(repeats):
            start = time.perf_counter()
            results = aligner.align(*batch)
            _scores = results.scores
            kept.append(time.perf_counter() - start)
            del results
            freed.append(time.perf_counter() - start)
        return statistics.median(freed), statistics.median(kept)

    def time_python(count: int, repeats: int) -> float:
        return time_python_with_and_without_freeing(count, repeats)[0]

    print("| Pairs | C++ | C | Python |\n|---|---|---|---|")
    for size in BATCH_SIZES:
        if size <= len(queries):
            cells = (
                f"{timer(size, arguments.repeats) * 1e3:.3f} ms"
                for timer in (time_cpp, time_c, time_python)
            )
            print(f"| {size:,} | {' | '.join(cells)} |", flush=True)

    total = len(queries)
    native = time_cpp(total, arguments.file_repeats)
    freed, kept = time_python_with_and_without_freeing(total, arguments.file_repeats)
    print(f"\n{total:,} pairs: C++ {total / native:,.0f} pairs/s. Python takes", end=" ")
    print(f"{freed / native:.2f} times as long, or {kept / native:.2f} before freeing its results.")


if __name__ == "__main__":
    main()
