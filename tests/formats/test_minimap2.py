import gzip
from pathlib import Path

import pytest
from driver import (
    assert_samtools_agrees,
    parse_records,
    parse_rows,
    parse_tags,
    run_aligner,
    run_program,
    run_samtools,
    run_shell,
)
from simulation import MAP_ONT, Case, extract_spans, format_fastq, rescore_cigar


@pytest.fixture(params=["simulated", "real"])
def sequences(request):
    """Provides reads.fq.gz and ref.fa, and gives their sequences."""
    if request.param == "simulated":
        case = Case(seed=6, reads=25, length=1000)
        case.write()
        Path("reads.fq.gz").write_bytes(gzip.compress(format_fastq(case.reads).encode()))
        return case.reads, case.targets
    request.getfixturevalue("pipeline")
    lines = gzip.decompress(Path("reads.fq.gz").read_bytes()).decode().splitlines()
    reads = {
        name[1:].split()[0]: bases for name, bases in zip(lines[::4], lines[1::4], strict=True)
    }
    name, *bases = Path("ref.fa").read_text().splitlines()
    return reads, {name[1:].split()[0]: "".join(bases).upper()}


def test_from_minimap2_to_a_sorted_bam(sequences):
    run_shell(
        "minimap2 -x map-ont --paf-no-hit ref.fa reads.fq.gz"
        " | wfa.affine.gpu --paf - -Q reads.fq.gz -T ref.fa -x --format bam"
        " | samtools sort -o out.bam"
    )
    assert_samtools_agrees("out.bam")
    primaries = parse_records(run_samtools("view", "-F", "0x900", "out.bam"))
    assert sorted(record.name for record in primaries) == sorted(sequences[0])
    lines = run_program("samtools", "fastq", "out.bam").stdout.decode().splitlines()
    assert {name[1:]: b for name, b in zip(lines[::4], lines[1::4], strict=True)} == sequences[0]


def test_realigning_never_scores_below_minimap2(sequences):
    run_shell(
        "minimap2 -c -x map-ont ref.fa reads.fq.gz > all.paf; head -n 60 all.paf > theirs.paf"
    )
    theirs = parse_rows(Path("theirs.paf").read_text())
    arguments = ("--paf", "theirs.paf", "-Q", "reads.fq.gz", "-T", "ref.fa", "--preset", "map-ont")
    assert len(theirs) > 20
    for their, our in zip(theirs, parse_rows(run_aligner(*arguments, "--keep-spans")), strict=True):
        spans = extract_spans(their, *sequences)
        score = int(parse_tags(our[12:])["AS"])
        assert score == rescore_cigar(parse_tags(our[12:])["cg"], *spans, **MAP_ONT)
        assert score >= rescore_cigar(parse_tags(their[12:])["cg"], *spans, **MAP_ONT)
