"""Runs the command and other tools, and reads what they write."""

import os
import re
import subprocess
from collections import namedtuple
from pathlib import Path

COMMAND = os.environ["WAVETILE_COMMAND"]
PROJECT = Path(__file__).resolve().parents[2]
PAF_INPUT = ("--paf", "in.paf", "-Q", "reads.fq", "-T", "ref.fa")
KEPT_SPANS = (*PAF_INPUT, "--keep-spans")
USAGE, INPUT, OUTPUT, LIMIT = 2, 3, 4, 6

Sam = namedtuple("Sam", "name flag target position quality cigar bases qualities tags")


def run_program(*words, stdin=b"", status=0, **options):
    process = subprocess.run(
        [str(word) for word in words], input=stdin, capture_output=True, check=False, **options
    )
    assert process.returncode == status, process.stderr.decode(errors="replace")
    return process


def run_aligner(*arguments, **options):
    return run_program(COMMAND, "-q", "-j", 2, *arguments, **options).stdout.decode()


def get_error_message(*arguments, status=INPUT, **options):
    return run_program(COMMAND, *arguments, status=status, **options).stderr.decode(
        errors="replace"
    )


def run_shell(script, **options):
    """Runs a script as a user would type it, with the command on the PATH."""
    path = f"{Path(COMMAND).parent}{os.pathsep}{os.environ['PATH']}"
    return run_program(
        "bash", "-euo", "pipefail", "-c", script, env={**os.environ, "PATH": path}, **options
    )


def run_samtools(*arguments):
    process = run_program("samtools", *arguments)
    assert process.stderr == b""
    return process.stdout.decode()


def parse_rows(text):
    return [line.split("\t") for line in text.splitlines()]


def parse_tags(fields):
    return {field[:2]: field[5:] for field in fields}


def parse_cigar(cigar):
    return [(int(length), kind) for length, kind in re.findall(r"(\d+)(\D)", cigar)]


def sum_lengths(cigar, kinds):
    return sum(length for length, kind in parse_cigar(cigar) if kind in kinds)


def merge_columns(cigar):
    """The CIGAR with M for each run of = and X."""
    return re.sub(r"(\d+[=X])+", lambda run: f"{sum_lengths(run[0], '=X')}M", cigar)


def parse_records(sam):
    return [
        Sam(f[0], int(f[1]), f[2], int(f[3]), int(f[4]), f[5], f[9], f[10], parse_tags(f[11:]))
        for f in parse_rows(sam)
        if not f[0].startswith("@")
    ]


def get_header_lines(sam, kind):
    return [line for line in sam.splitlines() if line.startswith(kind)]


def assert_samtools_agrees(path, reference="ref.fa"):
    """samtools sorts and indexes the file without a warning, and computes the same NM and MD."""
    run_samtools("quickcheck", path)
    run_samtools("sort", "-o", "sorted.bam", path)
    run_samtools("index", "sorted.bam")
    records = parse_records(run_samtools("view", "sorted.bam"))
    run_samtools("view", "-x", "NM", "-x", "MD", "-o", "bare.bam", "sorted.bam")
    assert parse_records(run_samtools("calmd", "bare.bam", reference)) == records
