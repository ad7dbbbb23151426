"""Reads that share a name: mates, and a read that the input has twice."""

import gzip
import random
from pathlib import Path

import pytest
from driver import PAF_INPUT, get_error_message, parse_records, run_aligner, run_shell
from simulation import (
    Case,
    format_fasta,
    format_fastq,
    format_table,
    make_random_bases,
    reverse_complement,
)

SAM = (*PAF_INPUT, "--format", "sam")
TARGET = make_random_bases(random.Random(12), 1000)
STARTS = {"a": (0, 200), "b": (400, 600)}
FIRST_MATES = {name: TARGET[start : start + 100] for name, (start, _) in STARTS.items()}
SECOND_MATES = {name: reverse_complement(TARGET[s : s + 100]) for name, (_, s) in STARTS.items()}
CONCATENATED = format_fastq(FIRST_MATES) + format_fastq(SECOND_MATES)

with_compression = pytest.mark.parametrize("is_compressed", [False, True])


def write_reads(text, is_compressed):
    Path("reads.fq").write_bytes(gzip.compress(text.encode()) if is_compressed else text.encode())


def write_mate_lines(suffixes=("/1", "/2")):
    Path("ref.fa").write_text(format_fasta({"t": TARGET}))
    lines = [
        [name + suffix, 100, 0, 100, strand, "t", 1000, start, start + 100, 100, 100, 60]
        for name, starts in STARTS.items()
        for suffix, strand, start in zip(suffixes, "+-", starts, strict=True)
    ]
    Path("in.paf").write_text(format_table(lines))


@with_compression
@pytest.mark.parametrize(
    "reads",
    [
        CONCATENATED,
        "".join(
            format_fastq({n: mates[n]}) for n in STARTS for mates in (FIRST_MATES, SECOND_MATES)
        ),
        format_fastq(FIRST_MATES).replace(" note", "/1")
        + format_fastq(SECOND_MATES).replace(" note", "/2"),
    ],
    ids=["concatenated", "interleaved", "suffixed"],
)
def test_each_mate_is_aligned_with_its_own_bases(reads, is_compressed):
    write_mate_lines()
    write_reads(reads, is_compressed)
    assert [(r.name, r.flag, r.position, r.cigar) for r in parse_records(run_aligner(*SAM))] == [
        ("a/1", 0, 1, "100="),
        ("a/2", 16, 201, "100="),
        ("b/1", 0, 401, "100="),
        ("b/2", 16, 601, "100="),
    ]


@with_compression
@pytest.mark.parametrize(
    ("suffixes", "reads", "cause"),
    [
        (("/1", "/2"), format_fastq(FIRST_MATES), "in.paf:2: the query 'a/2' is not in reads.fq"),
        (("", ""), CONCATENATED, "the name 'a' is duplicated"),
        (("/1", ""), CONCATENATED, "in.paf:2: the query 'a' matches several records"),
        (("/1", "/2"), CONCATENATED * 2, "in.paf:1: the query 'a/1' matches several records"),
    ],
    ids=["one file", "no suffix", "one suffix", "four records"],
)
def test_an_ambiguous_mate_is_refused(suffixes, reads, cause, is_compressed):
    write_mate_lines(suffixes)
    write_reads(reads, is_compressed)
    message = get_error_message(*SAM)
    assert cause in message
    assert "for paired reads" in message


@with_compression
@pytest.mark.parametrize("paf", ["in.paf", "<(cat in.paf)"])
@pytest.mark.parametrize("is_adjacent", [False, True])
def test_a_read_that_appears_twice_has_its_records_once(is_adjacent, paf, is_compressed):
    case = Case(seed=13, reads=10, length=600)
    case.write()
    script = (
        "minimap2 --paf-no-hit ref.fa reads.fq > in.paf;"
        f"wfa.affine.gpu --paf {paf} -Q reads.fq -T ref.fa --format sam"
    )
    expected = parse_records(run_shell(script).stdout.decode())
    texts = [format_fastq({name: bases}) for name, bases in case.reads.items()]
    write_reads("".join([text * 2 for text in texts] if is_adjacent else texts * 2), is_compressed)
    assert parse_records(run_shell(script).stdout.decode()) == expected
