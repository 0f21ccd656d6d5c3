"""What the decision trees ask."""

from collections import defaultdict
from collections.abc import Sequence

from hmmvc_core.report.contents import TreeView
from hmmvc_core.report.formats import Cell, Table

_N_QUESTIONS = 15


def questions_table(trees: Sequence[TreeView]) -> Table:
    """The questions that split the most nodes, over all trees."""
    gains = defaultdict(list)
    for tree in trees:
        for node in tree.nodes:
            if node.question is not None:
                gains[node.question].append(node.gain)
    ranked = sorted(gains.items(), key=lambda item: (-len(item[1]), -sum(item[1])))
    return Table(
        name="questions",
        title="Most used questions",
        caption="Over all of the main voice's trees. Gains are in training log probability.",
        header=["Question", "Splits", "Gain (nats)"],
        rows=[
            [Cell(question), Cell(f"{len(splits):,}"), Cell(f"{sum(splits):,.0f}")]
            for question, splits in ranked[:_N_QUESTIONS]
        ],
    )
