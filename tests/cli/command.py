"""Runs the command, and makes input whose results are known."""

import os
import random
import select
import struct
import subprocess
import zlib
from contextlib import contextmanager
from pathlib import Path

USAGE, INPUT, OUTPUT, DEVICE, LIMIT = 2, 3, 4, 5, 6
DATA = Path(__file__).resolve().parents[2] / "data"
# Only so that a hang fails the test.
TIMEOUT_SECONDS = 120


def make_command_line(arguments, program="WAVETILE"):
    return [os.environ[program], *(arguments.split() if isinstance(arguments, str) else arguments)]


def run(arguments, stdin=b"", code=0, program="WAVETILE", **options):
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **options}
    process = subprocess.run(
        make_command_line(arguments, program),
        input=stdin,
        timeout=TIMEOUT_SECONDS,
        check=False,
        **options,
    )
    assert code in (None, process.returncode), process.stderr
    return process


@contextmanager
def started(arguments, **options):
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen(
        make_command_line(arguments), bufsize=0, **{**pipes, **options}
    ) as process:
        try:
            yield process
        finally:
            process.kill()


def read_line(stream):
    assert select.select([stream], [], [], TIMEOUT_SECONDS)[0]
    return stream.readline()


def save(name, content):
    Path(name).write_bytes(content)
    return name


def bgzf_blocks(text, size=60_000):
    """The last block is the empty one that marks the end."""
    blocks = []
    for part in [*(text[i : i + size] for i in range(0, len(text), size)), b""]:
        body = zlib.compress(part, 1)[2:-4] + struct.pack("<II", zlib.crc32(part), len(part))
        header = bytes.fromhex("1f8b08040000000000ff060042430200")
        blocks.append(header + struct.pack("<H", len(body) + 17) + body)
    return blocks


class Pairs:
    """Each differs in one base, which no gap can explain more cheaply."""

    def __init__(self, count):
        generator = random.Random(count)
        self.sequences = []
        self.lines = []
        for _ in range(count):
            sizes = generator.randint(1, 150), generator.randint(1, 150)
            left, right = (bytes(generator.choices(b"ACGT", k=size)) for size in sizes)
            self.sequences.append((left + b"A" + right, left + b"C" + right))
            self.lines.append(b"-2\t%dM1X%dM\n" % sizes)
        self.seq = b"".join(b">%s\n<%s\n" % pair for pair in self.sequences)
        self.output = b"".join(self.lines)

    def fasta(self, *sides):
        return b"".join(
            b">r\n%s\n%s\n" % (pair[side][:70], pair[side][70:])
            for pair in self.sequences
            for side in sides
        )

    def fastq(self, *sides):
        return b"".join(
            b"@r\n%s\n+\n%s\n" % (pair[side], b"@" * len(pair[side]))
            for pair in self.sequences
            for side in sides
        )
