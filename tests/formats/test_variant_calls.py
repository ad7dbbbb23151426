"""The README's pipeline against `minimap2 -a`, judged by bcftools' calls on a simulated sample."""

import random
from pathlib import Path

import pytest
from driver import parse_records, parse_rows, run_samtools, run_shell, sum_lengths
from simulation import format_fasta, make_random_bases, mutate_bases, reverse_complement

BLOCK_LENGTH = 3000
READ_LENGTH = 4000
COVERAGE = 16


def simulate_sample(rng):
    """A reference, a sample with a structural variant in most blocks, and its SNVs."""
    edits = [
        lambda bases: bases,
        reverse_complement,
        lambda bases: "",
        lambda bases: bases + make_random_bases(rng, 400),
        lambda bases: bases * 2,
        lambda bases: bases[:100] + reverse_complement(bases[100:]),
        lambda bases: bases,
    ]
    reference, sample, snvs = "", "", set()
    for edit in edits:
        block = make_random_bases(rng, BLOCK_LENGTH)
        bases = list(block)
        for index in range(150, BLOCK_LENGTH, 300):
            if not 1000 <= index < 1800:
                bases[index] = rng.choice("ACGT".replace(block[index], ""))
                snvs.add((len(reference) + index + 1, bases[index]))
        reference += block
        sample += "".join(bases[:1000]) + edit(block[1000:1800]) + "".join(bases[1800:])
    return reference, sample, snvs


def write_reads(rng, sample, error_rate):
    quality = "5" if error_rate > 0.01 else "?"
    with Path("reads.fq").open("w") as reads:
        starts = range(500 - READ_LENGTH, len(sample) - 500, READ_LENGTH // COVERAGE)
        for number, start in enumerate(starts):
            bases = mutate_bases(rng, sample[max(start, 0) : start + READ_LENGTH], error_rate)
            bases = rng.choice((bases, reverse_complement(bases)))
            reads.write(f"@r{number}\n{bases}\n+\n{quality * len(bases)}\n")


def call_snvs(mapping_command):
    """The SNVs that bcftools calls, and the number of aligned read bases."""
    calls = run_shell(
        f"{mapping_command} | samtools sort -o out.bam;"
        "bcftools mpileup -B -I -Ou -f ref.fa out.bam | bcftools call -mv --ploidy 1"
    ).stdout.decode()
    snvs = {(int(row[1]), row[4]) for row in parse_rows(calls) if not row[0].startswith("#")}
    records = parse_records(run_samtools("view", "-F", "0x100", "out.bam"))
    return snvs, sum(sum_lengths(record.cigar, "M=XI") for record in records)


@pytest.mark.parametrize(("error_rate", "preset"), [(0.004, "map-hifi"), (0.06, "map-ont")])
def test_calls_are_no_worse_than_from_minimap2(error_rate, preset):
    rng = random.Random(14)
    reference, sample, true_snvs = simulate_sample(rng)
    Path("ref.fa").write_text(format_fasta({"chr": reference}))
    write_reads(rng, sample, error_rate)

    peer_snvs, peer_bases = call_snvs(f"minimap2 -a -x {preset} ref.fa reads.fq")
    pipeline = (
        f"minimap2 -x {preset} --paf-no-hit ref.fa reads.fq"
        " | wfa.affine.gpu --paf - -Q reads.fq -T ref.fa -x --format bam"
    )
    snvs, aligned_bases = call_snvs(pipeline)
    assert len(snvs - true_snvs) <= len(peer_snvs - true_snvs)
    assert len(snvs & true_snvs) >= len(peer_snvs & true_snvs) > 0.9 * len(true_snvs)
    assert aligned_bases >= 0.995 * peer_bases
    if error_rate < 0.01:  # The sample must be one on which unsplit spans go wrong.
        assert len(call_snvs(pipeline + " --keep-spans")[0] - true_snvs) > 100
