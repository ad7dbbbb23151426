import os
import random
from pathlib import Path

import pytest
from driver import (
    COMMAND,
    KEPT_SPANS,
    PAF_INPUT,
    USAGE,
    assert_samtools_agrees,
    get_error_message,
    get_header_lines,
    merge_columns,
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
    format_fasta,
    format_fastq,
    format_table,
    make_qualities,
    make_random_bases,
    reverse_complement,
    write_single_line_inputs,
)

SAM = (*KEPT_SPANS, "--format", "sam")
UNMAPPED, REVERSE, SECONDARY, SUPPLEMENTARY = 0x4, 0x10, 0x100, 0x800


def make_sa_entry(record):
    cigar = parse_cigar(record.cigar)
    clips = [length * (kind in "SH") for length, kind in (cigar[0], cigar[-1])]
    lengths = sum_lengths(record.cigar, "=XIM"), sum_lengths(record.cigar, "=XDM")
    strand = "-" if record.flag & REVERSE else "+"
    return record.target, record.position, strand, clips, lengths, record.quality, record.tags["NM"]


def parse_sa_entries(record):
    for link in record.tags.get("SA", "").split(";")[:-1]:
        target, position, strand, cigar, quality, differences = link.split(",")
        flag = REVERSE if strand == "-" else 0
        fields = (target, int(position), int(quality), cigar, "", "", {"NM": differences})
        yield make_sa_entry(type(record)("", flag, *fields))


def assign_flags(lines, ranks_by_score):
    """One read's mapped lines with their roles, in the order of its records."""
    mapped = [line for line in lines if line[4] != "*"]

    def compute_rank(line):
        return "tp:A:S" not in line, ranks_by_score * int(parse_tags(line[12:])["AS"])

    primary = max(mapped, key=compute_rank, default=None)
    others = [line for line in mapped if line is not primary]
    return [(primary, 0)] + [(o, SECONDARY if "tp:A:S" in o else SUPPLEMENTARY) for o in others]


def assert_records_match_lines(case, sam, paf, ranks_by_score):
    """Every field follows from the PAF output, the reads and the rules for flags."""
    lines_by_read, chains = {}, {}
    for line in parse_rows(paf):
        lines_by_read.setdefault(line[0], []).append(line)
    expected = [
        (name, *pair)
        for name, lines in lines_by_read.items()
        for pair in assign_flags(lines, ranks_by_score)
    ]
    records = parse_records(sam)
    for record in records:
        if not record.flag & SECONDARY:
            chains.setdefault(record.name, []).append(record)

    for record, (name, line, kind) in zip(records, expected, strict=True):
        assert record.name == name
        bases = case.reads[name]
        qualities = make_qualities(bases)
        chain = chains[name]
        if line is None:
            assert record[1:8] == (UNMAPPED, "*", 0, 0, "*", bases, qualities)
            continue
        begin, end = int(line[2]), int(line[3])
        clips = [f"{n}{'H' if kind else 'S'}" * (n > 0) for n in (begin, len(bases) - end)]
        if kind:
            bases, qualities = bases[begin:end], qualities[begin:end]
        if line[4] == "-":
            bases, qualities, clips = reverse_complement(bases), qualities[::-1], clips[::-1]
        cigar = clips[0] + parse_tags(line[12:])["cg"] + clips[1]
        flag = kind | REVERSE * (line[4] == "-")
        assert record[1:8] == (
            flag,
            line[5],
            int(line[7]) + 1,
            int(line[11]),
            cigar,
            bases,
            qualities,
        )
        assert record.tags["AS"] == parse_tags(line[12:])["AS"]
        others = [] if kind == SECONDARY else [r for r in chain if r is not record]
        assert list(parse_sa_entries(record)) == [make_sa_entry(other) for other in others]


@pytest.mark.parametrize("shuffled", [False, True])
@pytest.mark.parametrize(
    "extra",
    [
        (),
        ("--keep-spans",),
        ("--keep-spans", "--max-score", 65),
        ("--keep-spans", "--ends-free", "9,9,9,9"),
        ("-b", 1, "-c"),
    ],
)
def test_flags_clips_qualities_and_links(case, extra, shuffled):
    if shuffled:
        case.rng.shuffle(case.lines)
        case.write()
    sam = run_aligner(*PAF_INPUT, *extra, "--format", "sam")
    paf = run_aligner(*PAF_INPUT, *extra)
    assert_records_match_lines(case, sam, paf, "--keep-spans" not in extra)
    Path("out.sam").write_text(sam)
    assert_samtools_agrees("out.sam")


def test_a_pipe_works_if_each_reads_lines_are_together(case):
    piped = ("--paf", "-", *SAM[2:])
    assert parse_records(
        run_aligner(*piped, stdin=format_table(case.lines).encode())
    ) == parse_records(run_aligner(*SAM))
    late_line = [*case.lines[0][:2], 0, *case.lines[0][3:]]
    message = get_error_message(*piped, stdin=format_table([*case.lines, late_line]).encode())
    assert f"input:{len(case.lines) + 1}: the lines of read 'read0' are not consecutive" in message


@pytest.mark.parametrize("name", ["out.bam", "out.sam.gz", "out.sam"])
def test_every_container_holds_the_same_records(case, name):
    run_aligner(*KEPT_SPANS, "-o", name)
    assert parse_records(run_samtools("view", name)) == parse_records(run_aligner(*SAM))
    assert_samtools_agrees(name)


def normalize_for_cram(records):
    """CRAM stores = and X as M."""
    return [record._replace(cigar=merge_columns(record.cigar)) for record in records]


@pytest.mark.parametrize("threads", [1, 3])
@pytest.mark.parametrize("reference", ["ref.fa", "<(gzip < ref.fa)"])
def test_cram_holds_the_same_records(case, reference, threads):
    Path("reads.fq").write_text(format_fastq(case.reads).replace(" note", "\tRG:Z:a\tnp:i:3"))
    run_shell(f"wfa.affine.gpu --paf in.paf -Q reads.fq -T {reference} -j {threads} -o out.cram")
    assert sorted(os.listdir()) == ["in.paf", "out.cram", "reads.fq", "ref.fa"]
    run_samtools("quickcheck", "out.cram")
    expected = parse_records(run_aligner(*PAF_INPUT, "--format", "sam"))
    sam = run_samtools("view", "-h", "-T", "ref.fa", "out.cram")
    assert parse_records(sam) == normalize_for_cram(expected)
    assert all("M5:" in line and "UR:" not in line for line in get_header_lines(sam, "@SQ"))


def test_cram_of_many_pairs_needs_no_reference():
    count = 25_000  # Three containers.
    Path("q.fq").write_text(format_fastq({f"r{i}": "ACGTTGCAAC" * 5 for i in range(count)}))
    Path("t.fa").write_text(format_fasta({"t": "ACGTTGCAAC" * 4 + "ACGTAGCAAC"}))
    run_shell("wfa.affine.gpu -Q q.fq -T t.fa --one-target -j 2 --format cram | cat > out.cram")
    Path("t.fa").unlink()
    records = parse_records(run_samtools("view", "out.cram"))
    assert [record.name for record in records] == [f"r{i}" for i in range(count)]
    assert {(r.cigar, r.bases, r.tags["MD"]) for r in records} == {
        ("50M", "ACGTTGCAAC" * 5, "44A5")
    }


@pytest.mark.parametrize("name", ["out.bam", "out.sam.gz"])
def test_the_compression_level_changes_only_the_size(case, name):
    sizes = []
    for level in (0, 1, 9):
        run_aligner(*KEPT_SPANS, "-o", name, "--compression-level", level)
        assert parse_records(run_samtools("view", name)) == parse_records(run_aligner(*SAM))
        sizes.append(Path(name).stat().st_size)
    assert sizes[0] > sizes[1] > sizes[2]
    assert "--compression-level" in get_error_message(*SAM, "--compression-level", 10, status=USAGE)


def test_a_reads_lines_are_linked_across_a_long_file():
    count = 20_000
    Path("reads.fq").write_text(format_fastq({f"r{i}": "ACGTTGCA" for i in range(count)}))
    Path("ref.fa").write_text(format_fasta({"t": "ACGTTGCA"}))
    halves = [(i, 0) for i in range(count)] + [(i, 4) for i in range(0, count, 1000)]
    lines = [[f"r{i}", 8, at, at + 4, "+", "t", 8, at, at + 4, 4, 4, 60] for i, at in halves]
    Path("in.paf").write_text(format_table(lines).replace("\n", "\r\n\n"))
    links = {0: "t,5,+,4S4M,60,0;", 4: "t,1,+,4M4S,60,0;"}
    expected = [(f"r{i}", 512 * at, None if i % 1000 else links[at]) for i, at in sorted(halves)]
    for parts in (1, 3):
        sam = "".join(run_aligner(*SAM, "--shard", f"{i + 1}/{parts}") for i in range(parts))
        assert [(r.name, r.flag, r.tags.get("SA")) for r in parse_records(sam)] == expected

    lines[9000][4] = lines[19_000][4] = "?"
    Path("in.paf").write_text(format_table(lines))
    assert "in.paf:9001: the strand" in get_error_message(*SAM, "-j", 4)


def test_header_and_read_group(case):
    sam = run_aligner(*SAM, "-R", r"@RG\tID:run 1" + "\tSM:é")
    assert get_header_lines(sam, "@HD") == ["@HD\tVN:1.6\tSO:unsorted"]
    assert get_header_lines(sam, "@SQ") == [f"@SQ\tSN:{name}\tLN:6000" for name in case.targets]
    assert get_header_lines(sam, "@RG") == ["@RG\tID:run 1\tSM:é"]
    (program,) = parse_rows(get_header_lines(sam, "@PG")[0])
    assert [field[:3] for field in program] == ["@PG", "ID:", "PN:", "VN:", "CL:"]
    assert "--paf in.paf" in program[-1]
    assert {record.tags["RG"] for record in parse_records(sam)} == {"run 1"}


@pytest.mark.parametrize(
    "group",
    ["ID:a", r"@RG\tSM:a", r"@RG\tID:a\tID:b", "@RG\tID:a\n@SQ", r"@RG\tID:a\t", "@RG ID:a"],
)
def test_a_malformed_read_group_is_refused(case, group):
    assert "-R" in get_error_message(*SAM, "-R", group, status=USAGE)


def test_a_read_group_needs_sam_or_bam(case):
    assert "-R" in get_error_message(*KEPT_SPANS, "-R", r"@RG\tID:a", status=USAGE)


@pytest.mark.parametrize(
    ("query", "target", "bases", "differences", "md"),
    [
        ("ACNNGT", "ACNNGT", "ACNNGT", "2", "2N0N2"),
        ("acgu", "ACGT", "ACGT", "0", "4"),
        ("ACRGT", "acygt", "ACRGT", "1", "2Y2"),
        ("GGCACAGGTTCA", "GGCACATTCGTTCA", "GGCACAGGTTCA", "3", "6^TT0C5"),
    ],
)
def test_nm_and_md(query, target, bases, differences, md):
    write_single_line_inputs(query, target)
    run_aligner(*KEPT_SPANS, "-o", "out.sam")
    (record,) = parse_records(Path("out.sam").read_text())
    assert (record.bases, record.tags["NM"], record.tags["MD"]) == (bases, differences, md)
    assert_samtools_agrees("out.sam")


def test_only_acgt_match_and_u_is_t_in_the_target_too():
    write_single_line_inputs("ARTAC", "ARUAU")
    (record,) = parse_records(run_aligner(*SAM))
    assert (record.cigar, record.tags["NM"], record.tags["MD"]) == ("4=1X", "2", "1R2T0")


def test_more_operations_than_a_bam_cigar_holds():
    rng = random.Random(5)
    target = "".join(make_random_bases(rng, 9) + "A" for _ in range(33_000))
    write_single_line_inputs(
        "".join(target[i : i + 9] + "C" for i in range(0, len(target), 10)), target
    )
    run_aligner(*KEPT_SPANS, "-o", "out.bam", "-g", "1,3,1", "-B", "auto", "--band-width", 32)
    (record,) = parse_records(run_samtools("view", "out.bam"))
    assert record.cigar == "9=1X" * 33_000


@pytest.mark.parametrize("name", ["a@b", "*", "é", "x" * 255])
def test_a_read_name_that_sam_does_not_allow_is_an_error(name):
    write_single_line_inputs("ACGT", "ACGT", name=name)
    assert "in.paf:1: SAM does not allow the read name" in get_error_message(
        *KEPT_SPANS, "-o", "out.bam"
    )
    assert not Path("out.bam").exists()
    assert parse_rows(run_aligner(*KEPT_SPANS))[0][0] == name


@pytest.mark.parametrize("name", ["=", "a\x01b"])
def test_a_target_name_that_sam_does_not_allow_is_an_error(name):
    write_single_line_inputs("ACGT", "ACGT", target_name=name)
    assert f"SAM does not allow the target '{name}'" in get_error_message(*SAM)


@pytest.mark.parametrize("name", ["a,b", "*a", "chr:1-9(+)", "é"])
def test_a_target_name_that_only_the_specification_forbids_is_a_warning(name):
    write_single_line_inputs("ACGT", "ACGT", target_name=name)
    process = run_program(COMMAND, *PAF_INPUT, "-o", "out.sam")
    assert (
        f"warning: the SAM specification forbids the reference name '{name}'"
        in process.stderr.decode()
    )
    assert [record.target for record in parse_records(run_samtools("view", "out.sam"))] == [name]


def test_the_best_secondary_is_promoted_if_no_other_line_aligns():
    rng = random.Random(8)
    read = make_random_bases(rng, 300)
    Path("reads.fq").write_text(format_fastq({"q": read}))
    targets = {
        "wrong": make_random_bases(rng, 300),
        "worse": read[:150] + "N" + read[151:],
        "best": read,
    }
    Path("ref.fa").write_text(format_fasta(targets))
    lines = [["q", 300, 0, 300, "+", name, 300, 0, 300, 0, 0, 0, "tp:A:S"] for name in targets]
    lines[0][-1] = "tp:A:P"
    Path("in.paf").write_text(format_table(lines))
    records = parse_records(run_aligner(*PAF_INPUT, "--format", "sam"))
    assert [(record.target, record.flag) for record in records] == [
        ("best", 0),
        ("worse", SECONDARY),
    ]


@pytest.mark.parametrize(
    ("record", "cause"),
    [("@q\nACGT.\n+\nIIIII\n", "not a letter"), ("@q\nACGTA\n+\nII II\n", "quality")],
)
def test_clipped_bases_and_qualities_are_checked(record, cause):
    write_single_line_inputs("ACGT", "ACGT")
    Path("reads.fq").write_text(record)
    Path("in.paf").write_text(format_table([["q", 5, 0, 4, "+", "t", 4, 0, 4, 0, 0, 0]]))
    assert cause in get_error_message(*SAM)


def test_pairs_from_files_and_pipes(case):
    case.write_pairs()
    Path("numbered.fa").write_text(format_fasta({i: t for i, (_, t) in enumerate(case.pairs(), 1)}))
    for arguments, piped, reference in (
        ("-i pairs.seq", "-i <(gzip < pairs.seq)", "numbered.fa"),
        ("-Q q.fq -T t.fa", "-Q <(cat q.fq) -T - < t.fa", "t.fa"),
        ("--interleaved -i both.fa", "--interleaved -i - < both.fa", "t.fa"),
    ):
        run_shell(f"wfa.affine.gpu {arguments} -o file.bam; wfa.affine.gpu {piped} -o pipe.bam")
        assert_samtools_agrees("file.bam", reference)
        found = parse_records(run_samtools("view", "file.bam"))
        assert found == parse_records(run_samtools("view", "pipe.bam"))
        assert [(r.flag, r.position, r.quality, r.bases) for r in found] == [
            (0, 1, 255, query) for query, _ in case.pairs()
        ]
        assert found[0].qualities == (
            make_qualities(found[0].bases) if "q.fq" in arguments else "*"
        )


def test_empty_targets_and_those_past_n_are_not_listed():
    Path("pairs.seq").write_text(">AC\n<\n>\n<AC\n>AC\n<AC\n>A\n<A\nbroken\n")
    sam = run_aligner("-i", "pairs.seq", "--format", "sam", "-n", 3)
    assert get_header_lines(sam, "@SQ") == ["@SQ\tSN:2\tLN:2", "@SQ\tSN:3\tLN:2"]
    expected = [("1", UNMAPPED, "*", "AC"), ("2", UNMAPPED, "*", "*"), ("3", 0, "3", "AC")]
    assert [(*record[:3], record.bases) for record in parse_records(sam)] == expected


def test_one_name_for_two_targets_is_an_error():
    Path("q.fq").write_text(format_fastq({"a": "AC", "b": "AC"}))
    Path("t.fa").write_text(">t\nAC\n>t\nAG\n")
    message = get_error_message("-Q", "q.fq", "-T", "t.fa", "--format", "sam")
    assert "pair 2: the target name 't' is duplicated" in message


def test_no_pairs_give_a_valid_bam():
    run_aligner("-i", "-", "-o", "out.bam")
    run_samtools("quickcheck", "-u", "out.bam")
    assert run_samtools("view", "-c", "out.bam") == "0\n"
