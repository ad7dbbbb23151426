"""The benchmark runs every suite, and notices wrong results. Nothing here asserts a time."""

import gzip
import json
import os
import random
import subprocess
import sys
from pathlib import Path

import pytest

BENCH = Path(__file__).resolve().parents[2] / "scripts/bench"
WAVETILE = os.environ["WAVETILE"]
TOOL = os.environ["WAVETILE_BENCH"]


@pytest.fixture
def bench(tmp_path):
    def run(*arguments):
        rows = tmp_path / "rows.json"
        command = [sys.executable, "-B", BENCH, "--wavetile", WAVETILE, "--tool", TOOL]
        command += ["--scratch", tmp_path, "--json", rows, "--data", tmp_path, "--device", "cpu"]
        command += ["--repeats", "1", "--pairs", "5", "--flags=--device cpu", *arguments]
        return subprocess.run(command, check=False).returncode, json.loads(rows.read_text())

    return run


def generate(path, *options):
    subprocess.run([TOOL, "generate", path, *map(str, options)], check=True)


def test_generator_makes_the_stated_errors_and_prefixes(tmp_path):
    recipe = ["--length", 900, 1100, "--error-rate", 0.02, 0.04]
    generate(tmp_path / "many", "--pairs", 2000, *recipe)
    generate(tmp_path / "few", "--pairs", 700, *recipe)
    generate(tmp_path / "few", "--pairs", 700, "--paf", *recipe)
    lines = (tmp_path / "many").read_text().splitlines()
    assert len(set(lines)) == 4000
    assert (tmp_path / "few").read_text().splitlines() == lines[:1400]
    queries = (tmp_path / "few.query.fa").read_text().splitlines()[1::2]
    assert queries == [line[1:] for line in lines[:1400:2]]

    command = [WAVETILE, "-i", tmp_path / "many", "-g", "1,0,1", "--device", "cpu"]
    scores = subprocess.run(command, check=True, capture_output=True, text=True).stdout.split()
    assert -sum(map(int, scores)) / 2000 == pytest.approx(30, rel=0.04)


@pytest.mark.parametrize(
    ("arguments", "count"),
    [
        ("standard kilo hifi_paf", 2),
        ("warm short kilo_iupac", 2),
        ("models short --models infix map-ont", 2),
        ("cliffs kilo_50_100_1", 1),
        ("cpu hifi", 1),
        ("band kilo --widths 0 64", 3),
        ("grid 50bp_0% 150bp_40%", 2),
    ],
)
def test_suite_gives_its_rows(bench, arguments, count):
    status, rows = bench(*arguments.split())
    assert status == 0
    assert [row["pairs"] for row in rows] == [5] * count


@pytest.mark.parametrize("suite", ["standard", "warm"])
@pytest.mark.parametrize(("score", "errors"), [(-2, []), (-3, ["SCORES DIFFER from known"])])
def test_real_sets_are_compared_with_their_scores(bench, tmp_path, suite, score, errors):
    (tmp_path / "clr_ecoli.seq.gz").write_bytes(gzip.compress(b">ACGT\n<ACGT\n>ACGT\n<AGGT\n"))
    (tmp_path / "clr_ecoli.scores-2-3-1.txt").write_text(f"0\n{score}\n")
    status, [row] = bench(suite, "clr")
    assert (status, row["errors"]) == (len(errors), errors)


@pytest.mark.parametrize(
    ("script", "error"),
    [
        (f'exec "{WAVETILE}" "$@" -O', "BYTES DIFFER between binaries"),
        (f'exec "{WAVETILE}" "$@" -n 4', "FAILED: 4 lines for 5 pairs"),
        ("echo broken >&2; exit 3", "FAILED: exit status 3: broken"),
    ],
)
def test_a_bad_build_is_named(bench, tmp_path, script, error):
    other = tmp_path / "other"
    other.write_text(f"#!/bin/sh\n{script}\n")
    other.chmod(0o755)
    status, rows = bench("standard", "short", "--wavetile", WAVETILE, other)
    assert (status, [row["errors"] for row in rows]) == (1, [[], [error]])


def test_commands_share_a_kept_input(bench, tmp_path):
    commands = ["wc -l < {input} > {output}", "echo 10 > {output}", "echo {scoring} >&2; false"]
    arguments = [f"--command={command}" for command in commands]
    status, rows = bench(
        "command", "noisy", "noisy_preset", "--inputs", tmp_path / "in", *arguments
    )
    assert status == 1
    assert rows[0]["checksum"] == rows[1]["checksum"]
    assert rows[5]["errors"] == ["FAILED: exit status 1: --preset map-ont"]
    assert (tmp_path / "in/noisy/pairs.seq").samefile(tmp_path / "in/noisy_preset/pairs.seq")


def test_mapped_reads_match_their_spans_on_both_strands(tmp_path):
    bases = "".join(random.Random(1).choices("ACGT", k=5000))
    reference = tmp_path / "reference.fa"
    reference.write_text(f">chromosome comment\n{bases[:70]}\n{bases[70:]}\n")
    generate(tmp_path / "r", "--pairs", 20, "--paf", "--reference", reference, "--length", 300, 400)
    command = [WAVETILE, "--paf", "r.paf", "-Q", "r.query.fq", "-T", reference, "--format", "paf"]
    output = subprocess.run(command, cwd=tmp_path, check=True, capture_output=True, text=True)
    assert output.stdout.count("\tNM:i:0\t") == 20
    assert {line.split()[4] for line in output.stdout.splitlines()} == {"+", "-"}


def test_a_program_in_the_current_directory_is_found(tmp_path):
    (tmp_path / "tool").symlink_to(TOOL)
    command = [sys.executable, "-B", BENCH, "cpu", "short", "--pairs", "10", "--tool", "./tool"]
    subprocess.run([*command, "--scratch", ".", "--json", "rows.json"], cwd=tmp_path, check=True)
    rows = json.loads((tmp_path / "rows.json").read_text())
    assert [(row["pairs"], row["errors"]) for row in rows] == [(10, [])]
