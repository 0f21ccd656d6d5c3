from hmmvc_core.pipeline.rules import Jobs

jobs = Jobs(config, CONFIG_FILE, workflow.cores)
WORK = jobs.work
