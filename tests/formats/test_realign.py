import random
from pathlib import Path

import pytest
from driver import (
    COMMAND,
    USAGE,
    assert_samtools_agrees,
    get_error_message,
    get_header_lines,
    parse_cigar,
    parse_records,
    parse_rows,
    parse_tags,
    run_aligner,
    run_program,
    run_samtools,
    run_shell,
    sum_lengths,
)
from simulation import (
    MAP_ONT,
    Case,
    format_fasta,
    format_fastq,
    format_table,
    make_random_bases,
    mutate_bases,
    rescore_cigar,
    reverse_complement,
)

REALIGN = ("--realign", "in.sam", "-T", "ref.fa")
TARGET = "GGCTAACGTTTTACAGGATCCGAC"


def parse_fields(sam):
    return [row for row in parse_rows(sam) if not row[0].startswith("@")]


def write_record(cigar, bases, position=3, tags=(), header=("t", 24)):
    Path("ref.fa").write_text(format_fasta({"t": TARGET}))
    record = ["q", 0, header[0], position, 60, cigar, "*", 0, 0, bases, "*", *tags]
    Path("in.sam").write_text(format_table([["@SQ", f"SN:{header[0]}", f"LN:{header[1]}"], record]))


def assert_only_alignments_differ(old_sam, new_sam, targets):
    def get_clips(cigar):
        return [(n, kind) for n, kind in parse_cigar(cigar) if kind in "SH"]

    def score_record(fields):
        operations = parse_cigar(fields[5])
        start = sum(n for n, kind in operations[:1] if kind == "S")
        query = fields[9][start:][: sum_lengths(fields[5], "M=XI")]
        target = targets[fields[2]][int(fields[3]) - 1 :][: sum_lengths(fields[5], "M=XD")]
        cigar = "".join(f"{n}{kind}" for n, kind in operations if kind not in "SH")
        return rescore_cigar(cigar, query, target, **MAP_ONT)

    for old, new in zip(parse_fields(old_sam), parse_fields(new_sam), strict=True):
        assert old[:5] + old[6:11] == new[:5] + new[6:11]
        old_tags, new_tags = parse_tags(old[11:]), parse_tags(new[11:])
        old_tags.pop("MC", None)
        if int(old[1]) & 4 or old[9] == "*":
            assert (old[5], old_tags) == (new[5], new_tags)
            continue
        assert "M" not in new[5]
        assert get_clips(old[5]) == get_clips(new[5])
        assert sum_lengths(old[5], "MD") == sum_lengths(new[5], "=XD")
        assert int(new_tags.pop("AS")) == score_record(new) >= score_record(old)
        del new_tags["NM"], new_tags["MD"]
        replaced = {"AS", "NM", "MD", "nn", "de", "zd", *(() if int(old[1]) & 1 else ["ms"])}
        assert new_tags == {name: v for name, v in old_tags.items() if name not in replaced}


@pytest.mark.parametrize("name", ["in.sam", "in.bam", "in.cram", "<(cat in.bam)"])
def test_long_reads_keep_all_but_their_alignments(name):
    case = Case(seed=15, reads=15, length=1000)
    case.targets["copy"] = mutate_bases(case.rng, case.targets["chr1"], 0.02)
    case.write()
    Path("reads.fq").write_text(format_fastq(case.reads).replace(" note", "\tML:B:C,1,2"))
    run_shell(
        r"minimap2 -ay -R '@RG\tID:a\tSM:b' ref.fa reads.fq | samtools sort -o in.bam;"
        "samtools view --no-PG -h -o in.sam in.bam;"
        "samtools view --no-PG -T ref.fa -o in.cram in.bam;"
        f"wfa.affine.gpu --realign {name} -T ref.fa -j 2 -o out.bam; samtools index out.bam"
    )
    old, new = Path("in.sam").read_text(), run_samtools("view", "--no-PG", "-h", "out.bam")
    assert {record.flag & ~16 for record in parse_records(old)} == {0, 4, 256, 2048}
    assert_only_alignments_differ(old, new, case.targets)
    if "cram" not in name:  # samtools adds M5 and UR to the @SQ lines of CRAM.
        assert get_header_lines(new, "@")[:-1] == get_header_lines(old, "@")
    assert "\tPP:samtools\t" in get_header_lines(new, "@PG")[-1]
    run_samtools("view", "-F", "0x100", "-o", "with_bases.bam", "out.bam")
    assert_samtools_agrees("with_bases.bam")


def test_mate_fields_stay_true():
    rng = random.Random(16)
    target = make_random_bases(rng, 5000)
    Path("ref.fa").write_text(format_fasta({"t": target}))
    starts = {f"p{i}": rng.randrange(4500) for i in range(40)}
    first = {name: mutate_bases(rng, target[s : s + 150], 0.03) for name, s in starts.items()}
    second = {
        name: reverse_complement(mutate_bases(rng, target[s + 300 : s + 450], 0.03))
        for name, s in starts.items()
    }
    second["p0"] = make_random_bases(rng, 150)
    Path("r1.fq").write_text(format_fastq(first))
    Path("r2.fq").write_text(format_fastq(second))
    run_shell("minimap2 -ax sr ref.fa r1.fq r2.fq | samtools fixmate -m -O sam - in.sam")
    assert "MC:Z:" in Path("in.sam").read_text()
    process = run_program(COMMAND, *REALIGN, "-o", "out.sam")
    assert process.stderr.count(b"MC tags are removed") == 1
    assert_only_alignments_differ(
        Path("in.sam").read_text(), Path("out.sam").read_text(), {"t": target}
    )
    recomputed = parse_fields(run_samtools("fixmate", "-O", "sam", "out.sam", "-"))
    assert [f[:11] for f in recomputed] == [
        f[:11] for f in parse_fields(Path("out.sam").read_text())
    ]


@pytest.mark.parametrize(
    ("cigar", "bases", "expected"),
    [
        ("2H1S9M1D6M2S", "ACTAACGTTTACAGGAGG", "2H1S6=1D9=2S"),
        ("1D15M", "TAACGTTTTACAGGA", "1D15="),
        ("3I6M", "GGGCTAACG", "3I6="),
        ("1S6M3I1H", "ACTAACGAAA", "1S6=3I1H"),
        ("0M1I2D4M1D2I", "TAACGAA", "1I2D4=1D2I"),
        ("2I1M2I", "GGCGG", "2I1M2I"),
        ("2S2M1D3M", "GG==G==", "2S2=1D1X2="),
        ("2M", "CA", "1=1X"),
        ("1M", "C", "1M"),
    ],
)
def test_the_first_and_last_columns_stay(cigar, bases, expected):
    write_record(cigar, bases)
    (record,) = parse_records(run_aligner(*REALIGN))
    assert (record.position, record.cigar) == (3, expected)


def test_terminal_gaps_count_in_the_tags():
    write_record("2D4M1I", "AACGA")
    (record,) = parse_records(run_aligner(*REALIGN, "--cs"))
    assert record.tags == {"NM": "3", "AS": "-6", "MD": "0^CT4", "cs": "-ct:4+a"}


def test_equals_signs_become_reference_bases():
    write_record("1S2M1D1M1I2M", "G===T=A")
    (record,) = parse_records(run_aligner(*REALIGN))
    assert record.bases == "GCTATCA"


def test_tags_are_removed_by_name_and_type():
    kept = ["ds:B:C,1", "de:Z:text", "cs:i:1"]
    write_record("4M", "CTAA", tags=[*kept, "ms:i:8", "nn:i:0", "NM:Z:text"])
    assert parse_fields(run_aligner(*REALIGN))[0][11:] == [*kept, "NM:i:0", "AS:i:8", "MD:Z:4"]
    assert parse_records(run_aligner(*REALIGN, "--cs"))[0].tags["cs"] == ":4"


def test_cs_read_group_and_a_second_run():
    write_record("4M", "CTGA", tags=["cs:Z::4", "RG:Z:old"])
    first = run_aligner(*REALIGN, "--cs", "-R", r"@RG\tID:new")
    (record,) = parse_records(first)
    assert (record.tags["cs"], record.tags["RG"]) == (":2*ag:1", "new")
    second = run_aligner("--realign", "-", "-T", "ref.fa", stdin=first.encode())
    assert "cs" not in parse_records(second)[0].tags
    assert get_header_lines(second, "@PG")[1].startswith(
        "@PG\tID:wavetile.1\tPN:wavetile\tPP:wavetile\t"
    )


def test_n_counts_records():
    write_record("4M", "CTAA")
    Path("in.sam").write_text(
        Path("in.sam").read_text() + Path("in.sam").read_text().split("\n", 1)[1] * 4
    )
    assert len(parse_records(run_aligner(*REALIGN, "-n", 3))) == 3


@pytest.mark.parametrize(
    ("record", "cause"),
    [
        ({"cigar": "2M5N2M"}, "spliced alignments"),
        ({"header": ("u", len(TARGET))}, "the target 'u' is not in ref.fa"),
        ({"header": ("t", 99)}, "the target 't' has length 99 here, but 24 in ref.fa"),
        ({"position": 23}, "the alignment ends beyond the end of 't'"),
        ({"cigar": "1M1I2M", "bases": "C=TA"}, "base 2 of SEQ is '=', but it is inserted"),
    ],
)
def test_a_bad_record_is_named(record, cause):
    write_record(**{"cigar": "4M", "bases": "CTAA"} | record)
    assert f"in.sam: record 1: {cause}" in get_error_message(*REALIGN, "-o", "out.bam")
    assert not Path("out.bam").exists()


def test_cram_output_needs_every_reference_of_the_header():
    write_record("4M", "CTAA", header=("u", 24))
    assert "'u' is not in ref.fa" in get_error_message(*REALIGN, "-o", "out.cram")


@pytest.mark.parametrize(
    "extra",
    [
        ("-Q", "in.sam"),
        ("--format", "paf"),
        ("--mode", "infix"),
        ("--mode", "extension"),
        ("--min-score", 0),
        ("--shard", "1/2"),
        ("-o", "in.sam"),
        ("--realign", "in.sam"),
    ],
)
def test_contradictions_are_usage_errors(extra):
    write_record("4M", "CTAA")
    get_error_message(*REALIGN, *extra, status=USAGE)
