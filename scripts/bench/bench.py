"""The settings of one benchmark run, and its scratch directory."""

import shutil
import tempfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path

from workloads import Model, Sources, Workload


@dataclass(frozen=True)
class Bench:
    """Each field is the command-line option of the same name."""

    wavetile: list[Path]
    tool: list[Path]
    wfa_gpu: Path | None
    wfa2: Path | None
    data: Path | None
    scratch: Path
    inputs: Path | None
    command: list[str]
    flags: list[str]
    device: str
    threads: int
    scale: float
    pairs: int | None
    repeats: int
    timeout: float
    peer_seconds: float
    peer_timeout: float
    models: list[str]
    widths: list[int]

    @property
    def sources(self) -> Sources:
        return Sources(self.tool[0], self.data)

    def resize(self, workload: Workload, factor: float = 1) -> Workload:
        return (
            workload.take_prefix(self.pairs) if self.pairs else workload.scale(self.scale * factor)
        )

    @contextmanager
    def write_input(self, workload: Workload) -> Iterator[Path]:
        """Yields the path of the workload's input. It is kept only if `inputs` is set."""
        if self.inputs is None:
            with tempfile.TemporaryDirectory(dir=self.scratch) as directory:
                path = Path(directory) / "pairs.seq"
                workload.append_to(path, self.sources)
                yield path
            return
        # Workloads that differ only in their scoring share one input.
        key = zlib.crc32(repr(replace(workload, name="", model=Model())).encode())
        complete = self.inputs / f"{key:08x}"
        if not complete.exists():
            partial = complete.with_suffix(".part")
            shutil.rmtree(partial, ignore_errors=True)
            partial.mkdir(parents=True)
            workload.append_to(partial / "pairs.seq", self.sources)
            partial.rename(complete)
        link = self.inputs / workload.name
        link.unlink(missing_ok=True)
        link.symlink_to(complete.name)
        yield link / "pairs.seq"


def read_first_scores(path: Path, count: int) -> list[int | None]:
    """The first column of the first lines. None stands for a filtered pair."""
    with path.open("rb") as lines:
        words = (line[:24].split()[0] for line in islice(lines, count))
        return [None if word == b"*" else int(word) for word in words]
