"""A voice's decision trees, for the page to unfold, and the questions that they ask most."""

from collections import defaultdict
from collections.abc import Sequence
from typing import TYPE_CHECKING

from hmmvc_core.report.contents import NamedTree
from hmmvc_core.report.formats import Cell, Table, one_line
from hmmvc_core.report.glossary import explain

if TYPE_CHECKING:
    from hmmvc_core.arhmm.trees import Branch

_N_QUESTIONS = 15


def trees_data(trees: Sequence[NamedTree]) -> dict[str, object]:
    """Return what trees.js reads.

    A leaf is [count], and a split [count, question, gain, yes], with its "no" after its "yes".
    """
    questions: dict[str, int] = {}

    def nodes(root: "Branch") -> list[list[int]]:
        rows, next_child = [], 1
        for node in _breadth_first(root):
            rows.append([round(node.frames)])
            if node.question is not None:
                question = questions.setdefault(node.question, len(questions))
                rows[-1] += [question, round(node.gain), next_child]
                next_child += 2
        return rows

    return {
        "trees": [
            {"name": tree.name, "unit": tree.unit, "nodes": nodes(tree.root)} for tree in trees
        ],
        "questions": [[one_line(name), one_line(explain(name))] for name in questions],
    }


def questions_table(trees: Sequence[NamedTree]) -> Table:
    """The questions that split the most nodes, over all trees."""
    gains = defaultdict(list)
    for tree in trees:
        for node in _breadth_first(tree.root):
            if node.question is not None:
                gains[node.question].append(node.gain)
    ranked = sorted(gains.items(), key=lambda item: (-len(item[1]), -sum(item[1])))
    return Table(
        name="questions",
        title="Most used questions",
        caption="Over all of the voice's trees. Gains are in training log probability.",
        header=["Question", "Splits", "Gain (nats)"],
        rows=[
            [
                Cell(question, explain(question)),
                Cell(f"{len(splits):,}"),
                Cell(f"{sum(splits):,.0f}"),
            ]
            for question, splits in ranked[:_N_QUESTIONS]
        ],
    )


def _breadth_first(root: "Branch") -> list["Branch"]:
    nodes = [root]
    for node in nodes:
        nodes += filter(None, (node.yes, node.no))
    return nodes
