import gzip
from pathlib import Path

import pytest
from driver import (
    PAF_INPUT,
    USAGE,
    get_error_message,
    get_header_lines,
    parse_records,
    parse_rows,
    run_aligner,
    run_shell,
)
from simulation import format_fasta

INPUTS = [
    PAF_INPUT,
    ("-i", "pairs.seq"),
    ("-i", "pairs.seq.gz"),
    ("-i", "both.fa", "--interleaved"),
    ("-Q", "q.fq", "-T", "t.fa"),
    ("-Q", "q.fq", "-T", "one.fa", "--one-target"),
]


@pytest.fixture(autouse=True)
def _every_kind_of_input(case):
    case.write_pairs()
    Path("pairs.seq.gz").write_bytes(gzip.compress(Path("pairs.seq").read_bytes()))
    Path("one.fa").write_text(format_fasta({"one": case.targets["chr1"][:50]}))


def run_shards(count, *arguments):
    return [run_aligner(*arguments, "--shard", f"{i}/{count}") for i in range(1, count + 1)]


@pytest.mark.parametrize("arguments", INPUTS)
@pytest.mark.parametrize("extra", [("--format", "text"), ("--format", "paf", "-n", 21)])
def test_shards_join_to_the_whole(arguments, extra):
    whole = run_aligner(*arguments, *extra)
    parts = run_shards(4, *arguments, *extra)
    assert "".join(parts) == whole
    assert all(parts)
    assert run_shards(1, *arguments, *extra) == [whole]


@pytest.mark.parametrize("arguments", INPUTS)
def test_sam_shards_share_their_targets(arguments):
    whole = run_aligner(*arguments, "--format", "sam")
    parts = run_shards(3, *arguments, "--format", "sam")
    assert parse_records("".join(parts)) == parse_records(whole)
    assert [get_header_lines(part, "@SQ") for part in parts] == [get_header_lines(whole, "@SQ")] * 3


@pytest.mark.parametrize("arguments", INPUTS[:2])
def test_more_shards_than_pairs(arguments):
    assert "".join(run_shards(7, *arguments, "-n", 3)) == run_aligner(*arguments, "-n", 3)


def test_a_reads_lines_stay_together():
    reads = [{line[0] for line in parse_rows(part)} for part in run_shards(17, *PAF_INPUT)]
    assert sum(map(len, reads)) == len(set().union(*reads)) == 40


@pytest.mark.parametrize("name", ["big.seq", "big.seq.gz"])
def test_a_file_of_many_pieces_is_shared_by_bases(case, name):
    bases = case.targets["chr1"]
    text = (">ACGT\n<AGT\n" * 30_000 + f">{bases}\n<{bases[1:]}\n" * 600).encode()
    Path(name).write_bytes(gzip.compress(text, 1) if name.endswith(".gz") else text)
    parts = run_shards(5, "-i", name, "--format", "paf")
    assert "".join(parts) == run_aligner("-i", name, "--format", "paf")
    assert all(150 < part.count("\n") < 200 for part in parts[2:])


def test_an_error_names_its_line_in_the_whole_file():
    Path("pairs.seq").write_text(">AC\n<AC\n" * 9 + ">AC\n<A.\n")
    assert "pairs.seq:20: " in get_error_message("-i", "pairs.seq", "--shard", "2/2")


@pytest.mark.parametrize(
    "arguments",
    ["-i - < pairs.seq", "-Q q.fq -T <(cat t.fa)", "--paf <(cat in.paf) -Q reads.fq -T ref.fa"],
)
def test_a_pipe_is_refused(arguments):
    process = run_shell(f"wfa.affine.gpu {arguments} --shard 1/2", status=USAGE)
    assert b"--shard needs regular files" in process.stderr


@pytest.mark.parametrize("shard", ["0/2", "3/2", "1/0", "1", "1/2/3", "a/b", "-1/2", "1/"])
def test_a_malformed_shard_is_refused(shard):
    assert "--shard" in get_error_message("-i", "pairs.seq", f"--shard={shard}", status=USAGE)
