import gzip
import os
import shlex
from pathlib import Path

import pytest
from driver import (
    COMMAND,
    PAF_INPUT,
    PROJECT,
    parse_records,
    run_aligner,
    run_program,
    run_samtools,
)

WORKFLOW = PROJECT / "scripts/workflow"
CONFIG = ("paf=in.paf", "query=reads.fq", "target=ref.fa")

pytestmark = pytest.mark.skipif(
    bool(os.environ.get("WAVETILE_SANITIZE")), reason="shards are tested on their own"
)


def run_snakemake(*config, flags=("--cores", 2), status=0):
    env = {**os.environ, "XDG_CACHE_HOME": str(Path("cache").resolve())}
    words = ("snakemake", "-s", WORKFLOW / "Snakefile", *flags, "--config", *CONFIG, *config)
    process = run_program(*words, status=status, env=env)
    return (process.stdout + process.stderr).decode()


def test_a_failed_shard_is_retried_and_the_result_is_the_single_runs(case):
    flaky = Path("flaky aligner")
    flaky.write_text(
        "#!/bin/sh\n"
        'case "$*" in *"--shard 2/"*) mkdir failed 2>/dev/null && exit 5;; esac\n'
        f'exec {shlex.quote(COMMAND)} "$@"\n'
    )
    flaky.chmod(0o755)
    run_snakemake(
        "output=my out.paf.gz", "shards=3", "gpus=0", "options=-g 4,6,2", f"command=./{flaky}"
    )
    assert Path("failed").exists()
    gathered = gzip.decompress(Path("my out.paf.gz").read_bytes()).decode()
    assert gathered == run_aligner(*PAF_INPUT, "-g", "4,6,2")


@pytest.mark.parametrize("output", ["out.bam", "out.SAM"])
def test_sam_and_bam_are_gathered_under_one_header(case, output):
    run_snakemake(f"output={output}", "shards=2", "gpus=0", f"command={COMMAND}")
    assert parse_records(run_samtools("view", output)) == parse_records(
        run_aligner(*PAF_INPUT, "--format", "sam")
    )


def test_the_slurm_profile_plans_jobs_with_gpus(case):
    plan = run_snakemake("output=out.bam", "gpus=2", flags=("--profile", WORKFLOW / "slurm", "-np"))
    assert "gpu=2" in plan
    assert "--device 0,1 " in plan
    assert "--shard 8/8" in plan


def test_a_misspelt_key_is_refused(case):
    assert "unknown configuration key: shard" in run_snakemake("output=o.paf", "shard=2", status=1)


def test_compressed_sam_is_refused(case):
    assert "not o.sam.bgz" in run_snakemake("output=o.sam.bgz", status=1)
