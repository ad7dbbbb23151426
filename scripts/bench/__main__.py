"""Times wavetile and its peers, checks that their scores agree, and prints a table."""

import argparse
import os
import shlex
import sys
import tempfile
from dataclasses import fields
from pathlib import Path

from bench import Bench
from process import resolve_program
from report import print_report
from suites import SUITES
from workloads import MODELS

ROOT = Path(__file__).resolve().parents[2]


def parse_arguments() -> argparse.Namespace:
    suites = "\n".join(f"  {name:10}{suite.summary}" for name, suite in SUITES.items())
    parser = argparse.ArgumentParser(
        prog="python3 scripts/bench",
        description=__doc__,
        epilog=f"suites:\n{suites}",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    add = parser.add_argument
    add("suite", choices=SUITES)
    add("workloads", nargs="*", help="default: the suite's main ones")
    add("--wavetile", type=resolve_program, nargs="+", default=[ROOT / "bin/wfa.affine.gpu"])
    add(
        "--tool",
        type=resolve_program,
        nargs="+",
        default=[ROOT / "build/scripts/bench/wavetile-bench"],
    )
    add("--wfa-gpu", type=resolve_program, help="WFA-GPU's wfa.affine.gpu")
    add(
        "--wfa2",
        type=resolve_program,
        help="WFA2-lib's align_benchmark, built with BUILD_WFA_PARALLEL=1",
    )
    add("--data", type=Path, default=os.environ.get("WAVETILE_DATA"), help="the real sets")
    add("--scratch", type=Path, default="/dev/shm", help="needs 8 GB (default: %(default)s)")
    add("--inputs", type=Path, help="keep inputs as INPUTS/WORKLOAD/pairs.seq, and reuse them")
    add(
        "--command",
        action="append",
        default=[],
        help="a shell command for the command suite, with the placeholders {inputs} {scoring} "
        "{flags} {output}, and {input} or {paf} {queries} {targets}; may be repeated",
    )
    add("--json", type=Path, help="also write the rows here")
    add("--flags", type=shlex.split, default=[], help="more for wavetile, as in --flags='-t 256'")
    add("--device", choices=["auto", "cpu", "gpu"], default="gpu", help="of warm calls")
    add("--threads", type=int, default=len(os.sched_getaffinity(0)), help="of warm calls and WFA2")
    add("--scale", type=float, default=1, help="multiplies the number of pairs")
    add("--pairs", type=int, help="sets the number of pairs")
    add("--repeats", type=int, default=3, help="the best is reported (default: %(default)s)")
    add("--timeout", type=float, default=20, help="seconds for one process of wavetile")
    add("--peer-seconds", type=float, default=0.5, help="about how long a peer's prefix takes")
    add("--peer-timeout", type=float, default=20, help="seconds for one process of a peer")
    add("--models", nargs="+", choices=MODELS, default=list(MODELS), help="of the models suite")
    add("--widths", type=int, nargs="+", default=[0], help="of the band suite; 0 chooses")
    arguments = parser.parse_intermixed_args()
    allowed = SUITES[arguments.suite].allowed_workloads
    if unknown := [name for name in arguments.workloads if name not in allowed]:
        parser.error(f"unknown workload {unknown[0]}; choose from {' '.join(allowed)}")
    if min(arguments.scale, arguments.repeats, arguments.threads, arguments.peer_seconds) <= 0:
        parser.error("--scale, --repeats, --threads and --peer-seconds must be positive")
    return arguments


def main() -> int:
    arguments = parse_arguments()
    suite = SUITES[arguments.suite]
    try:
        with tempfile.TemporaryDirectory(prefix="wavetile-", dir=arguments.scratch) as scratch:
            arguments.scratch = Path(scratch)
            bench = Bench(**{field.name: getattr(arguments, field.name) for field in fields(Bench)})
            rows = suite.run(bench, arguments.workloads)
            return 0 if print_report(rows, suite.columns.split(), arguments.json) else 1
    except OSError as error:
        print(f"bench: {error}", file=sys.stderr)
        return 2


if __name__ == "__main__":
    sys.exit(main())
