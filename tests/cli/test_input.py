import gzip
import os
import resource
import threading
from contextlib import suppress
from pathlib import Path

import pytest
from command import INPUT, LIMIT, TIMEOUT_SECONDS, bgzf_blocks, read_line, run, save, started


def bgzf(text):
    return b"".join(bgzf_blocks(text))


def gzip_with_long_header(text):
    """Has an extra field, and a name and a comment that each span several reads."""
    member = gzip.compress(text, 1)
    fields = b"\4\0XY\0\0" + b"n" * 300_000 + b"\0" + b"c" * 300_000 + b"\0"
    return member[:3] + bytes([4 | 8 | 16]) + member[4:10] + fields + member[10:]


ENCODERS = {
    "long_header": gzip_with_long_header,
    "plain": lambda text: text,
    "gzip": lambda text: gzip.compress(text[:999], 1) + gzip.compress(text[999:], 1),
    "bgzf": bgzf,
    "padded": lambda text: gzip.compress(text[:999], 1) + bytes(7) + bgzf(text[999:]) + bytes(512),
    "padded_gzip": lambda text: gzip.compress(text, 1) + bytes(300_000),
    "mixed": lambda text: bgzf(text[:999_999]) + gzip.compress(text[999_999:], 1),
}


@pytest.mark.parametrize("encoding", ENCODERS)
def test_every_kind_of_input_keeps_its_order(many, encoding):
    encode = ENCODERS[encoding]
    seq = encode(many.seq)
    save("in.seq", seq)
    save("q", encode(many.fastq(0)))
    save("t", encode(many.fasta(1)))
    assert run("-i in.seq -x -j 5").stdout == many.output
    assert run("-i - -x -j 5", seq).stdout == many.output
    assert run("-Q q -T t -x -j 5").stdout == many.output
    assert run("-i - --interleaved -x -j 5", encode(many.fasta(0, 1))).stdout == many.output


@pytest.mark.parametrize("arguments", ["-j 1", "-j 40", "-b 7", "-b 100000000"])
def test_text_is_kept_until_it_is_written(many, arguments):
    save("in.seq", many.seq)
    expected = b"".join(
        b"%s\t%s\t%s\n" % (line[:-1], *pair)
        for line, pair in zip(many.lines, many.sequences, strict=True)
    )
    assert run("-i in.seq -x -O " + arguments).stdout == expected


@pytest.mark.parametrize("count", [0, 1, 7000, 12_000, 99_999])
def test_first_pairs(many, count):
    save("in.seq", many.seq)
    assert run(f"-i in.seq -x -j 4 -n {count}").stdout == b"".join(many.lines[: count or None])


def test_first_pairs_ignore_later_errors(few):
    save("bad.seq", few.seq + b">A-\n<A\n<A\n")
    save("q", few.fasta(0))
    save("t", few.fastq(1) + b"@cut\n")
    save("cut.gz", bgzf(few.seq)[:-1])
    for arguments in ("-i bad.seq", "-Q q -T t", "-i cut.gz"):
        assert run(arguments + " -x -n 20").stdout == few.output
        run(arguments + " -n 21", code=INPUT)
    piped = Path("cut.gz").read_bytes()
    assert run("-i - --format sam -n 20", piped).stdout.count(b"\tNM:i:1\t") == 20
    assert b"standard input:41: " in run("-i - --format sam -n 21", piped, code=INPUT).stderr


def test_first_pairs_of_a_pipe_that_stays_open(few):
    with started("-i - -x -n 3 -j 4") as process:
        process.stdin.write(few.seq)
        assert process.wait(TIMEOUT_SECONDS) == 0
        assert process.stdout.read() == b"".join(few.lines[:3])


@pytest.mark.parametrize("arguments", ["-i -", "-i - --interleaved"])
def test_sam_of_the_first_pairs_leaves_the_rest_of_a_pipe(arguments):
    pair = b">q\nACGT\n>t\nACCT\n" if "interleaved" in arguments else b">ACGT\n<ACCT\n"
    with started(arguments + " -n 3 --format sam") as process:
        with pytest.raises(BrokenPipeError):  # noqa: PT012
            for _ in range(10_000):
                process.stdin.write(pair * 1000)
        assert process.wait(TIMEOUT_SECONDS) == 0
        assert process.stdout.read().count(b"\t2=1X1=\t") == 3


@pytest.mark.parametrize("text", [b"", b"\n\r\n", b"\xef\xbb\xbf", gzip.compress(b"")])
def test_empty_input_is_a_success(text):
    save("in", text)
    for arguments in ("-i in", "-i -", "-Q in -T in", "-i in --interleaved"):
        save("out", b"earlier")
        run(arguments + " -o out", text)
        assert Path("out").read_bytes() == b""


@pytest.mark.parametrize("threads", [1, 4])
def test_results_appear_while_a_pipe_is_open(few, threads):
    with started(f"-i - -x -j {threads}") as process:
        for pair, line in zip(few.sequences[:3], few.lines, strict=False):
            process.stdin.write(b">%s\n<%s\n" % pair)
            assert read_line(process.stdout) == line
        process.stdin.close()
        assert process.wait(TIMEOUT_SECONDS) == 0


def test_two_fifos_written_alternately(many):
    def write_records():
        with open("q", "wb") as queries, open("t", "wb") as targets:
            for query, target in many.sequences:
                queries.write(b">q\n%s\n" % query)
                targets.write(b">t\n%s\n" % target)

    os.mkfifo("q")
    os.mkfifo("t")
    threading.Thread(target=write_records, daemon=True).start()
    assert run("-Q q -T t -x").stdout == many.output


def write_in_turn(contents):
    def write():
        for name, content in contents:
            with suppress(BrokenPipeError):
                Path(name).write_bytes(content)

    for name, _ in contents:
        os.mkfifo(name)
    threading.Thread(target=write, daemon=True).start()


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize("arguments", ["-x", "--format sam", "-n 3 --format sam"])
def test_fifos_written_whole_one_after_the_other(order, arguments):
    # Each is larger than a pipe and all read-ahead.
    text = b"".join(b">r%d\n%s\n" % (i, b"ACGT" * 25_000) for i in range(120))
    write_in_turn([("q", text), ("t", text)][::order])
    output = run("-Q q -T t " + arguments).stdout
    assert output.count(b"\t100000=\t") + output.count(b"\t100000M\n") == (
        3 if "-n" in arguments else 120
    )


@pytest.mark.parametrize("arguments", ["-x", "--format sam"])
@pytest.mark.parametrize("order", ["ptq", "qtp", "tpq"])
def test_paf_and_its_fifos_written_one_after_the_other(order, arguments):
    text = b">r\n" + b"ACGT" * 400_000 + b"\n"
    line = b"r\t1600000\t0\t40\t+\tr\t1600000\t0\t40\t40\t40\t60\n"
    contents = {"p": line + b"\n" * 1_500_000, "q": text, "t": text}
    write_in_turn([(name, contents[name]) for name in order])
    output = run("--paf p -Q q -T t --keep-spans " + arguments).stdout
    assert b"\tcg:Z:40=" in output or b"\t40=1599960S\t" in output


def test_fasta_comment_lines_are_skipped():
    save("q", b";made by hand\n#\n>a\n;before\nACGT\n# between >lines\nACGT\n;after")
    save("t", b">a\nACGTACGT\n")
    save("paf", b"a\t8\t0\t8\t+\ta\t8\t0\t8\t8\t8\t60\n")
    assert run("-Q q -T t -x").stdout == b"0\t8M\n"
    assert b"\tcg:Z:8=" in run("--paf paf -Q t -T q --format paf").stdout


@pytest.mark.parametrize("encoding", ENCODERS)
def test_the_first_error_is_reported_with_its_line(many, encoding):
    save("in", ENCODERS[encoding](many.seq + b">AC\n<A7\n" + many.seq + b"<A\n"))
    assert b"error: in:24002: " in run("-i in -j 4", code=INPUT).stderr


def test_plan_reports_errors_too(few):
    assert b":42: " in run("-i - --plan -b 7", few.seq + b">A\n<A7\n", code=INPUT).stderr


@pytest.mark.parametrize("threads", [1, 4])
def test_corrupt_compression(few, threads):
    blocks = bgzf_blocks(few.seq, 1000)
    whole = b"".join(blocks)
    plain = gzip.compress(few.seq)
    for corrupt in (
        plain[:10],
        plain[:-200],
        plain[:-3],
        plain[:-8] + bytes(8),
        whole + plain[:-3],
        whole + plain[:5],
        whole + plain[:-8] + bytes(8),
        whole[: len(blocks[0]) + 5],
        whole[: len(blocks[0]) + 50],
        b"".join(blocks[:2]),
        whole[:-1],
        plain + b"garbage",
        plain + bytes(9) + b"garbage",
        blocks[0][:-8] + bytes(4) + blocks[0][-4:] + b"".join(blocks[1:]),
    ):
        for name in (save("in.gz", corrupt), "-"):
            error = run(f"-i {name} -j {threads}", corrupt, code=INPUT).stderr
            assert b"truncated or corrupt" in error


@pytest.mark.parametrize("name", ["in.gz", "-"])
def test_bgzf_without_its_end_marker_is_read_with_a_warning(few, name):
    def compress(text):
        return Path(save("in.gz", b"".join(bgzf_blocks(text, 1000)[:-1]))).read_bytes()

    text = few.fastq(0, 1)
    done = run(f"-i {name} --interleaved -x", compress(text))
    assert done.stdout == few.output
    assert done.stderr.count(b"end-of-file marker is missing") == 1
    inside_record = text[: text.rindex(b"\n+\n") + 1]
    assert (
        b"the file ends" in run(f"-i {name} --interleaved", compress(inside_record), INPUT).stderr
    )
    inside_line = few.fasta(0, 1)[:-3]
    assert b"truncated" in run(f"-i {name} --interleaved", compress(inside_line), INPUT).stderr


def test_corruption_that_shows_as_bad_text_before_the_checksum(many):
    stored = bytearray(gzip.compress(many.seq, 0))
    stored[100] = ord("#")
    assert b"truncated or corrupt" in run("-i " + save("in.gz", stored), code=INPUT).stderr


def test_unreadable_input(few):
    assert b"missing.seq: No such file" in run("-i missing.seq", code=INPUT).stderr
    assert b"Is a directory" in run("-i .", code=INPUT).stderr
    assert b"binary" in run("-i /dev/zero", code=INPUT).stderr
    for text in (few.fasta(0, 1), few.fastq(0, 1)):
        assert b"--interleaved" in run("-i -", text, code=INPUT).stderr


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (b">a\nAC\n>b\rAC\r>c\rAC\r", b"in:3: this header has a CR-only line end"),
        (b"\n>a\rAC\r", b"in:2: this header has a CR-only line end"),
        (b">a\nAC\n\xef\xbb\xbf>b\nAC\n", b"byte order mark"),
        (b"@a\nAC\n+\nII\n\xef\xbb\xbf@b\nAC\n+\nII\n", b"in:5: a byte order mark"),
        (b"@HD\tVN:1.6\n", b"in:1: the file is SAM"),
        (b"MMI\x02\n", b"in:1: the file is a minimap2 index"),
        (b"<!DOCTYPE html>\n", b"in:1: the file is a web page"),
        (b"a.fa".ljust(257, b"\0") + b"ustar", b"in:1: the file is a tar archive"),
        (gzip.compress(gzip.compress(b">a\nAC\n")), b"in:1: the file is compressed twice"),
    ],
)
def test_what_is_wrong_with_a_file_is_named_however_it_is_read(text, cause):
    save("in", text)
    save("paf", b"")
    for arguments in ("-Q in -T in", "--paf paf -Q in -T in"):
        assert cause in run(arguments, code=INPUT).stderr


@pytest.mark.parametrize(
    ("arguments", "text", "cause"),
    [
        ("-i in", b">A\n<A\n\xef\xbb\xbf>A\n<A\n", b"in:3: a byte order mark"),
        ("-i in", b" >A\n <A\n", b"in:1: this line starts with a blank"),
        ("-i in", b">A\n<A>A\n", b"lacks its final newline"),
        ("-i in", b">A-C\n<AGC\n", b"remove their gaps"),
        ("-Q in -T in", b">A\n<A\n", b"a .seq file goes with -i alone"),
    ],
)
def test_an_invalid_byte_is_explained(arguments, text, cause):
    save("in", text)
    assert cause in run(arguments, code=INPUT).stderr


@pytest.mark.skipif(bool(os.environ.get("WAVETILE_SANITIZE")), reason="they need address space")
def test_a_failed_thread_creation_is_explained(few):
    def set_limits():  # Each thread asks for a stack of the first size.
        resource.setrlimit(resource.RLIMIT_STACK, (1 << 32, resource.RLIM_INFINITY))
        resource.setrlimit(resource.RLIMIT_AS, (1 << 31, 1 << 31))

    assert (
        b"cannot start a thread" in run("-i -", few.seq, code=LIMIT, preexec_fn=set_limits).stderr
    )


@pytest.mark.skipif(bool(os.environ.get("WAVETILE_SANITIZE")), reason="too large for a sanitizer")
def test_an_endless_line_is_refused_at_the_limit():
    with started("-i -") as process:
        written = process.stdin.write(b">A\n<A\n>")
        with suppress(BrokenPipeError):
            while written < 300 << 20:
                written += process.stdin.write(b"A" * (1 << 20))
        assert process.wait(TIMEOUT_SECONDS) == INPUT
        assert b"standard input:3: the line is too long" in process.stderr.read()
