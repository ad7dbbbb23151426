import json
import random
import re
from pathlib import Path

import pytest
from command import DATA, LIMIT, USAGE, Pairs, run, save

WALL_TIME = rb"Alignment computed\. Wall time: \d+\.\d{3}s \(\d+\.\d{3} alignments per second\)\n"
GAP = b">ACGTTGCA\n<ACGTCCCTGCA\n"
MASKED = b">CGTTGCAC%sGTCAGGCT\n<CGTTGCAC%sGTCAGGCT\n" % (b"N" * 60, b"A" * 60)
LAST_BASE = b">GATTACAC\n<GATTACAGG\n"
VALLEY = b">%s\n<%s\n" % tuple(b"A" * 50 + base * 100 + b"T" * 200 for base in (b"C", b"G"))
WINDOW = b">ACGT\n<TTACGTGGG\n"


@pytest.mark.parametrize(
    ("arguments", "pairs", "expected"),
    [
        ("", GAP, b"-6\t\n"),
        ("-x", GAP, b"-6\t4M3I4M\n"),
        ("-x", b">ACGTCCCTGCA\n<ACGTTGCA\n", b"-6\t4M3D4M\n"),
        ("-x", b">acgu\n<ACGT\n>\n<\n>\n<AC\n", b"0\t4M\n0\t\n-5\t2I\n"),
        ("-x -O", b">acgt\r\n<ACGT", b"0\t4M\tacgt\tACGT\n"),
        ("-g 4,6,2", GAP, b"-12\t\n"),
        ("-g -4,-6,-2", GAP, b"-12\t\n"),
        ("-g 9,9,9 --affine-penalties 4,010,+2", GAP, b"-16\t\n"),
        ("-g 9,0,5,4,1", GAP, b"-7\t\n"),
        ("--match 2 -g 4,6,2", GAP, b"4\t\n"),
        ("--preset edit", GAP, b"-3\t\n"),
        ("-x --mode infix", WINDOW, b"0\t2I4M3I\n"),
        ("-x --mode prefix", WINDOW, b"-5\t2I4M3I\n"),
        ("-x --ends-free 0,0,all,2", WINDOW, b"-4\t2I4M3I\n"),
        ("-x --max-score 6", GAP, b"-6\t4M3I4M\n"),
        ("-x --max-score 5", GAP, b"*\t*\n"),
        ("-O --min-score -5", GAP, b"*\t*\tACGTTGCA\tACGTCCCTGCA\n"),
        ("-x --min-score-per-base -0.75", GAP, b"-6\t4M3I4M\n"),
        ("-x --min-score-per-base -0.74", GAP, b"*\t*\n"),
        ("-x --algorithm dp", GAP, b"-6\t4M3I4M\n"),
        ("-x --algorithm wavefront", GAP, b"-6\t4M3I4M\n"),
        ("-x --preset map-ont", MASKED, b"-28\t8M60X8M\n"),
        ("-x --ambiguous-score 0 --preset map-ont", MASKED, b"32\t8M60X8M\n"),
        ("--preset map-ont --ambiguous-score none", MASKED, b"-136\t\n"),
        ("-x --preset map-ont --mode extension", LAST_BASE, b"14\t7M2I1D\n"),
        ("--preset map-ont --mode extension", LAST_BASE, b"14\t\n"),
        ("-x --end-bonus 5 --preset map-ont --mode extension", LAST_BASE, b"10\t7M1X1I\n"),
        ("--match 1 -g 1,9,9 --mode extension", VALLEY, b"150\t\n"),
        ("--match 1 -g 1,9,9 --mode extension --zdrop 20", VALLEY, b"50\t\n"),
        ("-x -B auto", GAP, b"-6\t4M3I4M\n"),
        ("-x -B 0 -t 64", GAP, b"-6\t4M3I4M\n"),
        ("-x --band-width 128 -B 25", GAP, b"-6\t4M3I4M\n"),
        ("-x -e 1 -t 7 -w 999999 -b 1 -j 1 --memory 0.5GiB --device cpu", GAP, b"-6\t4M3I4M\n"),
        ("-x -b 9000000000000000000", GAP, b"-6\t4M3I4M\n"),
    ],
)
def test_result(arguments, pairs, expected):
    assert run("-i - " + arguments, pairs).stdout == expected


@pytest.mark.parametrize(
    ("arguments", "named"),
    [
        ("--nonsense", "--nonsense"),
        ("stray", "stray"),
        ("-g", "--affine-penalties"),
        ("-g 2,3", "'2,3'"),
        ("-g 2,3,1,", "'2,3,1,'"),
        ("-g 0,3,1", "'0,3,1'"),
        ("-g 2,3,0", "'2,3,0'"),
        ("-g 2,3,1,9,0", "'2,3,1,9,0'"),
        ("-g 2,3,1001", "'1001'"),
        ("-n 1e6", "-n/--num-alignments"),
        ("-n -1", "'-1'"),
        ("-b 0", "--batch-size"),
        ("-e 99999999999999999999", "--max-distance"),
        ("-B wide", "'wide'"),
        ("--band-width 64", "--band"),
        ("--memory 4X", "'4X'"),
        ("--memory G", "'G'"),
        ("--device tpu", "'tpu'"),
        ("--device 0,", "--device"),
        ("--ends-free 1,2,3", "'1,2,3'"),
        ("--mode local", "local"),
        ("--algorithm fast", "fast"),
        ("--min-score-per-base nan", "'nan'"),
        ("--ambiguous-score some", "'some'"),
        ("--mode extension", "match"),
        ("--end-bonus 5", "--mode extension"),
        ("--zdrop 5", "--zdrop"),
        ("--preset nope", "nope"),
        ("--preset edit -g 1,0,1", "--preset"),
        ("--match 1 --max-score 5", "match"),
    ],
)
def test_usage_error_names_its_cause(arguments, named):
    process = run("-i - " + arguments, code=USAGE)
    assert named in process.stderr.decode()
    assert process.stdout == b""


@pytest.mark.parametrize(
    ("arguments", "name"),
    [
        ("-i a --input-seq b", "-i"),
        ("-Q r1.fq -Q r2.fq -T t", "-Q"),
        ("-Q q -T a -T b", "-T"),
        ("--paf a --paf b -Q q -T t", "--paf"),
    ],
)
def test_a_repeated_input_is_a_usage_error(arguments, name):
    message = run(arguments, code=USAGE).stderr.decode()
    assert re.search(f"error: {name}.* is given twice.*paired reads", message)


@pytest.mark.parametrize("arguments", ["", "-Q q.fa", "-Q - -T -", "-Q q -T t --interleaved"])
def test_incomplete_input(arguments):
    assert b"error" in run(arguments, code=USAGE).stderr


def test_help_and_version():
    assert b"Examples:" in run("--help").stdout
    assert re.fullmatch(rb"wavetile \d+\.\d+\.\d+\n", run("--version").stdout)


def test_where_results_go(few):
    process = run("-i - -x -o out", few.seq)
    assert re.fullmatch(WALL_TIME, process.stdout)
    assert re.search(rb"20 pairs in .* \d+ on the GPU, \d+ on the CPU.*\n", process.stderr)
    assert Path("out").read_bytes() == few.output

    process = run("-i - -x -q -p -o both", few.seq)
    assert re.fullmatch(WALL_TIME, process.stdout)
    assert process.stderr == Path("both").read_bytes() == few.output

    for path in ("-", "/dev/stdout"):
        assert run("-i - -x -o " + path, few.seq).stdout == few.output


def test_samples_agree():
    seq = run(["-i", DATA / "sample.seq", "-x", "-c"])
    assert b"correct=8 Incorrect=0\n" in seq.stderr
    assert run(["-Q", DATA / "queries.fa", "-T", DATA / "targets.fa", "-x"]).stdout == seq.stdout


def test_check_counts_suboptimal_scores_apart():
    a, b, c = (query for query, _ in Pairs(3).sequences)
    pair = b">%s\n<%s\n" % (a + b"N" * 90 + b + c + a, a + b + c + b"R" * 90 + a)
    process = run("-i - -x -c -B 1 --band-width 32", pair + GAP)
    assert b"correct=1 Incorrect=0 suboptimal=1\n" in process.stderr


def test_verbose_reports_cells():
    assert b"cells computed" in run("-i - -v", GAP).stderr
    assert run("-i - -q", GAP).stderr == b""


def test_stats(few):
    run("-i - -x -c --max-score 2 --stats stats.json", few.seq + GAP)
    stats = json.loads(Path("stats.json").read_text())
    assert stats["pairs"] == stats["correct_pairs"] == 21
    assert stats["gpu_pairs"] + stats["cpu_pairs"] == 21
    assert stats["filtered_pairs"] == 1
    assert stats["output_bytes"] == len(few.output) + 4
    assert stats["peak_host_bytes"] > 0
    assert stats["stage_seconds"]["pack"] > 0


@pytest.mark.parametrize("algorithm", ["wavefront", "dp"])
def test_stats_and_plan_name_the_algorithm(algorithm):
    arguments = f"-i - -x --algorithm {algorithm}"
    run(arguments + " --stats stats.json", make_unrelated_pair(2000))
    assert json.loads(Path("stats.json").read_text())["paths"][algorithm] == 1
    plan = run(arguments + " --plan", make_unrelated_pair(2000)).stdout.decode()
    assert re.findall("launch: .* algorithm=(.*)", plan) == [algorithm]


def test_anchors_are_counted_and_change_no_result():
    target = bytes(random.Random(1).choices(b"ACGT", k=100_000))
    query = b"".join(target[i : i + 49] for i in range(0, len(target), 50))
    pair = b">%s\n<%s\n" % (query, target)
    outputs, stats = [], []
    for extra in ("", " --no-anchors"):
        outputs.append(run("-i - -x --stats stats.json" + extra, pair).stdout)
        stats.append(json.loads(Path("stats.json").read_text()))
    assert outputs[0] == outputs[1]
    assert [entry["cut_pairs"] for entry in stats] == [1, 0]
    assert stats[0]["segments"] > 1
    plan = run("-i - --preset map-ont --plan -j 32", pair).stdout  # Few threads would not cut.
    assert b"anchors: cut_pairs=1 segments=" in plan


def make_unrelated_pair(length):
    return b">%s\n<%s\n" % (b"A" * length, b"C" * length)


def test_plan_totals_each_launch_and_aligns_nothing():
    plan = run("-i - -x --plan -b 2 -o out", make_unrelated_pair(2000) * 3).stdout.decode()
    assert re.findall(r"batch: (\d+) pairs from pair (\d+)", plan) == [("2", "1"), ("1", "3")]
    launches = re.findall(r"elements=(\d+) \((\d+) x (\d+) workers \+ (\d+)\) bound=(\d+)", plan)
    assert launches
    for total, each, workers, results, bound in (map(int, launch) for launch in launches):
        assert total == each * workers + results < bound
    assert not Path("out").exists()


def test_too_little_memory_names_the_pair(many):
    save("in.seq", many.seq + make_unrelated_pair(100_000))
    assert b"pair 12001: " in run("-i in.seq -x -o out --memory 1M", code=LIMIT).stderr


def test_a_pair_too_costly_to_check_is_unproven():
    # The difference in length exceeds --max-score, so aligning takes no time.
    pair = b">%s\n<%s\n" % (b"A" * 20_000, b"A" * 200_000)
    process = run("-i - -c --max-score 150000", pair)
    assert b"correct=0 Incorrect=0 unproven=1\n" in process.stderr
    assert b"optimality was not checked for 1 pairs" in process.stderr
