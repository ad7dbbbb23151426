import gzip
from pathlib import Path

import pytest
from driver import (
    KEPT_SPANS,
    get_error_message,
    parse_rows,
    parse_tags,
    run_aligner,
    run_program,
    sum_lengths,
)
from simulation import (
    extract_spans,
    format_fasta,
    format_table,
    rescore_cigar,
    reverse_complement,
    write_single_line_inputs,
)

UNMAPPED = ["0", "0", "*", "*", *"000000"]


def test_columns_and_tags_describe_the_new_alignment(case):
    for given, line in zip(
        parse_rows(format_table(case.lines)), parse_rows(run_aligner(*KEPT_SPANS)), strict=True
    ):
        if given[4] == "*":
            assert line == given
            continue
        found = parse_tags(line[12:])
        assert line[:9] + line[11:12] == given[:9] + given[11:12]
        assert found.items() >= parse_tags(given[12:]).items()
        assert int(found["AS"]) == rescore_cigar(
            found["cg"], *extract_spans(line, case.reads, case.targets)
        )
        assert int(line[9]) == sum_lengths(found["cg"], "=")
        assert int(line[10]) == sum_lengths(found["cg"], "=XID")
        assert int(found["NM"]) == sum_lengths(found["cg"], "XID")


@pytest.mark.parametrize("strand", "+-")
@pytest.mark.parametrize(
    ("query", "target", "cigar"),
    [("GCTAAAACGC", "GCTAAACGC", "3=1I6="), ("GCTAAACGC", "GCTAAAACGC", "3=1D6=")],
)
def test_gaps_are_leftmost_on_the_targets_forward_strand(query, target, cigar, strand):
    write_single_line_inputs(reverse_complement(query) if strand == "-" else query, target, strand)
    assert parse_rows(run_aligner(*KEPT_SPANS))[0][-1] == f"cg:Z:{cigar}"


def test_alignment_tags_are_replaced_and_others_kept():
    write_single_line_inputs("ACGT", "ACTT")
    stale = "NM:i:9 ms:i:9 AS:i:9 nn:i:9 de:f:9 cg:Z:4M cs:Z::4 MD:Z:4".replace(" ", "\t")
    Path("in.paf").write_text(f"{Path('in.paf').read_text()[:-1]}\tzz:Z:a b%s\t{stale}\ts1:i:3\n")
    expected = ["3", "4", "60", "NM:i:1", "AS:i:-2", "zz:Z:a b%s", "s1:i:3", "cg:Z:2=1X1="]
    assert parse_rows(run_aligner(*KEPT_SPANS))[0][9:] == expected


def test_realigning_its_own_output_changes_nothing(case):
    first = run_aligner(*KEPT_SPANS)
    assert run_aligner("--paf", "-", *KEPT_SPANS[2:], stdin=first.encode()) == first


@pytest.mark.parametrize(("strand", "span"), [("+", ["3", "13"]), ("-", ["0", "10"])])
def test_free_ends_move_the_coordinates(strand, span):
    query = "TTT" + "ACGGATCAGC"
    write_single_line_inputs(
        reverse_complement(query) if strand == "-" else query, "ACGGATCAGC" + "AAAAA", strand
    )
    (line,) = parse_rows(run_aligner(*KEPT_SPANS, "--ends-free", "3,0,0,5"))
    assert line[2:11] == [*span, strand, "t", "15", "0", "10", "10", "10"]


def test_filtered_and_empty_pairs_are_unmapped_and_pairs_are_numbered():
    Path("pairs.seq").write_text(">ACGT\n<ACGT\n>AAAAAAAA\n<CCCCCCCC\n>\n<\n>AC\n<\n>\n<AC\n")
    assert parse_rows(run_aligner("-i", "pairs.seq", "--format", "paf", "--max-score", 9)) == [
        [*"1404+1404", "4", "4", "255", "NM:i:0", "AS:i:0", "cg:Z:4="],
        ["2", "8", *UNMAPPED],
        ["3", "0", *UNMAPPED],
        ["4", "2", *UNMAPPED],
        ["5", "0", *UNMAPPED],
    ]


def test_records_keep_their_names(case):
    case.write_pairs()
    paired = run_aligner("-Q", "q.fq", "-T", "t.fa", "--format", "paf")
    assert [(line[0], line[5]) for line in parse_rows(paired)] == [
        (f"q{i}", f"t{i}") for i in range(len(case.pairs()))
    ]
    assert run_aligner("-i", "both.fa", "--interleaved", "--format", "paf") == paired


@pytest.mark.parametrize(("query", "target"), [("", "t"), ("q", ""), ("q", "*")])
def test_a_name_that_paf_does_not_allow_is_an_error(query, target):
    Path("both.fa").write_text(f">{query}\nAC\n>{target}\nAC\n")
    assert "pair 1: PAF does not allow" in get_error_message(
        "-i", "both.fa", "--interleaved", "--format", "paf"
    )


@pytest.mark.parametrize(
    ("name", "format"), [("o.paf", "paf"), ("o.PAF", "paf"), ("o.txt", "text"), ("o", "text")]
)
def test_the_extension_chooses_format_and_compression(case, name, format):
    case.write_pairs()
    expected = run_aligner("-i", "pairs.seq", "--format", format)
    run_aligner("-i", "pairs.seq", "-o", name)
    assert Path(name).read_text() == expected
    run_aligner("-i", "pairs.seq", "-o", name + ".gz")
    assert gzip.decompress(Path(name + ".gz").read_bytes()).decode() == expected
    run_program("gzip", "-t", name + ".gz")


def test_format_overrides_the_extension(case):
    run_aligner(*KEPT_SPANS, "--format", "paf", "-o", "out.sam")
    assert Path("out.sam").read_text() == run_aligner(*KEPT_SPANS)


def test_one_target_is_that_target_repeated(case):
    target = case.targets["chr1"][:400]
    Path("one.fa").write_text(format_fasta({"amplicon": target}))
    Path("many.fa").write_text(format_fasta({"amplicon": target}) * len(case.reads))
    for format in ("text", "paf", "sam"):
        common = ("-Q", "reads.fq", "-x", "--mode", "infix", "--format", format)
        one, many = (
            run_aligner(*common, "-T", "one.fa", "--one-target"),
            run_aligner(*common, "-T", "many.fa"),
        )
        assert [row for row in parse_rows(one) if row[0] != "@PG"] == [
            row for row in parse_rows(many) if row[0] != "@PG"
        ]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "one.fa: --one-target needs one"),
        (">a\nA\n>b\nC\n", "one.fa:3: --one-target needs one"),
    ],
)
def test_one_target_needs_exactly_one(case, text, cause):
    Path("one.fa").write_text(text)
    assert cause in get_error_message("-Q", "reads.fq", "-T", "one.fa", "--one-target")
