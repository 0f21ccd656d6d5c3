"""How the leading system stands against the others, and how far that can be trusted."""

from hmmvc_core.evaluation.significance import fewest_for_significance
from hmmvc_core.report.conditions import Condition
from hmmvc_core.report.formats import counted, joined, number, one_line
from hmmvc_core.report.metrics import JUDGED, Metric
from hmmvc_core.report.study import Study

_MAX_RIVALS = 10
_FEW_UTTERANCES = 10
_VERBS = {"better": "beats", "worse": "trails"}


def standings(study: Study) -> list[str]:
    """Name the leader, and compare it with the runner-up and with each rival."""
    if len(study.ranked) < 2 or not study.metric:
        return []
    own = study.having("system")
    sentences = []
    if len(own) > 1:
        score = _lowered(study.metric)
        sentences.append(
            f"Of this run's {len(own)} systems, {_quoted(study.leader)} leads in {score}."
        )
    runners_up = [each for each in own if each is not study.leader]
    for other in [*runners_up[:1], *study.having("rival")[:_MAX_RIVALS]]:
        sentences += _against(study, other, study.metric_against(other))
    return sentences + _judges_choices(study)


def where_leader_is(study: Study) -> list[str]:
    """Name the leader's model for each speaker pair, unless it is the run's own model.h5."""
    results = study.leader.results
    if results[0] is study.results[0]:
        return []
    seed = results[0].settings.get("seed")
    paths = [f"systems/{r.name}" for r in results if r.settings.get("seed") == seed]
    return [
        f"To use the leader, take model.h5 from {one_line(joined(paths, 'or'))}.",
        "The run's own model.h5 is the first system's.",
    ]


def scope(study: Study) -> str:
    """What the leader's scores rest on."""
    leader = study.leader
    count = leader.n_utterances
    pooled = []
    if len(speakers := leader.levels("speakers")) > 1:
        names = one_line(joined([str(name) for name in speakers]))
        pooled.append(f"{counted(len(speakers), 'speaker pair')} ({names})")
    if len(seeds := leader.levels("seed")) > 1:
        pooled.append(counted(len(seeds), "seed"))
    tested = (
        f"Scores are means over {counted(count, 'test sentence')}"
        if count
        else "Scores are of the whole test set"
    )
    return tested + (f", pooled over {joined(pooled)}." if pooled else ".")


def cautions(study: Study) -> list[str]:
    """Reasons not to take the figures at face value."""
    if not study.metric:
        return []
    sentences, n_ranked = [], len(study.ranked)
    if len(study.having("system")) > 1:
        sentences.append(
            "The leader was picked on these same test sentences, which flatters it: confirm it on "
            "others before you report its score."
        )
    if 0 < study.leader.n_utterances < _FEW_UTTERANCES:
        sentences.append(
            "With so few test sentences, the scores are rough and their intervals too narrow."
        )
    count = study.leader.grids[study.metric].n_utterances if study.leader.grids else 0
    if n_ranked > 1 and 0 < count < (
        needed := fewest_for_significance(n_ranked * (n_ranked - 1) // 2)
    ):
        sentences.append(
            f"No difference can count as clear with fewer than {needed} test sentences."
        )
    return sentences


def _against(study: Study, other: Condition, metric: Metric) -> list[str]:
    difference = study.difference(study.leader, other, metric)
    name = f"the {'rival' if other.role == 'rival' else 'runner-up'} {_quoted(other)}"
    if coverage := study.coverage(other):
        name += f" (scored {coverage})"
    if not difference:
        return [f"It shares no scored sentence with {name}."]
    size = number(abs(metric.shown(difference.interval).mean), metric.digits)
    gap = f"{size} {metric.unit}".strip()
    if difference.mark:
        sentences = [f"It {_VERBS[difference.mark]} {name} by {gap} in {_lowered(metric)}."]
    else:
        side = "ahead of" if metric.direction * difference.interval.mean > 0 else "behind"
        sentences = [f"It is {gap} {side} {name}, which could be chance."]
    judged = [study.difference(study.leader, other, each) for each in JUDGED if each is not metric]
    for mark, verb in _VERBS.items():
        if clear := [_lowered(each.metric) for each in judged if each and each.mark == mark]:
            sentences.append(f"It {verb} that system in {joined(clear)}.")
    return sentences


def _judges_choices(study: Study) -> list[str]:
    """Name any other of our systems that a judge clearly prefers, the runner-up aside."""
    own, sentences = study.having("system"), []
    for metric in JUDGED:
        best = next((each for each in study.ranking(metric) if each.role == "system"), study.leader)
        difference = None if best in own[:2] else study.difference(best, study.leader, metric)
        if difference and difference.mark == "better":
            sentences.append(f"{_quoted(best)} beats it in {_lowered(metric)}.")
    return sentences


def _quoted(condition: Condition) -> str:
    return f"“{one_line(condition.name)}”"


def _lowered(metric: Metric) -> str:
    return metric.title[0].lower() + metric.title[1:]
