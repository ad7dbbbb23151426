"""Tags that are copied from the input, and the cs tag."""

import gzip
import random
from pathlib import Path

import pytest
from driver import (
    COMMAND,
    KEPT_SPANS,
    PAF_INPUT,
    get_header_lines,
    merge_columns,
    parse_records,
    parse_rows,
    parse_tags,
    run_aligner,
    run_program,
    run_samtools,
    run_shell,
)
from simulation import (
    format_fasta,
    format_fastq,
    format_table,
    make_random_bases,
    mutate_bases,
    reverse_complement,
    write_single_line_inputs,
)

SAM = (*PAF_INPUT, "--format", "sam")
EVERY_TYPE = [
    "MM:Z:C+m,0,1;",
    "ML:B:C,200,10",
    "MN:i:8",
    "BC:Z:AC GT",
    "XA:A:!",
    "XH:H:1AE3",
    "rq:f:0.5",
    "ts:i:-70000",
    "xi:i:4294967295",
    "sn:B:f,1.5,-2",
    "xs:B:s,-300",
    "xe:B:I",
    "ds:B:C,1,2",
    "ms:i:7",
    "rl:i:8",
]


def write_comment(comment):
    write_single_line_inputs("ACGTCCGA", "ACGTCCGA")
    Path("reads.fq").write_text(f"@q {comment}\nACGTCCGA\n+\nIIIIIIII\n")


def get_copied_tags(sam):
    (fields,) = (row for row in parse_rows(sam) if not row[0].startswith("@"))
    return fields[14:]  # After NM, AS and MD.


@pytest.mark.parametrize("is_compressed", [False, True])
@pytest.mark.parametrize(
    "arguments",
    [
        PAF_INPUT,
        ("-Q", "reads.fq", "-T", "ref.fa"),
        ("-Q", "reads.fq", "-T", "ref.fa", "--one-target"),
    ],
)
def test_tags_of_every_type_are_copied_from_a_comment(arguments, is_compressed):
    write_comment("\t".join([*EVERY_TYPE, "RG:Z:run1"]))
    if is_compressed:
        Path("reads.fq").write_bytes(gzip.compress(Path("reads.fq").read_bytes()))
    run_aligner(*arguments, "-o", "out.bam")
    sam = run_samtools("view", "-h", "out.bam")
    assert get_copied_tags(sam) == [*EVERY_TYPE, "RG:Z:run1"]
    assert get_header_lines(sam, "@RG") == ["@RG\tID:run1"]


@pytest.mark.parametrize(
    ("comment", "expected"),
    [
        ("1:N:0:ACGT", []),
        ("runid=7 ch=2 start=2020-01-01T10:00:00Z", []),
        ("a note\tBX:Z:ACGT-1", ["BX:Z:ACGT-1"]),
        ("BX:Z:ACGT-1 np:i:3", ["BX:Z:ACGT-1", "np:i:3"]),
        ("CO:Z:two words", ["CO:Z:two words"]),
        ("np:i:3\tnp:i:4", ["np:i:3"]),
        ("NM:i:9\tSA:Z:x,1,+,1M,0,0;\tMD:Z:1", []),
        ("a1:i:1x\ta2:i:4294967296\ta3:B:C,256\ta4:B:C,\ta5:H:F\ta6:A:xy\ta7:f:\ta8:B:", []),
    ],
)
def test_only_valid_tags_are_copied(comment, expected):
    write_comment(comment)
    assert get_copied_tags(run_aligner(*SAM)) == expected


def test_tags_are_copied_from_paf_once_and_without_chain_statistics():
    write_comment("MN:i:8")
    chain = ["tp:A:P", "cm:i:3", "s1:i:8", "s2:i:0", "dv:f:0.1", "rl:i:0"]
    line = [*Path("in.paf").read_text().split(), *chain, "MN:i:8", "MM:Z:C+m,0;", "RG:Z:a", "note"]
    line += ["ms:i:8", "de:f:0"]
    Path("in.paf").write_text(format_table([line]))
    sam = run_aligner(*SAM)
    assert get_copied_tags(sam) == ["MN:i:8", "MM:Z:C+m,0;", "RG:Z:a"]
    assert get_header_lines(sam, "@RG") == ["@RG\tID:a"]

    # A pipe's read groups are unknown when the header is written.
    process = run_program(COMMAND, "--paf", "-", *SAM[2:], stdin=format_table([line]).encode())
    assert get_copied_tags(process.stdout.decode()) == ["MN:i:8", "MM:Z:C+m,0;"]
    assert b"RG tags are dropped" in process.stderr


def test_paf_tags_are_dropped_by_name_and_type():
    write_comment("")
    line = [*Path("in.paf").read_text().split(), "ds:B:C,1", "ms:i:8", "cg:i:1"]
    Path("in.paf").write_text(format_table([line]))
    assert get_copied_tags(run_aligner(*SAM)) == ["ds:B:C,1", "cg:i:1"]
    assert parse_rows(run_aligner(*PAF_INPUT))[0][14:] == ["ds:B:C,1", "cg:Z:8="]


def test_float_tags_are_exact_from_bam_to_bam():
    write_comment("")
    values = [0.99987654, -1.17549435e-38, 1e-45, 3.4028235e38, 16777215.0]
    tags = [f"rq:f:{values[0]}", "sn:B:f," + ",".join(map(str, values)), "xf:B:f"]
    record = ["q", 4, "*", 0, 0, "*", "*", 0, 0, "ACGTCCGA", "*", *tags]
    Path("reads.sam").write_text("@HD\tVN:1.6\n" + format_table([record]))
    run_samtools("view", "-o", "reads.bam", "reads.sam")
    run_aligner("--paf", "in.paf", "-Q", "reads.bam", "-T", "ref.fa", "-o", "out.bam")
    old, new = (gzip.decompress(Path(name).read_bytes()) for name in ("reads.bam", "out.bam"))
    assert new.endswith(old[old.rindex(b"rqf") :])


def test_every_read_group_is_in_the_header_unless_one_is_forced():
    write_comment("RG:Z:first")
    with Path("reads.fq").open("a") as reads:
        reads.write(format_fastq({f"r{i}": "A" * 1000 for i in range(1200)}))
        reads.write("@last RG:Z:last\nA\n+\nI\n")
    assert get_header_lines(run_aligner(*SAM), "@RG") == ["@RG\tID:first", "@RG\tID:last"]
    sam = run_aligner(*SAM, "-R", r"@RG\tID:forced")
    assert get_header_lines(sam, "@RG") == ["@RG\tID:forced"]
    assert get_copied_tags(sam) == ["RG:Z:forced"]


@pytest.mark.parametrize("reads", ["reads.bam", "reads.cram", "<(cat reads.bam)"])
def test_unaligned_bam_keeps_its_tags_and_header_lines(reads):
    write_comment("")
    header = ["@RG\tID:run1\tSM:a\tPL:PACBIO", "@PG\tID:ccs\tPN:ccs", "@CO\ta note"]
    tags = [*EVERY_TYPE, "RG:Z:run1"]
    record = ["q", 4, "*", 0, 0, "*", "*", 0, 0, "ACGTCCGA", "IIIIIIII", *tags]
    Path("reads.sam").write_text("\n".join(header) + "\n" + format_table([record]))
    for name in ("reads.bam", "reads.cram"):
        run_samtools("view", "--no-PG", "-o", name, "reads.sam")
    sam = run_shell(
        f"wfa.affine.gpu --paf in.paf -Q {reads} -T ref.fa --format sam"
    ).stdout.decode()
    assert sorted(get_copied_tags(sam)) == sorted(tags)
    assert set(header) <= set(sam.splitlines())
    assert "\tPP:ccs\t" in get_header_lines(sam, "@PG")[-1]


def test_every_record_with_mm_has_the_whole_read(case):
    Path("reads.fq").write_text(format_fastq(case.reads).replace(" note", "\tMM:Z:C+m,0;"))
    records = parse_records(run_aligner(*SAM))
    assert {record.flag & ~16 for record in records} == {0, 4, 256, 2048}
    for record in records:
        bases = reverse_complement(record.bases) if record.flag & 16 else record.bases
        assert (bases, record.tags["MM"]) == (case.reads[record.name], "C+m,0;")
        assert "H" not in record.cigar


@pytest.mark.parametrize("form", ["--cs", "--cs=short", "--cs=long"])
def test_cs_is_spelled_as_minimap2_spells_it(form):
    rng = random.Random(9)
    target = make_random_bases(rng, 3000)
    target = target[:700] + "NNRy" + target[704:1500].lower() + target[1500:]
    reads = {f"r{i}": mutate_bases(rng, target[100 * i : 100 * i + 900], 0.01) for i in range(20)}
    reads = {name: bases.replace("NNR", "ANY") for name, bases in reads.items()}
    reads |= {name + "r": reverse_complement(bases) for name, bases in reads.items()}
    Path("ref.fa").write_text(format_fasta({"t": target}))
    Path("reads.fq").write_text(format_fastq(reads))
    run_shell(f"minimap2 -c {form} ref.fa reads.fq > in.paf")
    arguments = (*KEPT_SPANS, "--preset", "map-ont", form)
    peer = [parse_tags(line[12:]) for line in parse_rows(Path("in.paf").read_text())]
    paf = [parse_tags(line[12:]) for line in parse_rows(run_aligner(*arguments))]
    sam = parse_records(run_aligner(*arguments, "--format", "sam"))
    assert [record.tags["cs"] for record in sam] == [tags["cs"] for tags in paf]

    # The two break a few ties between alignments differently.
    same = [(a, b) for a, b in zip(paf, peer, strict=True) if merge_columns(a["cg"]) == b["cg"]]
    assert len(same) > 30
    assert any("n" in tags["cs"].lower() for tags, _ in same)
    assert [tags["cs"] for tags, _ in same] == [tags["cs"] for _, tags in same]
