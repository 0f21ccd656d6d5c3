"""Running a plan in a folder, by Snakemake."""
