"""The inputs and scoring models that are timed."""

import gzip
import math
import subprocess
from dataclasses import dataclass, replace
from pathlib import Path

from process import RunError


@dataclass(frozen=True)
class Model:
    penalties: tuple[int, ...] = (2, 3, 1)
    match: int = 0
    free_ends: tuple[int | str, ...] = ()
    preset: str = ""  # If set, wavetile gets this name, and only peers get the numbers.

    def get_flags(self) -> list[str]:
        if self.preset:
            return ["--preset", self.preset]
        flags = ["-g", ",".join(map(str, self.penalties))]
        if self.match:
            flags += ["--match", str(self.match)]
        if self.free_ends:
            flags += ["--ends-free", ",".join(map(str, self.free_ends))]
        return flags


@dataclass(frozen=True)
class Sources:
    """The generator program, and the directory of real sets."""

    tool: Path
    data: Path | None

    def get_real_file(self, name: str) -> Path:
        if self.data is None:
            raise RunError("a real set needs --data or WAVETILE_DATA")
        return self.data / name


@dataclass(frozen=True)
class Workload:
    name: str
    pairs: int
    generator_options: str = ""
    real_set: str = ""  # A set in the data directory, which is repeated instead.
    model: Model = Model()
    tail: "Workload | None" = None  # Follows the pairs above.
    paf: bool = False
    reference: str = ""  # With `paf`, a gzip FASTA file in the data directory to sample reads from.

    @property
    def total_pairs(self) -> int:
        return self.pairs + (self.tail.pairs if self.tail else 0)

    def take_prefix(self, pairs: int) -> "Workload":
        return replace(self, pairs=pairs)

    def scale(self, factor: float) -> "Workload":
        return self.take_prefix(math.ceil(self.pairs * factor))

    def read_known_scores(self, sources: Sources) -> list[int | None]:
        """The optimal scores of one copy of a real set, if it has them for the model.

        They count N as equal only to N, so under a preset a pair with such a letter has None.
        """
        if not self.real_set or self.model.free_ends:
            return []
        scoring = self.model.preset or "-".join(map(str, self.model.penalties))
        path = sources.get_real_file(f"{self.real_set}.scores-{scoring}.txt")
        if not path.exists() or (self.model.match and not self.model.preset):
            return []
        scores: list[int | None] = [int(word) for word in path.read_text().split()]
        if self.model.preset:
            for index, line in enumerate(self.read_real_set(sources).splitlines()):
                if line[1:].translate(None, b"ACGTacgt"):
                    scores[index // 2] = None
        return scores[: self.pairs]

    def read_real_set(self, sources: Sources) -> bytes:
        return gzip.decompress(sources.get_real_file(f"{self.real_set}.seq.gz").read_bytes())

    def get_input_flags(self, path: Path) -> list[str]:
        if not self.paf:
            return ["-i", str(path)]
        queries = f"{path}.query.fq" if self.reference else f"{path}.query.fa"
        return ["--paf", f"{path}.paf", "-Q", queries, "-T", f"{path}.target.fa"]

    def append_to(self, path: Path, sources: Sources) -> None:
        if self.real_set:
            copy = self.read_real_set(sources)
            lines = copy.splitlines(keepends=True)
            copies, rest = divmod(2 * self.pairs, len(lines))
            with path.open("ab") as file:
                file.writelines([copy] * copies + lines[:rest])
        else:
            options = ["--pairs", str(self.pairs), *self.generator_options.split()]
            if self.reference:
                target = Path(f"{path}.target.fa")
                compressed = sources.get_real_file(self.reference).read_bytes()
                target.write_bytes(gzip.decompress(compressed))
                options += ["--reference", str(target)]
            options += ["--paf"] * self.paf
            subprocess.run([sources.tool, "generate", path, *options], check=True)
        if self.tail:
            self.tail.append_to(path, sources)


def format_reads(length: int, error_rate: float) -> str:
    return f"--length {length} {length} --error-rate {error_rate} {error_rate}"


def index_by_name(*workloads: Workload) -> dict[str, Workload]:
    return {workload.name: workload for workload in workloads}


SHORT = format_reads(150, 0.02)
HIFI = "--length 10000 20000 --error-rate 0.005 0.015"
NOISY = "--length 8000 11000 --error-rate 0.13 0.15"
ULTRALONG = format_reads(100_000, 0.02)

MAP_ONT = Model((4, 4, 2, 24, 1), match=2, preset="map-ont")
MAP_HIFI = Model((4, 6, 2, 26, 1), match=1, preset="map-hifi")
SHORT_READ = Model((8, 12, 2, 24, 1), match=2, preset="sr")
ASM5 = Model((19, 39, 3, 81, 1), match=1, preset="asm5")

STANDARD = index_by_name(
    Workload("short", 20_000_000, SHORT),
    Workload("kilo", 3_000_000, format_reads(1000, 0.05)),
    Workload("hifi", 200_000, HIFI),
    Workload("noisy6k", 6000, NOISY, model=Model((4, 6, 2))),
    Workload("noisy", 105_000, NOISY, model=Model((4, 6, 2))),
    Workload("noisy_231", 105_000, NOISY),
    Workload("noisy_532", 105_000, NOISY, model=Model((5, 3, 2))),
    Workload("noisy_preset", 105_000, NOISY, model=MAP_ONT),
    Workload("long", 1024, format_reads(100_000, 0.05)),
    Workload("ultralong", 10_000, ULTRALONG),
    Workload("ultralong_preset", 10_000, ULTRALONG, model=MAP_ONT),
    Workload("mega", 16, format_reads(1_000_000, 0.02)),
    Workload("chromosomes", 8, format_reads(50_000_000, 0.01)),
    Workload("chromosomes_asm5", 8, format_reads(50_000_000, 0.001), model=ASM5),
    Workload("illumina", 20_000 * 1000, real_set="illumina_150"),
    Workload("illumina_sr", 20_000 * 1000, real_set="illumina_150", model=SHORT_READ),
    Workload("hifi_human", 409 * 400, real_set="hifi_human"),
    Workload("hifi_preset", 409 * 400, real_set="hifi_human", model=MAP_HIFI),
    Workload("clr", 1000 * 20, real_set="clr_ecoli"),
    Workload("ont", 457 * 20, real_set="ont_klebsiella"),
    Workload("ont_preset", 457 * 20, real_set="ont_klebsiella", model=MAP_ONT),
    Workload("r10", 65 * 300, real_set="ont_r10_human"),
    Workload("r10_preset", 65 * 300, real_set="ont_r10_human", model=MAP_ONT),
    Workload("long_ont", 11, real_set="long_ont"),
    Workload("mhc_asm5", 12 * 100, real_set="asm_mhc", model=ASM5),
    Workload("one_pair", 1, SHORT),
)


def make_mapped_workload(name: str, length: int, error_rate: float, model: Model) -> Workload:
    """500 Mbp of reads from the human MHC, with the PAF of a mapper that computes no CIGARs."""
    options = format_reads(length, error_rate)
    reference = "assembly/mhc_chm13.fa.gz"
    return Workload(
        name, 500_000_000 // length, options, model=model, paf=True, reference=reference
    )


CLIFFS = index_by_name(
    Workload("10_vs_100k", 1, format_reads(100_000, 0) + " --unrelated 10"),
    Workload("2k_vs_200k", 1, format_reads(2000, 0.05) + " --indel 198000"),
    Workload("indel_start", 16, format_reads(50_000, 0.02) + " --indel 20000 --indel-at 0"),
    Workload("indel_middle", 16, format_reads(50_000, 0.02) + " --indel 20000"),
    Workload("indel_end", 16, format_reads(50_000, 0.02) + " --indel 20000 --indel-at 1"),
    Workload("unrelated_50k", 16, format_reads(50_000, 0) + " --unrelated 50000"),
    Workload("homopolymer", 64, format_reads(50_000, 0.01) + " --unit 1"),
    Workload("tandem_repeat", 64, format_reads(50_000, 0.01) + " --unit 6"),
    Workload("satellite", 64, format_reads(50_000, 0.01) + " --unit 171"),
    Workload("identical_10m", 4, format_reads(10_000_000, 0)),
    Workload("near_identical_100m", 1, format_reads(100_000_000, 0.0001)),
    Workload(
        "short_then_long", 1_000_000, SHORT, tail=Workload("", 16, format_reads(100_000, 0.05))
    ),
    Workload("kilo_50_100_1", 10_000, format_reads(1000, 0.05), model=Model((50, 100, 1))),
    Workload("noisy_1_0_1", 6000, NOISY, model=Model((1, 0, 1))),
)

WORKLOADS = (
    STANDARD
    | CLIFFS
    | index_by_name(
        Workload("ont_r10", 65 * 20, real_set="ont_r10_human"),
        Workload("kilo_iupac", 3_000_000, format_reads(1000, 0.05) + " --iupac"),
        Workload("noisy6k_iupac", 6000, NOISY + " --iupac"),
        Workload("hifi_paf", 200_000, HIFI, paf=True),
        Workload("noisy_paf", 105_000, NOISY, paf=True),
        make_mapped_workload("mapped_hifi", 15_000, 0.005, MAP_HIFI),
        make_mapped_workload("mapped_r10", 40_000, 0.02, MAP_ONT),
        make_mapped_workload("mapped_noisy", 10_000, 0.11, MAP_ONT),
    )
)

MODELS = {
    "default": Model(),
    "5,3,2": Model((5, 3, 2)),
    "edit": Model((1, 0, 1)),
    "two-piece": Model((4, 6, 2, 24, 1)),
    "infix": Model(free_ends=(0, 0, "all", "all")),
    "ends-50": Model(free_ends=(50, 50, 50, 50)),
    "bwa": Model((4, 6, 1), match=1),
    "map-ont": replace(MAP_ONT, preset=""),
    "asm5": replace(ASM5, preset=""),
}

GRID_LENGTHS = (50, 150, 1000, 10_000, 100_000, 1_000_000)
GRID_ERROR_RATES = (0, 0.01, 0.05, 0.1, 0.2, 0.4)


def make_grid_workload(length: int, error_rate: float) -> Workload:
    """Enough pairs for a similar amount of work, in bases or in wavefront cells."""
    cells = (3 * length * error_rate) ** 2 / 2
    pairs = max(1, int(min(2e8 / length, 4e10 / (cells + 1))))
    return Workload(f"{length}bp_{error_rate * 100:g}%", pairs, format_reads(length, error_rate))
