"""Results, which stay in the engine's flat arrays until they are asked for."""

import dataclasses
import math
import operator
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from typing import Any, SupportsIndex, TypeVar, overload

import numpy as np
from numpy.typing import NDArray

from wavetile import _core
from wavetile.errors import OptionError

FILTERED = _core.FILTERED
"""The value in `Alignments.scores` of a pair that a score filter dropped: the least int64."""

_INSERTION, _DELETION, _MATCH = 1, 2, 7  # BAM's operation codes

# In the order of `_core.AlignCall.count_ops`.
_COUNT_FIELDS = (
    "match_count",
    "mismatch_count",
    "inserted_base_count",
    "deleted_base_count",
    "gap_count",
)

_Class = TypeVar("_Class", bound=type)


class Alignments(Sequence["Alignment"]):
    """The results of one call, in input order. They keep the aligned sequences alive."""

    def __init__(self, call: _core.AlignCall) -> None:
        self._call = call
        self._alignment_type = get_alignment_type(call.has_cigars)

    @cached_property
    def scores(self) -> NDArray[np.int64]:
        """Minus each pair's penalty, plus any match bonus; `FILTERED` for a dropped pair."""
        return self._call.scores()

    @cached_property
    def aligned(self) -> NDArray[np.bool_]:
        """False where a score filter dropped the pair."""
        return np.not_equal(self.scores, FILTERED)

    @cached_property
    def query_spans(self) -> NDArray[np.int32]:
        """A (begin, end) row for each pair; -1 where `Alignment.query_span` is None."""
        return np.column_stack([self._call.query_begins(), self._call.query_ends()])

    @cached_property
    def target_spans(self) -> NDArray[np.int32]:
        """A (begin, end) row for each pair; -1 where `Alignment.target_span` is None."""
        return np.column_stack([self._call.target_begins(), self._call.target_ends()])

    @property
    def match_counts(self) -> NDArray[np.int32]:
        """Each pair's `Alignment.match_count`; -1 for a dropped pair."""
        return self._count_rows[0]

    @property
    def mismatch_counts(self) -> NDArray[np.int32]:
        """Each pair's `Alignment.mismatch_count`; -1 for a dropped pair."""
        return self._count_rows[1]

    @property
    def inserted_base_counts(self) -> NDArray[np.int32]:
        """Each pair's `Alignment.inserted_base_count`; -1 for a dropped pair."""
        return self._count_rows[2]

    @property
    def deleted_base_counts(self) -> NDArray[np.int32]:
        """Each pair's `Alignment.deleted_base_count`; -1 for a dropped pair."""
        return self._count_rows[3]

    @property
    def gap_counts(self) -> NDArray[np.int32]:
        """Each pair's `Alignment.gap_count`; -1 for a dropped pair."""
        return self._count_rows[4]

    @cached_property
    def identities(self) -> NDArray[np.float64]:
        """Each pair's `Alignment.identity`; NaN for a dropped pair."""
        matches, mismatches, inserted_bases, deleted_bases, _ = self._count_rows
        column_counts = matches + mismatches + inserted_bases + deleted_bases
        identities = np.full(len(self), np.nan)
        np.divide(matches, column_counts, out=identities, where=column_counts > 0)
        return identities

    def to_dict(self) -> dict[str, NDArray[Any] | list[str | None]]:
        """Returns the columns of `pandas.DataFrame(self)`, without making an object for each pair.

        As in the other arrays, a missing score is `FILTERED`, and a missing position or count -1.
        """
        call = self._call
        columns: dict[str, NDArray[Any] | list[str | None]] = {
            "aligned": self.aligned,
            "score": self.scores,
            "query_begin": call.query_begins(),
            "query_end": call.query_ends(),
            "target_begin": call.target_begins(),
            "target_end": call.target_ends(),
        }
        if call.has_cigars:
            columns["cigar"] = [
                call.sam_cigar(i) if is_aligned else None
                for i, is_aligned in enumerate(self.aligned.tolist())
            ]
            columns["identity"] = self.identities
            columns.update(zip(_COUNT_FIELDS, self._count_rows, strict=True))
        return columns

    @cached_property
    def _count_rows(self) -> list[NDArray[np.int32]]:
        return list(_require_cigars(self._call).make_count_matrix())

    def __reduce__(self) -> tuple[object, ...]:
        return _restore_alignments, self._call.serialize(0, len(self))

    def __len__(self) -> int:
        return len(self._call)

    def __iter__(self) -> Iterator["Alignment"]:
        return (self._alignment_type(self._call, i) for i in range(len(self)))

    @overload
    def __getitem__(self, index: SupportsIndex) -> "Alignment": ...
    @overload
    def __getitem__(self, index: slice) -> list["Alignment"]: ...
    def __getitem__(self, index: SupportsIndex | slice) -> "Alignment | list[Alignment]":
        indices = range(len(self))
        if isinstance(index, slice):
            return [self._alignment_type(self._call, i) for i in indices[index]]
        if not -len(self) <= operator.index(index) < len(self):
            raise IndexError(f"no alignment {index} among {len(self)}")
        return self._alignment_type(self._call, indices[index])

    def __repr__(self) -> str:
        return f"<Alignments of {len(self)} pairs>"


def _declare_fields(*names: str) -> Callable[[_Class], _Class]:
    """Makes a class a dataclass whose fields are the named properties, and adds no methods.

    pandas converts a sequence of dataclasses to a table with a column for each field.
    """

    def decorate(cls: _Class) -> _Class:
        cls.__annotations__ = {
            name: getattr(cls, name).fget.__annotations__["return"] for name in names
        }
        dataclasses.dataclass(init=False, repr=False, eq=False, match_args=False)(cls)
        return cls

    return decorate


@_declare_fields("aligned", "score", "query_begin", "query_end", "target_begin", "target_end")
class Alignment:
    """One pair's result. If a filter dropped the pair, every property but `aligned` is None."""

    __slots__ = ("_call", "_index")

    def __init__(self, call: _core.AlignCall, index: int) -> None:
        self._call = call
        self._index = index

    @property
    def aligned(self) -> bool:
        """False if a score filter dropped the pair."""
        return self._call.get_score(self._index) is not None

    @property
    def score(self) -> int | None:
        """Minus the penalty, plus any match bonus."""
        return self._call.get_score(self._index)

    @property
    def query_span(self) -> tuple[int, int] | None:
        """The query's aligned part, half-open. With free ends it is None unless `cigar=True`."""
        return _make_span(self.query_begin, self.query_end)

    @property
    def target_span(self) -> tuple[int, int] | None:
        """The target's aligned part, half-open. With free ends it is None unless `cigar=True`."""
        return _make_span(self.target_begin, self.target_end)

    @property
    def query_begin(self) -> int | None:
        """The first element of `query_span`."""
        return self._call.get_query_begin(self._index)

    @property
    def query_end(self) -> int | None:
        """The second element of `query_span`."""
        return self._call.get_query_end(self._index)

    @property
    def target_begin(self) -> int | None:
        """The first element of `target_span`."""
        return self._call.get_target_begin(self._index)

    @property
    def target_end(self) -> int | None:
        """The second element of `target_span`."""
        return self._call.get_target_end(self._index)

    @property
    def cigar(self) -> str | None:
        """SAM's CIGAR of the aligned spans: =, X, I (only in the query), D (only in the target)."""
        return _require_cigars(self._call).sam_cigar(self._index) if self.aligned else None

    @property
    def cigartuples(self) -> list[tuple[int, int]] | None:
        """`cigar` as pysam's (operation, length) tuples."""
        return _require_cigars(self._call).cigartuples(self._index) if self.aligned else None

    @property
    def text_cigar(self) -> str | None:
        """The command's CIGAR of the whole pair: M, X, I (only in the target), D (the query)."""
        return _require_cigars(self._call).text_cigar(self._index) if self.aligned else None

    @property
    def identity(self) -> float | None:
        """The fraction of the columns of `cigar` that are matches; NaN if it has no columns."""
        if not self.aligned:
            return None
        matches, mismatches, inserted_bases, deleted_bases, _ = self._count_ops()
        column_count = matches + mismatches + inserted_bases + deleted_bases
        return matches / column_count if column_count else math.nan

    @property
    def match_count(self) -> int | None:
        """The number of `=` columns."""
        return self._count_ops()[0] if self.aligned else None

    @property
    def mismatch_count(self) -> int | None:
        """The number of `X` columns."""
        return self._count_ops()[1] if self.aligned else None

    @property
    def inserted_base_count(self) -> int | None:
        """The number of `I` columns: bases only in the query."""
        return self._count_ops()[2] if self.aligned else None

    @property
    def deleted_base_count(self) -> int | None:
        """The number of `D` columns: bases only in the target."""
        return self._count_ops()[3] if self.aligned else None

    @property
    def gap_count(self) -> int | None:
        """The number of runs of `I` or `D`."""
        return self._count_ops()[4] if self.aligned else None

    def pretty(self, width: int | None = None) -> str:
        """The query, a line of marks and the target, wrapped at `width` columns if it is given."""
        if width is not None and width < 1:
            raise ValueError(f"width must be positive, not {width}")
        rows = self._format_rows()
        if width is None:
            return "\n".join(rows)
        starts = range(0, len(rows[0]), width)
        return "\n\n".join("\n".join(row[i : i + width] for row in rows) for i in starts)

    def __str__(self) -> str:
        return self.pretty() if self.aligned and self._call.has_cigars else repr(self)

    def __repr__(self) -> str:
        if not self.aligned:
            return "<Alignment filtered>"
        cigar = f" cigar={self.cigar!r}" if self._call.has_cigars else ""
        return f"<Alignment score={self.score}{cigar}>"

    def __reduce__(self) -> tuple[object, ...]:
        return _restore_alignment, self._call.serialize(self._index, 1)

    def _count_ops(self) -> list[int]:
        return _require_cigars(self._call).count_ops(self._index)

    def _format_rows(self) -> list[str]:
        call = _require_cigars(self._call)
        query, target = call.sequences(self._index)
        i, _ = self.query_span or (0, 0)
        j, _ = self.target_span or (0, 0)
        top, marks, bottom = [], [], []
        for op, length in call.cigartuples(self._index):
            in_query = 0 if op == _DELETION else length
            in_target = 0 if op == _INSERTION else length
            top.append(query[i : i + in_query].ljust(length, "-"))
            marks.append(("|" if op == _MATCH else " ") * length)
            bottom.append(target[j : j + in_target].ljust(length, "-"))
            i += in_query
            j += in_target
        return ["".join(row) for row in (top, marks, bottom)]


@_declare_fields("cigar", "identity", *_COUNT_FIELDS)
class _AlignmentWithCigar(Alignment):
    """Adds the properties that need `cigar=True` to the dataclass fields."""

    __slots__ = ()


def get_alignment_type(has_cigars: bool) -> type[Alignment]:
    """Returns the class whose dataclass fields are all computed under that `cigar` option."""
    return _AlignmentWithCigar if has_cigars else Alignment


def _require_cigars(call: _core.AlignCall) -> _core.AlignCall:
    if not call.has_cigars:
        raise OptionError("only scores were computed; align with cigar=True")
    return call


def _make_span(begin: int | None, end: int | None) -> tuple[int, int] | None:
    return None if begin is None or end is None else (begin, end)


# Stored pickles refer to these two functions by name.
def _restore_alignments(*state: Any) -> Alignments:
    return Alignments(_core.AlignCall.deserialize(*state))


def _restore_alignment(*state: Any) -> Alignment:
    return _restore_alignments(*state)[0]
