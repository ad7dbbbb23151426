import os
from pathlib import Path

import pytest
from simulation import Case


@pytest.fixture(autouse=True)
def _use_temporary_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def case():
    """ref.fa, reads.fq and in.paf in the current directory."""
    case = Case(seed=1)
    case.write()
    return case


@pytest.fixture
def pipeline():
    """Links to real reads, their reference and their approximate mappings."""
    if "WAVETILE_DATA" not in os.environ:
        pytest.skip("WAVETILE_DATA is not set")
    directory = Path(os.environ["WAVETILE_DATA"]) / "pipeline"
    for link, name in (
        ("reads.fq.gz", "reads.fastq.gz"),
        ("ref.fa", "ref.fasta"),
        ("in.paf", "approx.paf"),
    ):
        Path(link).symlink_to(directory / name)
