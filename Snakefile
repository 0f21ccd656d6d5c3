# hmmvc: recordings -> features -> alignment -> HMM -> mapping -> speech -> scores -> report.
# An output is named by a hash of its inputs, settings and code, so content alone decides what runs.


# Snakemake merges configs, so the demo's must stay out of anyone else's.
if not {"conversion", "voice", "planned"} & set(config) and not workflow.configfiles:

    configfile: "config.yaml"


# The paths in a config file are relative to it; those that a module is given, to the workdir.
IS_MODULE = workflow.snakefile != workflow.main_snakefile
CONFIG_FILE = workflow.configfiles[-1] if workflow.configfiles and not IS_MODULE else None


include: "workflow/rules/common.smk"
include: "workflow/rules/features.smk"
include: "workflow/rules/conversion.smk"
include: "workflow/rules/voice.smk"
include: "workflow/rules/results.smk"


onstart:
    jobs.start()


rule all:
    default_target: True
    input:
        ancient(jobs.goal),
