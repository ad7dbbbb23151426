import enum
from typing import Any

import numpy as np
from numpy.typing import NDArray

ALL: int
FILTERED: int

class Scoring:
    mismatch: int
    gap_open: int
    gap_extend: int
    gap_open2: int
    gap_extend2: int
    match: int
    ambiguous_score: int | None

class FreeEnds:
    def __init__(self, query_begin: int, query_end: int, begin: int, end: int, /) -> None: ...

class Band:
    def __init__(self, period: int, width: int, /) -> None: ...

class Extension:
    def __init__(self, z_drop: int, end_bonus: int, /) -> None: ...

class Hints:
    def __init__(self, ceiling: int, threads: int, workers: int, batch_size: int, /) -> None: ...

class Device(enum.Enum):
    auto = 0
    cpu = 1
    gpu = 2

class Algorithm(enum.Enum):
    auto = 0
    wavefront = 1
    dp = 2

class LogLevel(enum.Enum):
    DEBUG = 0
    INFO = 1
    WARNING = 2

class Options:
    scoring: Scoring
    free_ends: FreeEnds
    extension: Extension | None
    cigar: bool
    max_score: int | None
    min_score: int | None
    min_score_per_base: float | None
    algorithm: Algorithm
    cut_at_anchors: bool
    band: Band | None
    device: Device
    gpus: list[int]
    threads: int
    memory: int
    hints: Hints

class Engine:
    def __init__(self, options: Options, /) -> None: ...
    def take_messages(self) -> list[tuple[LogLevel, str]]: ...
    def warm_up(self) -> bool: ...
    def statistics(
        self,
    ) -> tuple[
        tuple[int, int, int, int, float, int],
        tuple[int, int, int, int, int],
        tuple[int, int, int, int],
    ]: ...

class ArrowColumn:
    @staticmethod
    def import_array(name: str, schema: object, array: object, /) -> ArrowColumn | None: ...
    @staticmethod
    def import_stream(name: str, stream: object, /) -> ArrowColumn | None: ...

class AlignCall:
    def __init__(
        self,
        engine: Engine,
        queries: str | bytes | list[Any] | ArrowColumn,
        targets: str | bytes | list[Any] | ArrowColumn,
        /,
    ) -> None: ...
    def __len__(self) -> int: ...
    @staticmethod
    def deserialize(
        has_cigars: bool, records: bytes, ops: bytes, sequences: list[str | bytes], /
    ) -> AlignCall: ...
    def serialize(
        self, first: int, count: int, /
    ) -> tuple[bool, bytes, bytes, list[str | bytes]]: ...
    @property
    def has_cigars(self) -> bool: ...
    def get_score(self, index: int, /) -> int | None: ...
    def get_query_begin(self, index: int, /) -> int | None: ...
    def get_query_end(self, index: int, /) -> int | None: ...
    def get_target_begin(self, index: int, /) -> int | None: ...
    def get_target_end(self, index: int, /) -> int | None: ...
    def count_ops(self, index: int, /) -> list[int]: ...
    def make_count_matrix(self) -> NDArray[np.int32]: ...
    def scores(self) -> NDArray[np.int64]: ...
    def query_begins(self) -> NDArray[np.int32]: ...
    def query_ends(self) -> NDArray[np.int32]: ...
    def target_begins(self) -> NDArray[np.int32]: ...
    def target_ends(self) -> NDArray[np.int32]: ...
    def sequences(self, index: int, /) -> tuple[str, str]: ...
    def cigartuples(self, index: int, /) -> list[tuple[int, int]]: ...
    def sam_cigar(self, index: int, /) -> str: ...
    def text_cigar(self, index: int, /) -> str: ...

def convert_sequence(item: object, /) -> str | bytes | None: ...
def set_mode(options: Options, name: str, /) -> None: ...
def preset(name: str, /) -> Scoring: ...
def preset_names() -> list[str]: ...
def version() -> str: ...
