# For Snakemake 7. Later versions read config.v8+.yaml.
slurm: true
jobs: 64
latency-wait: 60
rerun-incomplete: true
keep-going: true
# Snakemake 7 does not pass the gpu resource on, so keep this equal to the workflow's gpus.
set-resources:
  - align:slurm_extra=--gpus=1
