import dataclasses
import doctest
import gc
import gzip
import math
import os
import pickle
import runpy
from pathlib import Path

import numpy as np
import pytest

import wavetile

ROOT = Path(__file__).parents[2]
QUERIES = ["GATTACA", "ACGTACGT", "ACGTTTACGT", "", "acgun"]
TARGETS = ["GATCACA", "ACGTTTACGT", "ACGTACGT", "", "ACGTN"]
SCORES = [-2, -5, -5, 0, 0]


def test_scores_and_every_cigar_spelling(align):
    results = align(QUERIES, TARGETS, cigar=True)
    assert results.scores.dtype.type is np.int64
    assert results.scores.tolist() == [a.score for a in results] == SCORES
    assert [a.cigar for a in results] == ["3=1X3=", "3=2D5=", "3=2I5=", "", "5="]
    assert [a.text_cigar for a in results] == ["3M1X3M", "3M2I5M", "3M2D5M", "", "5M"]
    assert results[0].cigartuples == [(7, 3), (8, 1), (7, 3)]
    assert results[1].cigartuples == [(7, 3), (2, 2), (7, 5)]
    assert results.query_spans.tolist() == [[0, len(query)] for query in QUERIES]


@pytest.mark.parametrize(
    "convert", [tuple, iter, np.array, lambda texts: [text.encode() for text in texts]]
)
def test_takes_any_iterable_of_str_or_bytes(align, convert):
    assert align(convert(QUERIES), TARGETS).scores.tolist() == SCORES


def test_no_pairs(align):
    results = align([], [])
    assert list(results) == []
    assert results.scores.shape == (0,)
    assert results.target_spans.shape == (0, 2)


def test_indexes_like_a_list(align):
    results = align(QUERIES, TARGETS)
    assert results[-4].score == results[np.int64(1)].score == -5
    assert [a.score for a in results[::-2]] == SCORES[::-2]
    for index in (5, -6):
        with pytest.raises(IndexError):
            results[index]


def test_three_line_view(align):
    results = align(["GATTACAGG", b"ACGTTTACGT"], ["GATCACATTGG", b"ACGTACGT"], cigar=True)
    assert str(results[0]) == "GATTACA--GG\n||| |||  ||\nGATCACATTGG"
    assert results[1].pretty(width=6) == "ACGTTT\n|||  |\nACG--T\n\nACGT\n||||\nACGT"


def test_free_ends_show_only_the_aligned_spans(align):
    (alignment,) = align(["GATTACA"], ["CCCGATCACACC"], mode="infix", cigar=True)
    assert (alignment.query_span, alignment.target_span) == ((0, 7), (3, 10))
    assert (alignment.cigar, alignment.text_cigar) == ("3=1X3=", "3I3M1X3M2I")
    assert str(alignment) == "GATTACA\n||| |||\nGATCACA"
    assert align(["GATTACA"], ["CCCGATCACACC"], mode="infix")[0].target_span is None


def test_a_cigar_that_was_not_computed_says_how_to_get_it(align):
    (alignment,) = align(["ACGT"], ["ACCT"])
    assert str(alignment) == "<Alignment score=-2>"
    with pytest.raises(wavetile.OptionError, match="cigar=True"):
        _ = alignment.cigar


@pytest.mark.parametrize("limit", [{"max_score": 2}, {"min_score": -2}])
def test_filtered_pairs(align, limit):
    results = align(QUERIES[:2], TARGETS[:2], cigar=True, **limit)
    assert results.scores.tolist() == [-2, wavetile.FILTERED]
    assert results.aligned.tolist() == [True, False]
    dropped = results[1]
    assert dropped.score is dropped.cigar is dropped.cigartuples is dropped.query_span is None
    assert str(dropped) == "<Alignment filtered>"


def test_results_outlive_their_inputs(align):
    queries, targets = ["AC" + "GT" * n for n in (1, 2)], ["AC" + "GT" * n for n in (1, 2)]
    alignment = align(queries, targets, cigar=True)[1]
    scores = align(queries, ["A", "A"]).scores
    queries[:] = targets[:] = ["T" * n for n in range(100)]
    gc.collect()
    assert str(alignment) == "ACGTGT\n||||||\nACGTGT"
    assert scores.tolist() == [-6, -8]


def test_counts_and_identity(align):
    queries = ["GATTACAGG", "ACGTTTACGTCATGCATG", "", "A" * 30]
    targets = ["GATCACATTGG", "ACGTACGTCATGGCATG", "", "C" * 30]
    results = align(queries, targets, cigar=True, max_score=20)
    assert [a.cigar for a in results] == ["3=1X3=2D2=", "3=2I8=1D5=", "", None]
    expected_counts = {
        "match_count": [8, 16, 0],
        "mismatch_count": [1, 0, 0],
        "inserted_base_count": [0, 2, 0],
        "deleted_base_count": [2, 1, 0],
        "gap_count": [1, 2, 0],
    }
    for name, counts in expected_counts.items():
        assert [getattr(alignment, name) for alignment in results] == [*counts, None]
        assert getattr(results, f"{name}s").tolist() == [*counts, -1]
    np.testing.assert_array_equal(results.identities, [8 / 11, 16 / 19, np.nan, np.nan])
    assert [a.identity for a in results[:2]] == [8 / 11, 16 / 19]
    assert math.isnan(results[2].identity)
    assert results[3].identity is None
    assert align([], [], cigar=True).identities.shape == (0,)


def test_counts_exclude_free_ends(align):
    alignment = align("GATTACA", "CCCGATCACACC", mode="infix", cigar=True)
    assert (alignment.identity, alignment.gap_count) == (6 / 7, 0)


def test_counts_need_cigars(align):
    results = align(QUERIES, TARGETS)
    with pytest.raises(wavetile.OptionError, match="cigar=True"):
        _ = results.identities
    with pytest.raises(wavetile.OptionError, match="cigar=True"):
        _ = results[0].match_count


@pytest.mark.parametrize("protocol", [0, pickle.HIGHEST_PROTOCOL])
@pytest.mark.parametrize("cigar", [False, True])
def test_results_pickle(align, cigar, protocol):
    def describe(alignment):
        return repr(dataclasses.asdict(alignment)), str(alignment), cigar and alignment.text_cigar

    def round_trip(value):
        return pickle.loads(pickle.dumps(value, protocol))

    targets = [f"CC{target}".encode() for target in TARGETS]
    results = align(QUERIES, targets, mode="infix", max_score=3, cigar=cigar)
    assert 0 < results.aligned.sum() < len(results)
    expected = list(map(describe, results))
    restored = round_trip(round_trip(results))
    assert isinstance(restored, wavetile.Alignments)
    assert np.array_equal(restored.scores, results.scores)
    assert list(map(describe, restored)) == expected
    assert [describe(round_trip(alignment)) for alignment in results] == expected
    assert len(round_trip(align([], [], cigar=cigar))) == 0


def test_a_pickled_alignment_omits_the_other_pairs(align):
    assert len(pickle.dumps(align(QUERIES * 100, TARGETS * 100, cigar=True)[7])) < 300


@pytest.mark.parametrize("truncated_index", [1, 2, 3])
def test_an_inconsistent_pickle_is_refused(align, truncated_index):
    restore, state = align(QUERIES, TARGETS, cigar=True).__reduce__()
    state = [value[:-1] if i == truncated_index else value for i, value in enumerate(state)]
    with pytest.raises(ValueError, match="inconsistent"):
        restore(*state)


@pytest.mark.parametrize("cigar", [False, True])
def test_columns_agree_with_the_fields_of_each_pair(align, cigar):
    results = align(QUERIES[:3], TARGETS[:3], cigar=cigar)
    columns = results.to_dict()
    assert ("cigar" in columns) == ("identity" in columns) == cigar
    for index, alignment in enumerate(results):
        expected = [(name, column[index]) for name, column in columns.items()]
        assert list(dataclasses.asdict(alignment).items()) == expected


@pytest.mark.parametrize("cigar", [False, True])
def test_pandas_data_frame(align, cigar):
    pd = pytest.importorskip("pandas")
    results = align(QUERIES, TARGETS, cigar=cigar)
    frame = pd.DataFrame(results)
    assert frame["score"].tolist() == SCORES
    pd.testing.assert_frame_equal(frame, pd.DataFrame(results.to_dict()), check_dtype=False)

    filtered = align(QUERIES[:2], TARGETS[:2], cigar=cigar, max_score=2)
    assert pd.DataFrame(filtered).iloc[1].dropna().to_dict() == {"aligned": False}
    assert pd.DataFrame(filtered.to_dict())["score"].tolist() == [-2, wavetile.FILTERED]


def test_real_reads(align):
    if "WAVETILE_DATA" not in os.environ:
        pytest.skip("set WAVETILE_DATA to the directory of real sets")
    directory = Path(os.environ["WAVETILE_DATA"])
    with gzip.open(directory / "illumina_150.seq.gz", "rt") as file:
        sequences = [line[1:].rstrip() for line in file]
    expected = np.loadtxt(directory / "illumina_150.scores-2-3-1.txt", dtype=np.int64)
    assert np.array_equal(align(sequences[::2], sequences[1::2]).scores, expected)


def test_example(capsys):
    runpy.run_path(str(ROOT / "examples" / "align.py"))
    assert capsys.readouterr().out == "-2\t3=1X3=\n-5\t3=2D5=\n"


def test_manual():
    failed, attempted = doctest.testfile(str(ROOT / "docs" / "python.md"), module_relative=False)
    assert failed == 0 < attempted
