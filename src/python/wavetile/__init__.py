"""Exact gap-affine pairwise DNA alignment on the GPU.

>>> import wavetile
>>> wavetile.align("ACGT", "ACGA").score
-2
>>> results = wavetile.align(["GAATA"], ["GATACA"], cigar=True)
>>> results.scores
array([-7])
"""

from wavetile import _core
from wavetile.aligner import Aligner, CutCounts, Hints, PathCounts, Statistics, align
from wavetile.errors import DeviceError, Error, InputError, LimitError, OptionError, PairError
from wavetile.results import FILTERED, Alignment, Alignments

__version__ = _core.version()

PRESETS = tuple(_core.preset_names())
"""The names that the `preset` option takes."""

__all__ = [
    "FILTERED",
    "PRESETS",
    "Aligner",
    "Alignment",
    "Alignments",
    "CutCounts",
    "DeviceError",
    "Error",
    "Hints",
    "InputError",
    "LimitError",
    "OptionError",
    "PairError",
    "PathCounts",
    "Statistics",
    "align",
]
