import itertools
import os
from pathlib import Path

import pytest
from command import LIMIT, bgzf_blocks, run, save

pytestmark = pytest.mark.skipif(
    "WAVETILE_THREAD_FAULTS" not in os.environ, reason="needs the library that injects failures"
)


@pytest.mark.parametrize(
    "arguments",
    [
        "-i in.seq -x",
        "-i in.seq.gz --format sam",
        "--paf in.paf -Q q.fa -T t.fa --format sam",
        "--paf in.paf -Q q.fa -T t.fa --format cram",
        "-Q unaligned.bam -T t.fa",
        "--realign aligned.bam -T t.fa",
        "--realign - -T t.fa",
        "--realign aligned.sam -T t.fa",
    ],
)
def test_failure_to_create_any_thread_is_a_limit_error(few, arguments):
    # The blank lines make several chunks, for each of which the pipeline adds threads.
    save("in.seq", (b"\n" * (1 << 20)).join([few.seq] * 3))
    save("in.seq.gz", b"".join(bgzf_blocks(few.seq)))
    for name, side in (("q.fa", 0), ("t.fa", 1)):
        save(name, b"".join(b">%d\n%s\n" % (i, p[side]) for i, p in enumerate(few.sequences)))
    line = b"%d\t%d\t0\t2\t+\t%d\t%d\t0\t2\t0\t0\t0\n"
    save(
        "in.paf", b"".join(line % (i, len(q), i, len(t)) for i, (q, t) in enumerate(few.sequences))
    )
    for name in ("aligned.bam", "aligned.sam"):
        run(f"--paf in.paf -Q q.fa -T t.fa --keep-spans -o {name}")
    run("-Q q.fa -T t.fa --max-score 1 -o unaligned.bam")
    stdin = Path("aligned.bam").read_bytes() if " - " in arguments else b""
    arguments += " -j 3 -o out"
    run(arguments, stdin)

    def read_output():
        # The codecs that htslib chooses for CRAM depend on the timing of its threads.
        return (
            run("--realign out -T t.fa").stdout if "cram" in arguments else Path("out").read_bytes()
        )

    expected = read_output()
    inputs = set(os.listdir()) - {"out"}

    def run_with_fault(variable, index):
        Path("out").unlink(missing_ok=True)
        variables = {"LD_PRELOAD": os.environ["WAVETILE_THREAD_FAULTS"], variable: str(index)}
        process = run(arguments, stdin, code=None, env=os.environ | variables)
        if process.returncode == 0:
            assert read_output() == expected
        else:
            assert process.returncode == LIMIT, process.stderr
            assert b"cannot start a thread" in process.stderr
            assert set(os.listdir()) == inputs
        return process.returncode

    for index in itertools.count(1):
        run_with_fault("WAVETILE_FAIL_THREAD", index)
        if run_with_fault("WAVETILE_FAIL_THREADS_FROM", index) == 0:
            break
    assert index > 2
