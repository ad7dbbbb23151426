import gzip
import os
import random
import select
import subprocess
import sys
from pathlib import Path

import pytest
from driver import (
    COMMAND,
    KEPT_SPANS,
    LIMIT,
    OUTPUT,
    PAF_INPUT,
    USAGE,
    get_error_message,
    parse_rows,
    parse_tags,
    run_aligner,
    run_program,
    run_shell,
)
from simulation import (
    Case,
    format_fasta,
    format_fastq,
    format_table,
    make_random_bases,
    reverse_complement,
    write_single_line_inputs,
)


def compress_files(*names):
    for name in names:
        Path(name).write_bytes(gzip.compress(Path(name).read_bytes(), 1))


def format_uneven_fasta(sequences):
    rng = random.Random(2)
    text = ""
    for name, bases in sequences.items():
        text += f">{name}\n"
        while bases:
            width = rng.choice((1, 7, 7, 7, 80))
            text += bases[:width] + rng.choice(("\n", "\n", "\n", " \n", "\n\n"))
            bases = bases[width:]
    return text


def test_spans_align_as_the_same_pairs_do(case):
    case.write_pairs()
    for extra, unmapped in ((["-x"], "*\t*"), (["-x", "-O"], "*\t*\t\t")):
        pairs = iter(run_aligner("-i", "pairs.seq", *extra).splitlines())
        expected = [unmapped if line[4] == "*" else next(pairs) for line in case.lines]
        assert run_aligner(*KEPT_SPANS, "--format", "text", *extra[1:]).splitlines() == expected


@pytest.mark.parametrize("compressed", [False, True])
@pytest.mark.parametrize(
    "save",
    [
        lambda sequences: format_fasta(sequences, 10**9),
        lambda sequences: format_fastq(sequences, 13),
        lambda sequences: "\ufeff" + format_fasta(sequences).replace("\n", "\r\n").rstrip(),
        lambda sequences: format_fasta({name: bases.lower() for name, bases in sequences.items()}),
        lambda sequences: format_fasta(dict(reversed(sequences.items()))),
        format_uneven_fasta,
    ],
)
def test_any_way_of_saving_gives_the_same_lines(case, save, compressed):
    expected = run_aligner(*KEPT_SPANS)
    Path("reads.fq").write_bytes(save(case.reads).encode())
    Path("ref.fa").write_bytes(save(case.targets).encode())
    Path("in.paf").write_bytes(
        ("\ufeff\n" + format_table(case.lines)).replace("\n", "\r\n\n").encode()
    )
    if compressed:
        compress_files("reads.fq", "ref.fa", "in.paf")
    assert run_aligner(*KEPT_SPANS) == expected
    assert sorted(os.listdir()) == ["in.paf", "reads.fq", "ref.fa"]


def test_lines_in_any_order_with_reads_from_anywhere(case):
    both = list(zip(case.lines, run_aligner(*KEPT_SPANS).splitlines(), strict=True))
    case.rng.shuffle(both)
    Path("in.paf").write_text(format_table(line for line, _ in both))
    expected = [result for _, result in both]
    assert run_aligner(*KEPT_SPANS).splitlines() == expected
    compress_files("reads.fq")
    assert run_aligner(*KEPT_SPANS).splitlines() == expected
    piped = run_shell(
        "cat in.paf | wfa.affine.gpu --paf - -Q <(cat reads.fq) -T <(cat ref.fa) --keep-spans"
    )
    assert piped.stdout.decode().splitlines() == expected


def test_one_file_or_pipe_may_hold_queries_and_targets(case):
    expected = run_aligner(*KEPT_SPANS)
    both = format_fasta(case.reads | case.targets).encode()
    Path("all.fa").write_bytes(gzip.compress(both))
    assert (
        run_aligner("--paf", "in.paf", "-Q", "all.fa", "-T", "all.fa", "--keep-spans") == expected
    )
    assert (
        run_aligner("--paf", "in.paf", "-Q", "-", "-T", "-", "--keep-spans", stdin=both) == expected
    )


@pytest.mark.parametrize("compressed", [False, True])
def test_many_short_reads_in_order_and_with_one_out_of_order(compressed):
    case = Case(seed=3, reads=6000, length=30)
    case.write()
    case.write_pairs()
    if compressed:
        compress_files("reads.fq")
    scores = [int(line[0]) for line in parse_rows(run_aligner("-i", "pairs.seq"))]
    lines = parse_rows(run_aligner(*KEPT_SPANS))
    assert [int(parse_tags(line[12:])["AS"]) for line in lines if line[4] != "*"] == scores
    Path("in.paf").write_text(format_table([*case.lines[:5000], case.lines[0], *case.lines[5000:]]))
    assert parse_rows(run_aligner(*KEPT_SPANS)) == [*lines[:5000], lines[0], *lines[5000:]]


def test_a_few_lines_about_a_long_stream_of_reads():
    reads = {f"r{i}": "ACGT"[i % 4] * 10_000 for i in range(1500)}
    Path("reads.fq").write_text(format_fasta(reads, 10_000))
    Path("ref.fa").write_text(">t\nAAAA\n")
    compress_files("reads.fq")
    selected = range(0, 1500, 101)
    spans = [10_000, 5, 9, "+", "t", 4, 0, 4, 0, 0, 0]
    Path("in.paf").write_text(format_table([f"r{i}", *spans] for i in selected))
    cigars = [parse_tags(line[12:])["cg"] for line in parse_rows(run_aligner(*KEPT_SPANS))]
    assert cigars == ["4X" if i % 4 else "4=" for i in selected]


def test_the_minus_strand_complements_every_code():
    target = "ACGTRYKMBVDHSWN" + "acgtrykmbvdhswn"
    write_single_line_inputs("nwsdhbvkmryacgu" + "NWSDHBVKMRYACGU", target, "-")
    assert parse_tags(parse_rows(run_aligner(*KEPT_SPANS))[0][12:])["cg"] == "30="


@pytest.mark.parametrize(
    ("column", "value", "cause"),
    [
        (0, "nobody", "the query 'nobody' is not in reads.fq"),
        (5, "chr9", "the target 'chr9' is not in ref.fa"),
        (1, 99999, "has length 99999 here"),
        (6, 6001, "has length 6001 here, but 6000 in ref.fa"),
        (3, 99999, "exceeds the sequence's length"),
        (8, 6001, "exceeds the sequence's length, 6000"),
        (7, 6000, "ends before it starts"),
        (2, -1, "column 3 is '-1'"),
        (7, "1e3", "column 8 is '1e3'"),
        (1, 2**64, "column 2"),
        (4, "F", "the strand is 'F'"),
        (11, 256, "mapping quality 256"),
    ],
)
@pytest.mark.parametrize("compressed", [False, True])
def test_a_bad_line_is_named(case, column, value, cause, compressed):
    case.lines[1][column] = value
    Path("in.paf").write_text("\n" + format_table(case.lines))
    if compressed:
        compress_files("reads.fq")
    message = get_error_message(*KEPT_SPANS, "-o", "out.paf")
    assert "in.paf:3: " in message
    assert cause in message
    assert not Path("out.paf").exists()


@pytest.mark.parametrize("compressed", [False, True])
@pytest.mark.parametrize("output", ["paf", "sam"])
@pytest.mark.parametrize("later", [(0, "nobody"), (1, 2**63 - 1), (4, "F")])
def test_the_first_of_two_errors_is_named(case, later, output, compressed):
    case.lines[1][5] = "chr9"
    case.lines[-2][later[0]] = later[1]
    if compressed:
        compress_files("reads.fq")
    piped = ("--paf", "-", *KEPT_SPANS[2:], "--format", output)
    assert "input:2: the target 'chr9'" in get_error_message(
        *piped, stdin=format_table(case.lines).encode()
    )


def test_a_mapper_that_wrote_sam_is_named(case):
    Path("in.paf").write_text(run_aligner(*KEPT_SPANS, "--format", "sam"))
    assert "the file is SAM" in get_error_message(*KEPT_SPANS)


@pytest.mark.parametrize("joint", ["", "\r"])
@pytest.mark.parametrize("first", [0, -3])
def test_lines_that_ran_together_are_refused(case, joint, first):
    text = (
        format_table([case.lines[0], case.lines[first]])[:-1]
        + joint
        + format_table([case.lines[1]])
    )
    Path("in.paf").write_text(text)
    assert "in.paf:2: this is two PAF lines run together" in get_error_message(*KEPT_SPANS)


def test_columns_of_the_users_own_are_kept(case):
    extra = ["gene", "10", "20", "x", "+", "note"]
    Path("in.paf").write_text(format_table([case.lines[0] + extra]))
    assert run_aligner(*KEPT_SPANS).split("\t")[-7:-1] == extra


def test_the_extension_of_an_unsupported_format_is_refused(case):
    for name in ("out.sam.xz", "out.paf.zst"):
        assert name in get_error_message(*KEPT_SPANS, "-o", name, status=USAGE)
    run_aligner(*KEPT_SPANS, "-o", "out.paf.bgz")
    assert gzip.decompress(Path("out.paf.bgz").read_bytes()).decode() == run_aligner(*KEPT_SPANS)


@pytest.mark.parametrize("output", ["paf", "sam"])
def test_comment_lines_are_skipped(case, output):
    arguments = (*PAF_INPUT, "--format", output, "-n", 9)
    expected = run_aligner(*arguments)
    Path("in.paf").write_text("# note\n" + format_table(case.lines).replace("\n", "\n#a\tb\n"))
    assert run_aligner(*arguments) == expected


@pytest.mark.parametrize("tag", ["ts:A:+", "cg:Z:20M300N20M"])
def test_a_spliced_alignment_is_refused(case, tag):
    case.lines[0].append("ts:i:10")  # Dorado's count of trimmed samples.
    case.lines[1].append(tag)
    case.write()
    assert "in.paf:2: spliced alignments" in get_error_message(*PAF_INPUT)


def test_spaces_for_tabs_are_named(case):
    Path("in.paf").write_text(format_table(case.lines).replace("\t", " "))
    assert "in.paf:1: a PAF line needs 12 columns separated by tabs" in get_error_message(
        *KEPT_SPANS
    )


@pytest.mark.parametrize("compressed", [False, True])
@pytest.mark.parametrize(
    ("file", "record", "cause"),
    [
        ("reads.fq", "@read0\nA\n+\nI\n", "the name 'read0' is duplicated"),
        ("ref.fa", ">chr1\nA\n", "the name 'chr1' is duplicated"),
        ("reads.fq", "@new\nAC\n+\nIII\n", "one quality for each"),
        ("reads.fq", "new\n", "expected a FASTA"),
    ],
)
def test_a_bad_record_is_named_though_no_line_needs_it(case, file, record, cause, compressed):
    text = Path(file).read_text()
    Path(file).write_text(text + record)
    if compressed:
        compress_files(file)
    message = get_error_message(*KEPT_SPANS)
    assert f"{file}:{len(text.splitlines()) + 1}: " in message
    assert cause in message


@pytest.mark.parametrize("strand", "+-")
def test_a_byte_that_is_not_a_letter_is_located(strand):
    write_single_line_inputs("AC-TTTT", "ACGTTTT", strand)
    assert "in.paf:1: base 3 of 'q' in reads.fq" in get_error_message(*KEPT_SPANS)


@pytest.mark.parametrize("extra", [(), ("--plan",)])
def test_a_pair_past_the_memory_limit_is_named_by_its_line(extra):
    rng = random.Random(5)
    write_single_line_inputs(make_random_bases(rng, 100_000), make_random_bases(rng, 100_000), "+")
    unmapped = format_table([["q", 100_000, 0, 0, "*", "*", 0, 0, 0, 0, 0, 0]])
    Path("in.paf").write_text(unmapped + Path("in.paf").read_text())
    assert "in.paf:2: " in get_error_message(*KEPT_SPANS, "--memory", "1M", *extra, status=LIMIT)


def test_a_truncated_read_file_is_an_error(case):
    Path("reads.fq").write_bytes(gzip.compress(Path("reads.fq").read_bytes())[:-9])
    assert "truncated or corrupt" in get_error_message(*KEPT_SPANS)


def test_empty_files_are_no_lines():
    for name in ("in.paf", "reads.fq", "ref.fa"):
        Path(name).touch()
    assert run_aligner(*KEPT_SPANS) == ""


def test_n_counts_lines(case):
    assert (
        run_aligner(*KEPT_SPANS, "-n", 7).splitlines() == run_aligner(*KEPT_SPANS).splitlines()[:7]
    )


def test_only_spooling_needs_the_temporary_directory(case):
    missing = {**os.environ, "TMPDIR": "missing"}
    compress_files("reads.fq")
    assert run_aligner(*KEPT_SPANS, env=missing) == run_aligner(*KEPT_SPANS)
    compress_files("ref.fa")
    assert "TMPDIR" in get_error_message(*KEPT_SPANS, status=OUTPUT, env=missing)


@pytest.mark.parametrize(
    "arguments",
    [
        ("--paf", "in.paf"),
        ("-i", "in.paf", "--keep-spans"),
        (*KEPT_SPANS, "--zdrop", 100),
        (*PAF_INPUT, "--zdrop", 100, "--format", "text"),
        (*PAF_INPUT, "--cs", "--format", "text"),
        (*PAF_INPUT, "--cs=medium"),
        ("--paf", "in.paf", "-i", "in.paf"),
        ("--paf", "-", "-Q", "-", "-T", "ref.fa"),
        (*KEPT_SPANS, "--one-target"),
        (*KEPT_SPANS, "-o", "in.paf"),
        (*KEPT_SPANS, "--format", "vcf"),
        (*KEPT_SPANS, "-O"),
    ],
)
def test_contradictions_are_usage_errors(case, arguments):
    get_error_message(*arguments, status=USAGE)
    assert Path("in.paf").read_text() == format_table(case.lines)


def test_lines_are_written_while_the_mapper_still_runs(case):
    expected = run_aligner(*KEPT_SPANS).splitlines(keepends=True)[0].encode()
    words = [COMMAND, "-q", "--paf", "-", *KEPT_SPANS[2:]]
    with subprocess.Popen(words, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        process.stdin.write(format_table(case.lines[:1]).encode() + b"read1\t")
        process.stdin.flush()
        arrived = select.select([process.stdout], [], [], 60)[0] and process.stdout.readline()
        process.kill()
    assert arrived == expected


def measure_peak_bytes(*arguments):
    probe = (
        "import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True);"
        "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    )
    words = (COMMAND, "-q", "-j", 2, "--device", "cpu", *arguments, "-o", os.devnull)
    return 1024 * int(run_program(sys.executable, "-c", probe, *words).stdout.split()[-1])


@pytest.mark.skipif(
    bool(os.environ.get("WAVETILE_SANITIZE")), reason="sanitizers keep freed memory"
)
@pytest.mark.parametrize("compressed", [False, True])
def test_memory_does_not_follow_the_size_of_reads_or_reference(compressed):
    unit = make_random_bases(random.Random(4), 6000)
    record = reverse_complement(unit)

    def peak(count):
        Path("ref.fa").write_text(">t\n" + (unit + "\n") * count)
        Path("reads.fq").write_text("".join(f">r{i}\n{record}\n" for i in range(count)))
        spans = ([6000, 0, 99, "-", "t", 6000 * count, end - 99, end] for end in ends(count))
        Path("in.paf").write_text(format_table([f"r{i}", *s, 0, 0, 0] for i, s in enumerate(spans)))
        if compressed:
            compress_files("reads.fq", "ref.fa")
        return measure_peak_bytes(*KEPT_SPANS)

    def ends(count):
        return range(6000, 6000 * count + 1, 6000)

    assert peak(20_000) - peak(4000) < 16_000 * 6000 / 3
