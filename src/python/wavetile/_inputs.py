"""Converts the arguments of `align` to the types that `_core.AlignCall` reads."""

from collections.abc import Iterable, Mapping
from typing import Any, Protocol, SupportsBytes

import numpy as np

from wavetile import _core


class ArrowArray(Protocol):
    def __arrow_c_array__(self) -> tuple[object, object]: ...


class ArrowStream(Protocol):
    def __arrow_c_stream__(self) -> object: ...


SingleSequence = str | bytes | bytearray | memoryview | SupportsBytes
Sequences = Iterable[SingleSequence] | ArrowArray | ArrowStream
Source = str | bytes | list[Any] | _core.ArrowColumn
"""One sequence that every pair shares, or one sequence for each pair."""

STRING_TYPES = (str, bytes)
_SOURCE_TYPES = frozenset([str, bytes, list, _core.ArrowColumn])


def convert_to_source(sequences: Any, name: str) -> Source:
    """Returns a `Source` unchanged. `name` is the parameter that error messages cite."""
    if type(sequences) in _SOURCE_TYPES:
        return sequences  # type: ignore[no-any-return]
    # A dict would give its keys, and a set would pair its items at random.
    if isinstance(sequences, Mapping | set | frozenset):
        raise TypeError(f"{name} must be a list of sequences, not a {type(sequences).__name__}")
    # An "S1" array exports a byte buffer, but each of its elements is a sequence.
    if isinstance(sequences, np.ndarray) and sequences.dtype.kind in "SUOT":
        return sequences.tolist() if sequences.ndim == 1 else list(sequences)
    source: Source | None = _core.convert_sequence(sequences)
    if source is None:
        source = _import_arrow_column(sequences, name)
    return list(sequences) if source is None else source


def _import_arrow_column(sequences: Any, name: str) -> _core.ArrowColumn | None:
    """Returns None unless `sequences` exports an Arrow string or binary array."""
    has_array = hasattr(sequences, "__arrow_c_array__")
    if not has_array and not hasattr(sequences, "__arrow_c_stream__"):
        return None
    try:
        exported = sequences.__arrow_c_array__() if has_array else sequences.__arrow_c_stream__()
    except (ImportError, NotImplementedError, TypeError, ValueError):
        # A pandas Series cannot export without pyarrow, or if it holds arbitrary objects.
        if isinstance(sequences, Iterable):
            return None
        raise
    if has_array:
        return _core.ArrowColumn.import_array(name, *exported)
    return _core.ArrowColumn.import_stream(name, exported)
