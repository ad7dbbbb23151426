"""The reusable aligner, and a function for a single call."""

import enum
import logging
import os
from collections.abc import Callable, Hashable, Sequence, Sized
from typing import Any, Literal, NamedTuple, ParamSpec, Protocol, TypeVar, overload

from wavetile import _core
from wavetile._cache import is_small_call, make_cache_key
from wavetile._inputs import STRING_TYPES, Sequences, SingleSequence, Source, convert_to_source
from wavetile.errors import OptionError
from wavetile.results import Alignment, Alignments, get_alignment_type

_Options = ParamSpec("_Options")
_Enum = TypeVar("_Enum", bound=enum.Enum)
_logger = logging.getLogger("wavetile")

# The aligners of small calls of `align`. Each access is one atomic dict operation, so there is no
# lock that a forked child could inherit. Threads that race only construct a redundant aligner.
_MAX_CACHED_ALIGNERS = 16
_cached_aligners: dict[Hashable, "Aligner"] = {}
os.register_at_fork(after_in_child=_cached_aligners.clear)


class Hints(NamedTuple):
    """Tuning that is honoured where it fits and never changes an exact result. 0 chooses."""

    first_ceiling: int = 0
    threads_per_block: int = 0
    workers: int = 0
    batch_size: int = 0


class PathCounts(NamedTuple):
    """The number of pairs, or segments of cut pairs, that each code path finished."""

    quick_pass: int
    short_pair_pass: int
    probe: int
    wavefront: int
    dp: int


class CutCounts(NamedTuple):
    """The pairs that were cut at anchors, their segments, and the query bases in those."""

    pairs: int
    segments: int
    bases: int
    long_segment_bases: int


class Statistics(NamedTuple):
    """Totals since the aligner was made."""

    gpu_pairs: int
    cpu_pairs: int
    cells: int
    ideal_cells: int
    gpu_seconds: float
    peak_workspace_bytes: int
    paths: PathCounts
    cuts: CutCounts


class Aligner:
    """Aligns batches of pairs under one set of options. Several threads may use it at once.

    An option left as None has the command's default.

    Args:
        penalties: (x, o, e) or (x, o, e, o2, e2). A mismatch costs x, and a gap of L bases
            o + L * e, or o2 + L * e2 if that is less.
        match: The bonus for each match.
        preset: One of `PRESETS`, in place of `penalties`. `match` overrides its bonus.
        ambiguous_score: The score of a column with a letter other than A, C, G and T. With "none",
            the default except in the mappers' presets, such a letter matches only itself.
        mode: "global", "infix" (both ends of the target are free), "prefix" (its end is), or
            "extension" (from both starts to the best-scoring cell; it needs a match bonus).
        z_drop: An extension abandons a path that scores this much below the best so far.
        end_bonus: Favours an extension that reaches the query's end. It is not in the score.
        ends_free: In place of `mode`, the bases that may be skipped at the query's beginning and
            end and the target's beginning and end. "all" means any number.
        cigar: Whether to compute CIGARs as well as scores.
        max_score: Drops pairs whose penalty exceeds this.
        min_score: Drops pairs whose score is below this.
        min_score_per_base: Drops pairs whose score is below this times the query's length.
        band: Turns on the heuristic band, re-centred every so many scores; "auto" chooses.
        band_width: That band's width in diagonals.
        algorithm: "wavefront" or "dp" for every pair; "auto" chooses. The results are the same.
        cut_at_anchors: Whether to cut long, similar pairs into segments. The results are the same.
        device: "auto" uses a GPU where there is one and it helps; "gpu" fails without one.
        gpus: CUDA ordinals to spread batches over, or "all".
        threads: Host threads.
        memory: Bytes of workspace on each device.
        hints: Tuning, which is never needed.
    """

    def __init__(
        self,
        *,
        penalties: Sequence[int] | None = None,
        match: int | None = None,
        preset: str | None = None,
        ambiguous_score: int | Literal["none"] | None = None,
        mode: Literal["global", "infix", "prefix", "extension"] | None = None,
        z_drop: int | None = None,
        end_bonus: int | None = None,
        ends_free: Sequence[int | Literal["all"]] | None = None,
        cigar: bool = False,
        max_score: int | None = None,
        min_score: int | None = None,
        min_score_per_base: float | None = None,
        band: int | Literal["auto"] | None = None,
        band_width: int | None = None,
        algorithm: Literal["auto", "wavefront", "dp"] | None = None,
        cut_at_anchors: bool = True,
        device: Literal["auto", "cpu", "gpu"] | None = None,
        gpus: Sequence[int] | Literal["all"] | None = None,
        threads: int | None = None,
        memory: int | None = None,
        hints: Hints | None = None,
    ) -> None:
        options = _core.Options()
        if mode is not None:
            _core.set_mode(options, mode)
        _assign_fields(
            options,
            scoring=_make_scoring(penalties, match, preset, ambiguous_score),
            free_ends=_make_free_ends(mode, ends_free),
            extension=_make_extension(mode, z_drop, end_bonus),
            cigar=bool(cigar),
            cut_at_anchors=bool(cut_at_anchors),
            max_score=max_score,
            min_score=min_score,
            min_score_per_base=min_score_per_base,
            band=_make_band(band, band_width),
            device=_parse_enum(_core.Device, "device", device),
            algorithm=_parse_enum(_core.Algorithm, "algorithm", algorithm),
            gpus=[] if isinstance(gpus, str) and gpus == "all" else gpus,
            threads=threads,
            memory=memory,
            hints=hints and _core.Hints(*hints),
        )
        self._alignment_type = get_alignment_type(options.cigar)
        self._engine = _core.Engine(options)

    # A str is also an iterable of str, so the overloads overlap; the first takes precedence.
    @overload
    def align(  # type: ignore[overload-overlap]
        self, queries: SingleSequence, targets: SingleSequence
    ) -> Alignment: ...
    @overload
    def align(
        self, queries: Sequences | SingleSequence, targets: Sequences | SingleSequence
    ) -> Alignments: ...
    def align(
        self, queries: Sequences | SingleSequence, targets: Sequences | SingleSequence
    ) -> Alignment | Alignments:
        """Aligns each query with the target at the same position.

        A single sequence is paired with every sequence of the other argument. Two single sequences
        give one `Alignment`.
        """
        return self._align_sources(
            convert_to_source(queries, "queries"), convert_to_source(targets, "targets")
        )

    def warm_up(self) -> bool:
        """Waits until the GPUs have started, and returns whether one is in use."""
        try:
            return self._engine.warm_up()
        finally:
            self._log_messages()

    @property
    def statistics(self) -> Statistics:
        """Totals since the aligner was made."""
        totals, paths, cuts = self._engine.statistics()
        return Statistics(*totals, PathCounts(*paths), CutCounts(*cuts))

    def _align_sources(self, queries: Source, targets: Source) -> Alignment | Alignments:
        try:
            call = _core.AlignCall(self._engine, queries, targets)
        finally:
            self._log_messages()
        if isinstance(queries, STRING_TYPES) and isinstance(targets, STRING_TYPES):
            return self._alignment_type(call, 0)
        return Alignments(call)

    def _log_messages(self) -> None:
        for level, message in self._engine.take_messages():
            _logger.log(getattr(logging, level.name), "%s", message)


def _assign_fields(target: object, **values: object) -> None:
    """Sets the fields that were given, so that the rest keep the engine's defaults."""
    for name, value in values.items():
        if value is None:
            continue
        try:
            setattr(target, name, value)
        except TypeError:
            raise OptionError(f"{name} cannot be {value!r}") from None


def _make_scoring(
    penalties: Sequence[int] | None,
    match: int | None,
    preset: str | None,
    ambiguous_score: int | Literal["none"] | None,
) -> _core.Scoring:
    if preset is not None and penalties is not None:
        raise OptionError("preset excludes penalties")
    scoring = _core.Scoring() if preset is None else _core.preset(preset)
    if penalties is not None:
        if (
            not isinstance(penalties, Sized)
            or len(penalties) not in (3, 5)
            or None in list(penalties)
        ):
            raise OptionError(f"penalties are (x, o, e) or (x, o, e, o2, e2), not {penalties!r}")
        names = ("mismatch", "gap_open", "gap_extend", "gap_open2", "gap_extend2")
        _assign_fields(scoring, **dict(zip(names, penalties, strict=False)))
    _assign_fields(scoring, match=match)
    if ambiguous_score == "none":
        scoring.ambiguous_score = None
    else:
        _assign_fields(scoring, ambiguous_score=ambiguous_score)
    return scoring


def _make_free_ends(
    mode: str | None, ends_free: Sequence[int | Literal["all"]] | None
) -> _core.FreeEnds | None:
    if ends_free is None:
        return None
    if mode is not None:
        raise OptionError("mode excludes ends_free")
    try:
        return _core.FreeEnds(*(_core.ALL if end == "all" else end for end in ends_free))
    except TypeError:
        raise OptionError(f'ends_free is four counts or "all"s, not {ends_free!r}') from None


def _make_extension(
    mode: str | None, z_drop: int | None, end_bonus: int | None
) -> _core.Extension | None:
    if z_drop is None and end_bonus is None:
        return None
    if mode != "extension":
        raise OptionError('z_drop and end_bonus need mode="extension"')
    try:
        return _core.Extension(z_drop or 0, end_bonus or 0)
    except TypeError:
        raise OptionError(f"z_drop cannot be {z_drop!r} with end_bonus {end_bonus!r}") from None


def _make_band(period: int | Literal["auto"] | None, width: int | None) -> _core.Band | None:
    if period is None:
        if width is not None:
            raise OptionError("band_width needs band")
        return None
    # False is also 0, which would turn the heuristic on.
    if isinstance(period, bool):
        raise OptionError(f'band is None, "auto" or a period, not {period}')
    try:
        return _core.Band(0 if period == "auto" else period, width or 0)
    except TypeError:
        raise OptionError(f"band cannot be {period!r} with band_width {width!r}") from None


def _parse_enum(kind: type[_Enum], option: str, name: str | None) -> _Enum | None:
    members = kind.__members__
    if name is not None and name not in members:
        raise OptionError(f"{option} is one of {', '.join(members)}, not {name!r}")
    return None if name is None else members[name]


class _AlignFunction(Protocol[_Options]):
    @overload
    def __call__(  # type: ignore[overload-overlap]
        self,
        queries: SingleSequence,
        targets: SingleSequence,
        *args: _Options.args,
        **options: _Options.kwargs,
    ) -> Alignment: ...
    @overload
    def __call__(
        self,
        queries: Sequences | SingleSequence,
        targets: Sequences | SingleSequence,
        *args: _Options.args,
        **options: _Options.kwargs,
    ) -> Alignments: ...


def _make_align_function(make_aligner: Callable[_Options, Aligner]) -> _AlignFunction[_Options]:
    """Gives `align` the options of `Aligner`, typed, without listing them again."""

    def align(
        queries: Sequences | SingleSequence,
        targets: Sequences | SingleSequence,
        *args: _Options.args,
        **options: _Options.kwargs,
    ) -> Any:
        """Does what `Aligner.align` does, under `Aligner`'s options.

        Small calls reuse a cached aligner. For more than one large call, keep an `Aligner`.
        """
        query_source = convert_to_source(queries, "queries")
        target_source = convert_to_source(targets, "targets")
        is_cacheable = not args and is_small_call(query_source, target_source)
        key = make_cache_key(options) if is_cacheable else None
        aligner = _cached_aligners.get(key)
        if aligner is None:
            aligner = make_aligner(*args, **options)
            if key is not None:
                if len(_cached_aligners) >= _MAX_CACHED_ALIGNERS:
                    _cached_aligners.clear()
                _cached_aligners[key] = aligner
        return aligner._align_sources(query_source, target_source)

    align.__qualname__ = align.__name__  # so that it pickles
    return align


align = _make_align_function(Aligner)
