"""Splitting, trimming, extension and inversions, which are the default under --paf."""

import json
import random
import re
from pathlib import Path

import pytest
from driver import (
    COMMAND,
    KEPT_SPANS,
    PAF_INPUT,
    assert_samtools_agrees,
    parse_cigar,
    parse_records,
    parse_rows,
    parse_tags,
    run_aligner,
    run_program,
)
from simulation import (
    MAP_ONT,
    extract_spans,
    format_fasta,
    format_table,
    make_random_bases,
    mutate_bases,
    rescore_cigar,
    reverse_complement,
    write_single_line_inputs,
)

RNG = random.Random(11)
# The ends are chosen so that no alignment runs on from a flank into the middle.
LEFT = make_random_bases(RNG, 392) + "CGCGGCCG"
MIDDLE = "AAATATAA" + make_random_bases(RNG, 584) + "AATAAATA"
RIGHT = "GCCGGCGC" + make_random_bases(RNG, 492)
UNRELATED = "TTTATATT" + make_random_bases(RNG, 584) + "TTATTTAT"
TARGET = LEFT + MIDDLE + RIGHT

both_strands = pytest.mark.parametrize("strand", "+-")


def substitute_base(bases, index):
    return bases[:index] + "CGTA"["ACGT".index(bases[index])] + bases[index + 1 :]


def refine_line(query, target, strand, *extra, margins=(0, 0, 0, 0)):
    """Aligns one line whose spans omit `margins`: query start and end, target start and end.

    `query` and the returned (query start, target start, is_inverted, CIGAR) tuples are in the
    target's direction.
    """
    read = reverse_complement(query) if strand == "-" else query
    write_single_line_inputs(read, target, strand)
    head, tail = margins[1::-1] if strand == "-" else margins[:2]
    spans = [head, len(read) - tail, strand, "t", len(target), margins[2], len(target) - margins[3]]
    Path("in.paf").write_text(format_table([["q", len(read), *spans, 0, 0, 60, "tp:A:P"]]))
    parts = []
    for line in parse_rows(run_aligner(*PAF_INPUT, *extra)):
        if line[4] != "*":
            cigar = parse_tags(line[12:])["cg"]
            rescore_cigar(cigar, *extract_spans(line, {"q": read}, {"t": target}))
            start = len(read) - int(line[3]) if strand == "-" else int(line[2])
            parts.append((start, int(line[7]), line[4] != strand, cigar))
    return parts


@both_strands
@pytest.mark.parametrize("scoring", [(), ("-g", "2,3,1"), ("--preset", "map-hifi")])
def test_an_inversion_becomes_a_part_on_the_other_strand(strand, scoring):
    query = LEFT + reverse_complement(MIDDLE) + RIGHT
    assert refine_line(query, TARGET, strand, *scoring) == [
        (0, 0, False, "400="),
        (400, 400, True, "600="),
        (1000, 1000, False, "500="),
    ]
    types = [parse_tags(line[12:])["tp"] for line in parse_rows(run_aligner(*PAF_INPUT))]
    assert types == ["P", "I", "P"]


@both_strands
def test_a_small_drop_splits_only_at_an_inversion(strand):
    middle = MIDDLE[:50] + MIDDLE[-50:]
    target = LEFT + middle + RIGHT
    assert refine_line(LEFT + reverse_complement(middle) + RIGHT, target, strand) == [
        (0, 0, False, "400="),
        (400, 400, True, "100="),
        (500, 500, False, "500="),
    ]
    assert len(refine_line(LEFT + UNRELATED[:100] + RIGHT, target, strand)) == 1


@both_strands
def test_inverted_repeats_inside_an_inversion_do_not_align_forwards(strand):
    repeat = make_random_bases(random.Random(17), 300)
    copy = reverse_complement(mutate_bases(random.Random(18), repeat, 0.12))
    middle = MIDDLE[:20] + repeat + MIDDLE[20:300] + copy + MIDDLE[300:]
    end = 400 + len(middle)
    assert refine_line(
        LEFT + reverse_complement(middle) + RIGHT, LEFT + middle + RIGHT, strand
    ) == [
        (0, 0, False, "400="),
        (400, 400, True, f"{len(middle)}="),
        (end, end, False, "500="),
    ]


@both_strands
def test_parts_are_linked_and_the_best_is_primary(strand):
    refine_line(LEFT + reverse_complement(MIDDLE) + RIGHT, TARGET, strand)
    same, other = ("-", "+") if strand == "-" else ("+", "-")
    for scoring in ((), ("-g", "2,3,1")):
        run_aligner(*PAF_INPUT, *scoring, "-o", "out.sam")
        records = parse_records(Path("out.sam").read_text())
        flags = {"+": 0, "-": 16}
        assert [(record.flag, record.position, record.cigar) for record in records] == [
            (flags[other], 401, "500S600=400S"),
            (flags[same] + 2048, 1, "400=1100H"),
            (flags[same] + 2048, 1001, "1000H500="),
        ]
        assert records[1].tags["SA"] == (
            f"t,401,{other},500S600M400S,60,0;t,1001,{same},1000S500M,60,0;"
        )
        assert_samtools_agrees("out.sam")


@both_strands
def test_an_unrelated_middle_is_dropped_unless_zdrop_is_large(strand):
    query = LEFT + UNRELATED + RIGHT
    assert refine_line(query, TARGET, strand) == [
        (0, 0, False, "400="),
        (1000, 1000, False, "500="),
    ]
    assert len(refine_line(query, TARGET, strand, "--zdrop", 5000)) == 1
    assert len(refine_line(query, TARGET, strand, "--keep-spans")) == 1


@both_strands
@pytest.mark.parametrize("flank_length", [45, 400])
def test_one_long_gap_does_not_split(strand, flank_length):
    left, right = LEFT[-flank_length:], RIGHT[:flank_length]
    short, long = left + right, left + MIDDLE + right
    assert refine_line(short, long, strand) == [
        (0, 0, False, f"{flank_length}=600D{flank_length}=")
    ]
    assert refine_line(long, short, strand) == [
        (0, 0, False, f"{flank_length}=600I{flank_length}=")
    ]


@both_strands
def test_unrelated_ends_and_terminal_gaps_are_trimmed(strand):
    target = MIDDLE[-200:] + RIGHT + LEFT + MIDDLE[:200]
    query = UNRELATED[-200:] + RIGHT + LEFT + UNRELATED[:200]
    ((query_start, target_start, _, cigar),) = refine_line(query, target, strand)
    assert (
        max(
            abs(query_start - 200),
            abs(target_start - 200),
            abs(sum(n for n, _ in parse_cigar(cigar)) - 900),
        )
        < 20
    )
    assert refine_line(RIGHT + LEFT, target, strand) == [(0, 200, False, "900=")]
    assert refine_line(target, RIGHT + LEFT, strand) == [(200, 0, False, "900=")]


def test_a_line_without_a_good_part_is_unmapped_counted_and_warned_of():
    assert refine_line(UNRELATED, MIDDLE, "+") == []
    process = run_program(COMMAND, *PAF_INPUT, "--format", "sam", "--stats", "stats.json")
    assert [(r.flag, r.bases) for r in parse_records(process.stdout.decode())] == [(4, UNRELATED)]
    assert b"warning: 1 of 1 PAF lines have no well-aligned part" in process.stderr
    assert b"; 1 with no well-aligned part" in process.stderr
    assert json.loads(Path("stats.json").read_text())["unaligned_lines"] == 1


@both_strands
@pytest.mark.parametrize(
    ("query", "cigar"),
    [
        (MIDDLE, "600="),
        (substitute_base(MIDDLE, 12), "12=1X587="),
        (substitute_base(substitute_base(MIDDLE, 0), 599), "1X598=1X"),
    ],
    ids=["exact", "near the start", "first and last"],
)
def test_ends_are_extended_to_the_reads_ends(strand, query, cigar):
    assert refine_line(query, TARGET, strand, margins=(22, 9, 422, 509)) == [(0, 400, False, cigar)]


@both_strands
def test_gaps_in_extensions_are_left_aligned(strand):
    start, end = LEFT[:30] + "C", "C" + LEFT[30:60]
    target = start + "AAAAAG" + RIGHT + "GTTTTT" + end
    query = start + "AAAAG" + RIGHT + "GTTTTTT" + end
    # The spans end inside both homopolymers.
    parts = refine_line(query, target, strand, margins=(33, 35, 34, 34))
    assert parts == [(0, 0, False, "31=1D506=1I36=")]


@both_strands
@pytest.mark.parametrize("length", [40, 150])
@pytest.mark.parametrize("scoring", [(), ("--preset", "edit")])
def test_extensions_cross_long_gaps(strand, length, scoring):
    left, right = LEFT[-110:], RIGHT[:110]
    core = RIGHT[:8] + LEFT[:300] + LEFT[-8:]
    gap = MIDDLE[: length - 8] + MIDDLE[-8:]
    short, long = left + core + right, left + gap + core + gap + right
    near, far = (110, 110), (110 + length, 110 + length)
    for query, target, margins, kind in (
        (short, long, near + far, "D"),
        (long, short, far + near, "I"),
    ):
        cigar = f"110={length}{kind}316={length}{kind}110="
        assert refine_line(query, target, strand, *scoring, margins=margins) == [
            (0, 0, False, cigar)
        ]
        parts = refine_line(query, target, strand, *scoring, "--zdrop", 10, margins=margins)
        assert length < 64 or parts == [(margins[0], margins[2], False, "316=")]


@pytest.mark.parametrize("preset", ["sr", "asm5"])
def test_a_substitution_in_the_last_base_is_kept_under_any_preset(preset):
    query = substitute_base(MIDDLE, 599)
    parts = refine_line(query, TARGET, "+", "--preset", preset, margins=(0, 9, 400, 509))
    assert parts == [(0, 400, False, "599=1X")]


@pytest.mark.parametrize("scoring", [(), ("--preset", "edit"), ("--match", 4)])
def test_unrelated_flanks_are_not_extended(scoring):
    parts = refine_line(LEFT + UNRELATED, LEFT + RIGHT, "+", *scoring, margins=(0, 600, 0, 500))
    assert parts == [(0, 0, False, "400=")]


@pytest.mark.parametrize("preset", ["edit", "map-ont"])
def test_every_gap_of_an_extended_part_is_left_aligned_and_merged(preset):
    rng = random.Random(19)
    target = "".join(rng.choice("ACGT") * rng.randint(1, 4) for _ in range(400))
    reads, lines = {}, []
    for name in (f"r{i}" for i in range(200)):
        begin = rng.randrange(200, 400)
        head, tail = (
            mutate_bases(rng, target[s : s + 150], 0.2) for s in (begin - 150, begin + 100)
        )
        reads[name] = head + target[begin : begin + 100] + tail
        query = [name, len(reads[name]), len(head), len(head) + 100, "+"]
        lines.append([*query, "t", len(target), begin, begin + 100, 0, 0, 60])
    Path("ref.fa").write_text(format_fasta({"t": target}))
    Path("reads.fq").write_text(format_fasta(reads))
    Path("in.paf").write_text(format_table(lines))
    for line in parse_rows(run_aligner(*PAF_INPUT, "--preset", preset)):
        cigar = parse_tags(line[12:])["cg"]
        spans = extract_spans(line, reads, {"t": target})
        rescore_cigar(cigar, *spans)
        assert not re.search(r"(\D)\d+\1|([ID])\d+[ID]\d+\2", cigar)
        for bases, gap, other_gap in zip(spans, "ID", "DI", strict=True):
            index = 0
            for length, kind in parse_cigar(cigar):
                assert kind != gap or index == 1 or bases[index - 1] != bases[index + length - 1]
                index += length * (kind != other_gap)


@both_strands
def test_a_long_noisy_end_is_extended_and_an_adapter_is_not(strand):
    noisy = mutate_bases(random.Random(3), MIDDLE[30:] + RIGHT[:-40], 0.08)
    query = LEFT + MIDDLE[:30] + noisy + RIGHT[-40:] + "A" * 300
    target = TARGET + "C" * 300
    margins = (0, len(query) - 400, 0, len(target) - 400)
    ((_, _, _, cigar),) = refine_line(query, target, strand, margins=margins)
    rescore_cigar(cigar, query[:-300], TARGET)


@both_strands
def test_a_run_of_n_neither_splits_nor_counts_as_matches(strand):
    masked = LEFT + "N" * 600 + RIGHT
    assert refine_line(masked, TARGET, strand) == [(0, 0, False, "400=600X500=")]
    assert parse_tags(parse_rows(run_aligner(*PAF_INPUT))[0][12:])["AS"] == str(2 * 900 - 600)
    assert refine_line("N" * 300, "N" * 300, strand) == []


def test_extension_stops_at_a_byte_that_is_not_a_letter():
    target = LEFT[:100] + "-" + LEFT[101:]
    assert refine_line(LEFT, target, "+", margins=(200, 0, 200, 0)) == [(101, 101, False, "299=")]


@pytest.mark.parametrize(
    ("extra", "scoring"),
    [((), MAP_ONT), (("--max-score", 1000), {}), (("--match", 1), {"match": 1})],
)
def test_each_part_has_its_own_score_and_no_terminal_gap(case, extra, scoring):
    lines = [line for line in parse_rows(run_aligner(*PAF_INPUT, *extra)) if line[4] != "*"]
    assert len(lines) == len(case.pairs())
    for line in lines:
        tags = parse_tags(line[12:])
        spans = extract_spans(line, case.reads, case.targets)
        assert int(tags["AS"]) == rescore_cigar(tags["cg"], *spans, **scoring)
        operations = parse_cigar(tags["cg"])
        assert {operations[0][1], operations[-1][1]} <= {"=", "X"}


def test_text_output_keeps_the_spans_and_the_default_penalties(case):
    scores = [line[0] for line in parse_rows(run_aligner(*PAF_INPUT, "--format", "text"))]
    kept = parse_rows(run_aligner(*KEPT_SPANS, "-g", "2,3,1"))
    assert scores == [parse_tags(line[12:]).get("AS", "*") for line in kept]
