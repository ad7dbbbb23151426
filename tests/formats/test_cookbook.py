import gzip
import re
from pathlib import Path

import pytest
from driver import PROJECT, parse_records, parse_rows, parse_tags, run_samtools, run_shell
from simulation import Case, format_fasta, format_fastq, mutate_bases, reverse_complement

RECIPES = re.findall(
    r"^## (.*?)\n.*?^```sh\n(.*?)^```", (PROJECT / "docs/cookbook.md").read_text(), re.S | re.M
)


@pytest.mark.parametrize("script", [s for _, s in RECIPES], ids=[title for title, _ in RECIPES])
def test_recipe_writes_alignments(script):
    case = Case(seed=7, reads=20, length=600)
    case.write()
    case.write_pairs()
    amplicon = case.targets["chr1"][:1500]
    copies = {f"copy{i}": mutate_bases(case.rng, amplicon[50 * i :], 0.03) for i in range(4)}
    Path("amplicon.fa").write_text(format_fasta({"amplicon": amplicon}))
    Path("amplicon_reads.fq").write_text(format_fastq(copies))
    Path("reads.fq.gz").write_bytes(gzip.compress(format_fastq(case.reads | copies).encode()))
    run_samtools("import", "-0", "reads.fq", "-o", "reads.bam")
    contigs = {name: mutate_bases(case.rng, bases, 0.001) for name, bases in case.targets.items()}
    Path("assembly.fa").write_text(format_fasta(contigs))
    run_shell("minimap2 -a ref.fa reads.fq | samtools sort -o aligned.bam")
    if "paired.bam" in script:
        fragments = dict.fromkeys("ab", amplicon[:400])
        Path("r1.fq").write_text(format_fastq({n: f[:150] for n, f in fragments.items()}))
        Path("r2.fq").write_text(
            format_fastq({n: reverse_complement(f)[:150] for n, f in fragments.items()})
        )
        run_shell(
            "minimap2 -ax sr ref.fa r1.fq r2.fq | samtools fixmate -m - - |"
            "samtools sort -o paired.bam"
        )

    run_shell(script)

    result = re.findall(r"(?:-o|>) (\S+)", script)[-1]
    if result.endswith(".bam"):
        cigars = [record.cigar for record in parse_records(run_samtools("view", "-F", 4, result))]
    else:
        data = Path(result).read_bytes()
        text = (gzip.decompress(data) if result.endswith(".gz") else data).decode()
        cigars = [parse_tags(line[12:])["cg"] for line in parse_rows(text) if line[4] != "*"]
    assert cigars
    assert all("=" in cigar for cigar in cigars)
