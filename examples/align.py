import wavetile

aligner = wavetile.Aligner(penalties=(2, 3, 1), cigar=True)
for alignment in aligner.align(["GATTACA", "ACGTACGT"], ["GATCACA", "ACGTTTACGT"]):
    print(alignment.score, alignment.cigar, sep="\t")
