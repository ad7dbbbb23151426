import os
import pickle
import signal
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import wavetile


def make_pairs(count):
    """Enough for several slices. Pair i has a gap of i % 7 bases."""
    targets = ["ACGT" * 25 + "C" * gap for gap in range(7)]
    return ["ACGT" * 25] * count, [targets[i % 7] for i in range(count)]


def get_expected_scores(count):
    gaps = np.arange(count) % 7
    return np.where(gaps > 0, -3 - gaps, 0)


def test_slices_join_in_order(device):
    aligner = wavetile.Aligner(device=device, cigar=True)
    results = aligner.align(*make_pairs(40_000))
    assert np.array_equal(results.scores, get_expected_scores(40_000))
    cigars = ["100=", *(f"100={gap}D" for gap in range(1, 7))]
    assert all(alignment.cigar == cigars[i % 7] for i, alignment in enumerate(results))
    assert getattr(aligner.statistics, f"{device}_pairs") == 40_000
    for copy in (results, pickle.loads(pickle.dumps(results))):
        assert np.array_equal(copy.deleted_base_counts, np.arange(40_000) % 7)


def test_memory_is_reused_only_from_results_that_were_freed(device):
    aligner = wavetile.Aligner(device=device, cigar=True)
    count = 300_000
    query = "ACGT" * len(sys.argv) + "A"
    before = sys.getrefcount(query)
    aligner.align([query] * count, [query + "CC"] * count)
    assert sys.getrefcount(query) == before

    kept = aligner.align(*make_pairs(count))
    assert not aligner.align([query] * count, [query] * count).scores.any()
    del aligner
    assert np.array_equal(kept.scores, get_expected_scores(count))
    assert kept[7 * 40_000 + 3].cigar == "100=3D"


def test_threads_share_an_aligner(device):
    aligner = wavetile.Aligner(device=device)
    counts = [1, 100, 12_000, 5_000] * 3
    with ThreadPoolExecutor(4) as pool:
        batches = pool.map(lambda count: aligner.align(*make_pairs(count)), counts)
        for count, results in zip(counts, batches, strict=True):
            assert np.array_equal(results.scores, get_expected_scores(count))


@pytest.mark.parametrize("bad", ["AC-GT", "ACé", "AC\0GT", b"AC\xff"])
def test_an_input_error_names_the_first_bad_pair(device, bad):
    aligner = wavetile.Aligner(device=device)
    queries, targets = make_pairs(20_000)
    targets[12_345] = queries[19_999] = bad
    with pytest.raises(wavetile.InputError, match=r"^pair at index 12345") as caught:
        aligner.align(queries, targets)
    error = pickle.loads(pickle.dumps(caught.value))
    assert (error.pair, error.side, error.position) == (12_345, "target", 2)
    assert aligner.align(["ACGT"], ["ACCT"]).scores[0] == -2


def test_a_limit_error_names_the_pair(align):
    with pytest.raises(wavetile.LimitError) as caught:
        align(["A", "AC" * 50_000], ["A", "GT" * 50_000], cigar=True, memory=1 << 16)
    assert caught.value.pair == 1


def test_arguments_of_the_wrong_shape(align):
    with pytest.raises(TypeError, match="not iterable"):
        align(None, "ACGT")
    with pytest.raises(ValueError, match="2 queries but 1 targets"):
        align(["A", "C"], ["A"])
    queries, targets = make_pairs(20_000)
    targets[15_000] = None
    with pytest.raises(TypeError, match=r"targets\[15000\] is NoneType"):
        align(queries, targets)


def test_sequences_are_released(align):
    sequence = "ACGT" * len(sys.argv)
    before = sys.getrefcount(sequence)
    align([sequence] * 10, [sequence] * 10)
    with pytest.raises(wavetile.InputError):
        align([sequence, "-"], [sequence, "-"])
    assert sys.getrefcount(sequence) == before


def test_ctrl_c_from_a_thread_that_runs_meanwhile(device):
    aligner = wavetile.Aligner(device=device)
    count = 10_000_000
    queries, targets = ["ACGT" * 250] * count, ["ACGT" * 249 + "GGGG"] * count

    def done():
        return aligner.statistics.cpu_pairs + aligner.statistics.gpu_pairs

    def interrupt_once_under_way():
        while done() == 0:
            time.sleep(0.001)
        signal.raise_signal(signal.SIGINT)

    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        threading.Thread(target=interrupt_once_under_way, daemon=True).start()
        with pytest.raises(KeyboardInterrupt):
            aligner.align(queries, targets)
    finally:
        signal.signal(signal.SIGINT, previous)
    assert done() < count
    assert aligner.align(["ACGT"], ["ACCT"]).scores[0] == -2


def test_align_can_be_sent_to_another_process():
    assert pickle.loads(pickle.dumps(wavetile.align)) is wavetile.align


@pytest.mark.parametrize("unordered", [{"read": "ACGT"}, {"ACGT"}, frozenset(["ACGT"])])
def test_a_dict_or_a_set_is_refused(align, unordered):
    with pytest.raises(TypeError, match=f"targets .* not a {type(unordered).__name__}"):
        align(["ACGT"], unordered)


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_forked_child_rejects_the_parents_aligner():
    aligner = wavetile.Aligner(device="cpu")
    pairs = make_pairs(1000)
    aligner.align(*pairs)
    child = os.fork()
    if child == 0:
        signal.alarm(120)  # Only so that a hang fails the test.
        status = 1
        try:
            with pytest.raises(wavetile.Error, match="before a fork"):
                aligner.align(*pairs)
            del aligner
            scores = wavetile.align(*pairs, device="cpu").scores
            status = 0 if np.array_equal(scores, get_expected_scores(1000)) else 2
        finally:
            os._exit(status)
    assert os.waitpid(child, 0)[1] == 0
