"""The aligners that `wavetile.align` reuses between small calls."""

import os
import signal
import subprocess
import sys
import weakref
from concurrent.futures import ThreadPoolExecutor

import pytest

import wavetile


@pytest.fixture
def constructed_aligners(monkeypatch):
    """A weak reference to each aligner that the test constructs, starting from an empty cache."""
    references = []
    initialize = wavetile.Aligner.__init__

    def initialize_and_record(aligner, **options):
        initialize(aligner, **options)
        references.append(weakref.ref(aligner))

    wavetile.aligner._cached_aligners.clear()
    monkeypatch.setattr(wavetile.Aligner, "__init__", initialize_and_record)
    return references


def test_small_calls_share_an_aligner_for_each_option_set(constructed_aligners):
    penalties = [0, 6, 2]
    for mismatch in (4, 5, 4, 5):
        penalties[0] = mismatch
        assert wavetile.align("ACGT", "ACGA", penalties=penalties).score == -mismatch
        assert wavetile.align(["ACGT"], ["ACGA"], penalties=penalties)[0].score == -mismatch
    assert len(constructed_aligners) == 2


@pytest.mark.parametrize(
    ("queries", "targets"),
    [("A" * 7000, "A" * 7000), (["A" * 100] * 100, "A" * 100), (["A"] * 1000, ["A"] * 1000)],
    ids=["long_pair", "shared_target", "many_pairs"],
)
def test_a_large_call_frees_its_aligner(constructed_aligners, queries, targets):
    wavetile.align(queries, targets, device="cpu")
    assert [reference() for reference in constructed_aligners] == [None]


def test_the_cache_is_bounded(constructed_aligners):
    for max_score in range(100):
        wavetile.align("A", "A", max_score=max_score)
    assert sum(reference() is not None for reference in constructed_aligners) <= 16


@pytest.mark.parametrize(
    ("valid_options", "invalid_options"),
    [({"band": 0}, {"band": False}), ({"penalties": (2, 3, 1)}, {"penalties": (2, 3.0, 1)})],
)
def test_an_invalid_option_is_refused_after_an_equal_valid_one(valid_options, invalid_options):
    wavetile.align("A", "A", **valid_options)
    with pytest.raises(wavetile.OptionError):
        wavetile.align("A", "A", **invalid_options)


def test_threads_share_the_cache():
    def compute_score(mismatch):
        return wavetile.align("ACGT", "ACGA", penalties=(mismatch, 50, 1)).score

    # More option sets than the cache holds, so that entries are evicted while in use.
    mismatches = [mismatch for mismatch in range(1, 21) for _ in range(8)] * 2
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(compute_score, mismatches)) == [-value for value in mismatches]


def test_the_largest_cached_call_starts_no_thread():
    program = """
import os, wavetile
from wavetile._cache import _MAX_BASE_COUNT
thread_count = len(os.listdir("/proc/self/task"))
wavetile.align("A" * (_MAX_BASE_COUNT // 2), "A" * (_MAX_BASE_COUNT // 2), threads=4)
assert wavetile.aligner._cached_aligners
assert len(os.listdir("/proc/self/task")) == thread_count
"""
    subprocess.run([sys.executable, "-c", program], check=True)


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_forked_child_does_not_use_the_parents_cache():
    assert wavetile.align("ACGT", "ACGA").score == -2
    child = os.fork()
    if child == 0:
        signal.alarm(120)  # Only so that a hang fails the test.
        status = 1
        try:
            status = 0 if wavetile.align("ACGT", "ACGA").score == -2 else 2
        finally:
            os._exit(status)
    assert os.waitpid(child, 0)[1] == 0
    assert wavetile.align("ACGT", "ACGA").score == -2
