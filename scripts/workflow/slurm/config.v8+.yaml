# For Snakemake 8 and later, with snakemake-executor-plugin-slurm.
executor: slurm
jobs: 64
latency-wait: 60
rerun-incomplete: true
keep-going: true
