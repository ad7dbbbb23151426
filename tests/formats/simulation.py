"""Small inputs with known answers, and a scorer that shares nothing with the aligner."""

import random
from pathlib import Path

from driver import parse_cigar

COMPLEMENT = str.maketrans("ACGTURYKMBVDHacgturykmbvdh", "TGCAAYRMKVBHDtgcaayrmkvbhd")


def reverse_complement(bases):
    return bases.translate(COMPLEMENT)[::-1]


def make_random_bases(rng, count):
    return "".join(rng.choices("ACGT", k=count))


def mutate_bases(rng, bases, rate):
    def mutate_base(base):
        return rng.choice(
            ("", rng.choice("ACGT"), base + make_random_bases(rng, rng.randint(1, 3)))
        )

    return "".join(mutate_base(base) if rng.random() < rate else base for base in bases)


def wrap_lines(text, width):
    return "".join(text[i : i + width] + "\n" for i in range(0, len(text), width))


def format_fasta(sequences, width=60):
    return "".join(f">{name} note\n{wrap_lines(bases, width)}" for name, bases in sequences.items())


def make_qualities(bases):
    return "".join(chr(33 + (31 + 7 * i) % 94) for i in range(len(bases)))


def format_fastq(sequences, width=10**9):
    return "".join(
        f"@{name} note\n{wrap_lines(bases, width)}+\n{wrap_lines(make_qualities(bases), width)}"
        for name, bases in sequences.items()
    )


def format_table(lines):
    return "".join("\t".join(map(str, line)) + "\n" for line in lines)


def write_single_line_inputs(query, target, strand="+", name="q", target_name="t"):
    """Writes the inputs for one PAF line that spans both sequences."""
    Path("reads.fq").write_text(format_fastq({name: query}))
    Path("ref.fa").write_text(format_fasta({target_name: target}))
    spans = [len(query), 0, len(query), strand, target_name, len(target), 0, len(target)]
    Path("in.paf").write_text(format_table([[name, *spans, 0, 0, 60]]))


MAP_ONT = {"match": 2, "mismatch": 4, "gaps": ((4, 2), (24, 1))}


def rescore_cigar(cigar, query, target, mismatch=2, gaps=((3, 1),), match=0):
    """The score of a SAM CIGAR, which must be valid for both sequences."""
    score = i = j = 0
    for length, kind in parse_cigar(cigar):
        if kind in "ID":
            score -= min(opening + length * extension for opening, extension in gaps)
        else:
            columns = zip(query[i : i + length], target[j : j + length], strict=True)
            equal = sum(a == b for a, b in columns)
            assert kind == "M" or equal == (length if kind == "=" else 0)
            score += match * equal - mismatch * (length - equal)
        i += length * (kind != "D")
        j += length * (kind != "I")
    assert (i, j) == (len(query), len(target))
    return score


def extract_spans(line, reads, targets):
    """The query and target that a PAF line names."""
    query = reads[line[0]][int(line[2]) : int(line[3])]
    target = targets[line[5]][int(line[7]) : int(line[8])]
    return (reverse_complement(query) if line[4] == "-" else query), target


class Case:
    """Reads on both strands with clipped ends; some chimeric, with a secondary, or unmapped."""

    def __init__(self, seed, reads=40, length=300):
        self.rng = rng = random.Random(seed)
        self.targets = {
            name: make_random_bases(rng, 20 * length) for name in ("chr2", "chr1", "chrM")
        }
        self.reads = {}
        self.lines = []
        for number in range(reads):
            name = f"read{number}"
            bases = make_random_bases(rng, rng.randint(1, 20))
            parts = []
            for _ in range((1, 1, 3, 0, 2)[number % 5]):
                target = rng.choice(list(self.targets))
                begin = rng.randrange(18 * length)
                end = begin + rng.randint(length // 2, 2 * length)
                part = mutate_bases(rng, self.targets[target][begin:end], 0.05)
                strand = rng.choice("+-")
                query = [len(bases), len(bases) + len(part), strand]
                parts.append([*query, target, 20 * length, begin, end, 1, 1, rng.randint(0, 60)])
                bases += reverse_complement(part) if strand == "-" else part
            self.reads[name] = bases = bases + make_random_bases(rng, rng.randint(0, 20))
            lines = [[name, len(bases), *part, "tp:A:P", "cm:i:7"] for part in parts]
            if number % 5 == 2:
                lines[1][12] = "tp:A:S"
            self.lines += lines or [[name, len(bases), 0, 0, "*", "*", *[0] * 6, "rl:i:0"]]

    def write(self):
        Path("ref.fa").write_text(format_fasta(self.targets))
        Path("reads.fq").write_text(format_fastq(self.reads))
        Path("in.paf").write_text(format_table(self.lines))

    def pairs(self):
        return [
            extract_spans(line, self.reads, self.targets) for line in self.lines if line[4] != "*"
        ]

    def write_pairs(self):
        """Writes the mapped spans as pairs.seq, as q.fq with t.fa, and interleaved as both.fa."""
        pairs = list(enumerate(self.pairs()))
        Path("pairs.seq").write_text("".join(f">{q}\n<{t}\n" for _, (q, t) in pairs))
        Path("q.fq").write_text(format_fastq({f"q{i}": q for i, (q, _) in pairs}))
        Path("t.fa").write_text(format_fasta({f"t{i}": t for i, (_, t) in pairs}))
        Path("both.fa").write_text(
            "".join(format_fasta({f"q{i}": q, f"t{i}": t}) for i, (q, t) in pairs)
        )
