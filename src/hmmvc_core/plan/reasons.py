"""Why a job has to run: how it differs from its namesake in the previous plan."""

from hmmvc_core.corpus.names import listed
from hmmvc_core.plan.job import Job, Plan


def reasons(pending: list[Job], plan: Plan, previous: Plan) -> list[str]:
    """A line for each pending job."""
    by_title = {job.title: job for job in previous.values()}
    return [
        f"{job.title}: {_reason(job, previous.get(job.name) or by_title.get(job.title), plan)}"
        for job in pending
    ]


def _reason(job: Job, before: Job | None, plan: Plan) -> str:
    if before is None:
        return "it is new"
    if before.name == job.name:
        return "it did not finish, or its output is gone"
    if job.rule == "publish":
        return "the outputs changed, or some are gone"
    keys = [key for key, value in job.settings.items() if value != before.settings.get(key)]
    kept = [stem for stem in job.files if stem in before.files]
    changes = {
        "new value of": keys,
        "added": [stem for stem in job.files if stem not in before.files],
        "removed": [stem for stem in before.files if stem not in job.files],
        "changed": [stem for stem in kept if job.files[stem].key != before.files[stem].key],
        "follows": sorted({plan[name].rule for name in set(job.upstream) - set(before.upstream)}),
    }
    found = [f"{change} {listed(names, 5)}" for change, names in changes.items() if names]
    if job.code != before.code:
        found.append("its code or a library changed")
    return "; ".join(found) or "its inputs were removed or reordered"
