import logging
import random

import pytest

import wavetile


@pytest.mark.parametrize(
    ("options", "score"),
    [
        ({}, -14),
        ({"penalties": (4, 6, 2)}, -28),
        ({"penalties": (9, 1, 3, 8, 1)}, -21),
        ({"preset": "edit"}, -8),
        ({"match": 1}, -7),
        ({"preset": "edit", "match": 1}, -1),
        ({"mode": "prefix"}, -9),
        ({"mode": "infix"}, 0),
        ({"ends_free": (0, 0, 5, "all")}, -4),
        ({"min_score_per_base": -2}, -14),
        ({"min_score_per_base": -1.99}, wavetile.FILTERED),
        ({"band": "auto"}, -14),
        ({"band": 10, "band_width": 64}, -14),
        ({"threads": 1, "memory": 1 << 30, "gpus": [0, 0]}, -14),
        ({"gpus": "all", "hints": wavetile.Hints(first_ceiling=1, workers=3)}, -14),
    ],
)
def test_option(align, options, score):
    assert align(["GATTACA"], ["CCCCCCGATTACACC"], **options).scores[0] == score


@pytest.mark.parametrize(
    ("options", "score"),
    [
        ({}, -2),
        ({"ambiguous_score": 0}, 0),
        ({"preset": "map-ont"}, 10),
        ({"preset": "map-ont", "ambiguous_score": -3}, 6),
        ({"preset": "map-ont", "ambiguous_score": "none"}, 10),
        ({"preset": "map-hifi", "ambiguous_score": "none"}, 3),
        ({"preset": "map-hifi"}, 4),
    ],
)
def test_ambiguous_score(align, options, score):
    assert align(["GANTANAC"], ["GANTACAC"], **options).scores[0] == score


@pytest.mark.parametrize("algorithm", ["wavefront", "dp"])
def test_algorithm_shows_in_the_path_counts(device, algorithm):
    aligner = wavetile.Aligner(algorithm=algorithm, device=device)
    assert aligner.align(["GATTACA"], ["CCCCCCGATTACACC"]).scores[0] == -14
    paths = aligner.statistics.paths
    assert sum(paths) == 1
    assert paths.dp + paths.short_pair_pass == (algorithm == "dp")


@pytest.mark.parametrize("cut_at_anchors", [False, True])
def test_cutting_shows_in_the_statistics(device, cut_at_anchors):
    target = "".join(random.Random(1).choices("ACGT", k=300_000))
    query = "".join(target[i : i + 49] for i in range(0, len(target), 50))
    aligner = wavetile.Aligner(cut_at_anchors=cut_at_anchors, device=device)
    assert aligner.align([query], [target]).scores[0] == -4 * 6000
    assert aligner.statistics.cuts.pairs == cut_at_anchors


def test_extension_ends_at_the_best_cell_unless_the_end_bonus_pays_for_more(align):
    pair = ["GATTACAC"], ["GATTACATTT"]
    result = align(*pair, mode="extension", preset="map-ont", cigar=True)[0]
    assert (result.score, result.cigar, result.target_span) == (14, "7=", (0, 7))
    result = align(*pair, mode="extension", preset="map-ont", z_drop=50, end_bonus=5)[0]
    assert (result.score, result.query_span) == (10, (0, 8))


def test_every_preset_is_accepted(align):
    assert "map-ont" in wavetile.PRESETS
    for name in wavetile.PRESETS:
        assert align(["ACGT"], ["ACGT"], preset=name, cigar=True)[0].cigar == "4="


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"penalties": (2, 3)}, r"\(2, 3\)"),
        ({"penalties": (-7, 3, 1)}, "-7"),
        ({"penalties": (2, 3.5, 1)}, "gap_open cannot be 3.5"),
        ({"penalties": (2**40, 3, 1)}, "mismatch cannot be"),
        ({"preset": "nonesuch"}, "map-ont"),
        ({"penalties": 2}, "not 2"),
        ({"penalties": (None, 3, 1)}, "None"),
        ({"preset": "edit", "penalties": (2, 3, 1)}, "excludes"),
        ({"band": False}, "not False"),
        ({"mode": "local"}, "infix"),
        ({"mode": "infix", "ends_free": (0, 0, 0, 0)}, "excludes"),
        ({"ends_free": (0, 0, 0)}, "four"),
        ({"band": "wide"}, "wide"),
        ({"band_width": 64}, "needs band"),
        ({"device": "tpu"}, "auto, cpu, gpu"),
        ({"algorithm": "fast"}, "auto, wavefront, dp"),
        ({"ambiguous_score": "low"}, "ambiguous_score cannot be 'low'"),
        ({"ambiguous_score": 5}, "ambiguous"),
        ({"min_score_per_base": "1"}, "min_score_per_base cannot be"),
        ({"mode": "extension"}, "match"),
        ({"z_drop": 50}, "need mode"),
        ({"memory": "1G"}, "memory cannot be"),
        ({"match": 1, "max_score": 5}, "match"),
    ],
)
def test_bad_option(options, message):
    with pytest.raises(wavetile.OptionError, match=message):
        wavetile.Aligner(**options)


def test_a_missing_gpu_is_an_error_only_if_demanded(caplog):
    with pytest.raises(wavetile.DeviceError):
        wavetile.align(["A"], ["A"], device="gpu", gpus=[99])
    with caplog.at_level(logging.INFO, logger="wavetile"):
        assert not wavetile.Aligner(gpus=[99]).warm_up()
    assert "GPU" in caplog.text
