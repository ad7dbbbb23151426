"""Unaligned BAM and CRAM in place of FASTQ."""

import shutil
import subprocess

import pytest
from command import INPUT, run, save

pytestmark = pytest.mark.skipif(not shutil.which("samtools"), reason="needs samtools")


def convert(sam, kind="bam"):
    command = ["samtools", "view", "--no-PG", "-O", kind, "-"]
    return subprocess.run(command, input=sam, capture_output=True, check=True).stdout


def format_record(name, bases, flag=4, qualities=None, tags=b""):
    qualities = qualities or b"5" * len(bases)
    return b"%s\t%d\t*\t0\t0\t*\t*\t0\t0\t%s\t%s%s\n" % (name, flag, bases, qualities, tags)


def format_queries(pairs):
    return b"@HD\tVN:1.6\n" + b"".join(
        format_record(b"r%d" % i, query, qualities=None if i % 3 else b"*")
        for i, (query, _) in enumerate(pairs.sequences)
    )


@pytest.mark.parametrize("kind", ["bam", "cram"])
@pytest.mark.parametrize("name", ["reads", "-"])
@pytest.mark.parametrize("threads", [1, 4])
def test_reads_with_and_without_qualities(many, kind, name, threads):
    content = convert(format_queries(many), kind)
    save("reads", content)
    save("t", many.fasta(1))
    done = run(f"-Q {name} -T t -x -j {threads}", content)
    assert done.stdout == many.output
    assert b"marker" not in done.stderr


def test_reverse_flag_mates_and_secondary_records():
    records = [
        format_record(b"a", b"AACG", flag=4 + 16, qualities=b"1234"),
        format_record(b"a", b"TT", flag=4 + 256),
        format_record(b"b", b"CGTT", flag=77),
        format_record(b"b", b"CGTT", flag=141),
    ]
    save("reads", convert(b"@HD\tVN:1.6\n" + b"".join(records)))
    save("t", b">t\nCGTT\n")
    lines = run("-Q reads -T t --one-target --format sam").stdout.splitlines()
    fields = [line.split(b"\t") for line in lines if not line.startswith(b"@")]
    assert [record[9:11] for record in fields] == [[b"CGTT", b"4321"], *[[b"CGTT", b"5555"]] * 2]
    paf = run("-Q reads -T t --one-target --format paf").stdout
    assert [line.split()[0] for line in paf.splitlines()] == [b"a", b"b/1", b"b/2"]


@pytest.mark.parametrize("kind", ["bam", "cram"])
@pytest.mark.parametrize("name", ["reads", "-"])
@pytest.mark.parametrize("threads", [1, 4])
def test_truncation_is_an_error(many, kind, name, threads):
    content = convert(format_queries(many), kind)
    save("t", many.fasta(1))
    marker_size = {"bam": 28, "cram": 38}[kind]
    for size in (30, len(content) // 2, len(content) - marker_size - 1):
        save("reads", content[:size])
        error = run(f"-Q {name} -T t -j {threads}", content[:size], INPUT).stderr
        assert b"truncated or corrupt" in error
    save("reads", content[:-marker_size])
    done = run(f"-Q {name} -T t -x -j {threads}", content[:-marker_size], None)
    if kind == "bam":
        assert (done.returncode, done.stdout) == (0, many.output)
        assert b"end-of-file marker is missing" in done.stderr
    else:
        assert done.returncode == INPUT


def test_aligned_records_and_other_options_are_rejected():
    sam = b"@SQ\tSN:t\tLN:4\nr\t0\tt\t1\t60\t4M\t*\t0\t0\tACGT\t*\n"
    save("reads", convert(sam))
    save("t", b">t\nACGT\n")
    assert b"record 1 is aligned" in run("-Q reads -T t", code=INPUT).stderr
    assert b"the file is BAM or CRAM" in run("-i reads", code=INPUT).stderr
