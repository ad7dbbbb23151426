"""Prints the table of docs/formats.md that compares wavetile with minimap2's own alignments.

It needs minimap2, samtools, bcftools and sniffles on the PATH, WAVETILE_COMMAND and WAVETILE_DATA,
and writes its files to the current directory.
"""

import gzip
import os
import random
import re
from pathlib import Path

from driver import (
    parse_cigar,
    parse_records,
    parse_rows,
    parse_tags,
    run_samtools,
    run_shell,
    sum_lengths,
)
from simulation import (
    format_fasta,
    format_table,
    make_random_bases,
    mutate_bases,
    reverse_complement,
)

DATA = Path(os.environ["WAVETILE_DATA"])
REGION = slice(1_000_000, 2_000_000)
INDEL_REGION_LENGTH = 200_000  # bcftools calls indels slowly on long reads.
BLOCK_LENGTH = 25_000  # Each block has one structural variant.
SMALL_VARIANT_SPACING = 500
READ_LENGTH = 12_000
COVERAGE = 18
MAX_BREAKPOINT_ERROR = 300
VCF_HEADER = (
    "##fileformat=VCFv4.2\n##contig=<ID=mhc>\n#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\n"
)


def simulate_sample(rng, reference):
    """A haploid sample, its small variants as VCF fields, and its (type, start, end) triples."""
    pieces, small, structural = [], [], []
    for number, start in enumerate(range(0, len(reference), BLOCK_LENGTH)):
        block = list(reference[start : start + BLOCK_LENGTH])
        begin = BLOCK_LENGTH // 2
        end = begin + rng.randint(300, 3000)
        for index in range(SMALL_VARIANT_SPACING // 2, BLOCK_LENGTH, SMALL_VARIANT_SPACING):
            if begin - 20 < index < end + 20:
                continue
            old = block[index]
            new = rng.choice("ACGT".replace(old, ""))
            if rng.random() < 0.2:
                length = rng.randint(1, 8)
                deletion = "".join(block[index : index + length + 1]), old
                old, new = rng.choice((deletion, (old, old + make_random_bases(rng, length))))
            small.append((start + index + 1, old, new))
            block[index : index + len(old)] = [new] + [""] * (len(old) - 1)
        kind = ("DEL", "INS", "INV", "DUP")[number % 4]
        bases = "".join(block[begin:end])
        replacement = {
            "DEL": "",
            "INS": make_random_bases(rng, len(bases)) + bases,
            "INV": reverse_complement(bases),
            "DUP": bases * 2,
        }[kind]
        structural.append((kind, start + begin, start + end))
        pieces += [*block[:begin], replacement, *block[end:]]
    return "".join(pieces), small, structural


def write_reads(rng, sample, error_rate):
    quality = "5" if error_rate > 0.01 else "?"
    with Path("reads.fq").open("w") as reads:
        for number in range(COVERAGE * len(sample) // READ_LENGTH):
            start = rng.randrange(1000 - READ_LENGTH, len(sample) - 1000)
            bases = mutate_bases(rng, sample[max(start, 0) : start + READ_LENGTH], error_rate)
            bases = rng.choice((bases, reverse_complement(bases)))
            reads.write(f"@r{number}\n{bases}\n+\n{quality * len(bases)}\n")


def read_vcf(command):
    rows = parse_rows(run_shell(command).stdout.decode())
    return [row for row in rows if not row[0].startswith("#")]


def normalize_variants(command):
    rows = read_vcf(f"{command} | bcftools norm -m- -f ref.fa")
    return {(row[1], row[3], row[4]) for row in rows}


def count_unaligned_bases():
    masks = {}
    for record in parse_records(run_samtools("view", "-F", "0x100", "out.bam")):
        length = sum_lengths(record.cigar, "MI=XSH") or len(record.bases)
        mask = masks.setdefault(record.name, bytearray(length))
        if not record.flag & 4:
            clip, kind = parse_cigar(record.cigar)[-1 if record.flag & 16 else 0]
            start, count = clip * (kind in "SH"), sum_lengths(record.cigar, "MI=X")
            mask[start : start + count] = b"\1" * count
    return sum(mask.count(0) for mask in masks.values())


def is_same_variant(call, variant):
    """A tandem duplication may be called as an insertion anywhere in it."""
    kind, begin, end = variant
    kinds, last = (("DUP", "INS"), end) if kind == "DUP" else ((kind,), begin)
    return (
        call[0] in kinds and begin - MAX_BREAKPOINT_ERROR <= call[1] <= last + MAX_BREAKPOINT_ERROR
    )


def judge_reads(command, true_small, true_structural, calls_indels):
    run_shell(f"{command} | samtools sort -o out.bam; samtools index out.bam")
    results = {}
    runs = [("SNVs", "-I", REGION.stop), ("indels", "-X pacbio-ccs", INDEL_REGION_LENGTH)]
    for name, options, end in runs[: 1 + calls_indels]:
        calls = normalize_variants(
            f"bcftools mpileup {options} -B -r mhc:1-{end} -Ou -f ref.fa out.bam"
            " | bcftools call -mv --ploidy 1"
        )
        called, true = (
            {v for v in vs if int(v[0]) <= end and (len(v[1]) == len(v[2])) == (name == "SNVs")}
            for vs in (calls, true_small)
        )
        results[f"{name} found of {len(true)}; false"] = (
            f"{len(called & true)}; {len(called - true)}"
        )
    rows = read_vcf("sniffles -i out.bam -v sv.vcf --allow-overwrite -t 1 >&2; cat sv.vcf")
    calls = [(re.search(r"SVTYPE=(\w+)", row[7])[1], int(row[1])) for row in rows]
    found = sum(any(is_same_variant(c, v) for c in calls) for v in true_structural)
    false = sum(not any(is_same_variant(c, v) for v in true_structural) for c in calls)
    results[f"structural variants found of {len(true_structural)}; false"] = f"{found}; {false}"
    results["unaligned read bases"] = count_unaligned_bases()
    return results


def judge_methylation(command):
    def describe_read(record):
        bases = reverse_complement(record.bases) if record.flag & 16 else record.bases
        return record.name, bases, record.tags.get("MM"), record.tags.get("ML")

    run_shell(f"{command} | samtools sort -o out.bam")
    reads = {describe_read(r) for r in parse_records(run_samtools("view", "mods.bam"))}
    records = parse_records(run_samtools("view", "-F", "0x100", "out.bam"))
    intact = sum(describe_read(record) in reads for record in records)
    return {
        "records with their MM, ML and bases": f"{intact} of {len(records)}",
        "unaligned read bases": count_unaligned_bases(),
    }


def list_differences(command):
    """The target spans of the primary lines, and each difference as (position, cs operator)."""
    spans, differences = [], []
    for row in parse_rows(run_shell(command).stdout.decode()):
        if row[4] == "*" or "tp:A:S" in row:
            continue
        position = int(row[7])
        spans.append(range(position, int(row[8])))
        for operator, text in re.findall(r"([:*+-])(\w+)", parse_tags(row[12:])["cs"]):
            if operator == ":":
                position += int(text)
            else:
                differences.append((position, operator))
                position += {"*": 1, "+": 0, "-": len(text)}[operator]
    return spans, differences


def judge_assembly(own, both):
    def format_counts(differences):
        snv_count = sum(operator == "*" for _, operator in differences)
        return f"{snv_count}; {len(differences) - snv_count}"

    shared = [d for d in own[1] if all(any(d[0] in span for span in spans) for spans, _ in both)]
    return {
        "reference bases covered": len(set().union(*own[0])),
        "SNVs; indels": format_counts(own[1]),
        "SNVs; indels, where both align": format_counts(shared),
    }


def print_rows(title, judge, subjects, *arguments):
    peer, own = (judge(subject, *arguments) for subject in subjects)
    for name in peer:
        print(f"| {title} | {name} | {peer[name]} | {own[name]} |", flush=True)
        title = ""


def main():
    rng = random.Random(1)
    chm13, hg002 = (DATA / f"assembly/mhc_{name}.fa.gz" for name in ("chm13", "hg002_1"))
    lines = gzip.decompress(chm13.read_bytes()).decode().splitlines()
    reference = "".join(lines[1:]).upper()[REGION]
    Path("ref.fa").write_text(format_fasta({"mhc": reference}))
    sample, small, structural = simulate_sample(rng, reference)
    Path("truth.vcf").write_text(
        VCF_HEADER + format_table(["mhc", p, ".", r, a, *"..."] for p, r, a in small)
    )
    small = normalize_variants("cat truth.vcf")

    print("| Input | Measure | minimap2 | wavetile |\n|---|---|---|---|")
    for error_rate, preset in ((0.004, "map-hifi"), (0.06, "map-ont")):
        write_reads(rng, sample, error_rate)
        commands = (
            f"minimap2 -ax {preset} ref.fa reads.fq",
            f"minimap2 -x {preset} --paf-no-hit ref.fa reads.fq"
            " | wfa.affine.gpu --paf - -Q reads.fq -T ref.fa --format bam",
        )
        print_rows(
            f"Reads, {error_rate:.1%} errors",
            judge_reads,
            commands,
            small,
            structural,
            error_rate < 0.01,
        )

    Path("mods.bam").write_bytes((DATA / "methylation/mods_hifi.unaligned.bam").read_bytes())
    target = DATA / "methylation/mods_ref.fa.gz"
    commands = (
        f"samtools fastq -T MM,ML mods.bam | minimap2 -ayY -x map-hifi {target} -",
        f"samtools fastq mods.bam | minimap2 -x map-hifi --paf-no-hit {target} -"
        f" | wfa.affine.gpu --paf - -Q mods.bam -T {target} --preset map-hifi --format bam",
    )
    print_rows("Real HiFi reads", judge_methylation, commands)

    commands = (
        f"minimap2 -cx asm5 --cs {chm13} {hg002}",
        f"minimap2 -x asm5 {chm13} {hg002}"
        f" | wfa.affine.gpu --paf - -Q {hg002} -T {chm13} --preset asm5 --cs",
    )
    alignments = [list_differences(command) for command in commands]
    print_rows("Two MHC haplotypes", judge_assembly, alignments, alignments)


if __name__ == "__main__":
    main()
