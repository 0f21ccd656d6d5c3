"""hmmvc listen."""

from pathlib import Path

import click

from hmmvc_core.cli import options


@click.group()
def listen() -> None:
    """Build a blind listening test, and analyse its answers."""


@listen.command()
@click.argument("systems", nargs=-1, required=True)
@options.output("TEST", "The folder for the page and its key.")
@click.option(
    "--target",
    metavar="DIR",
    type=options.PATH,
    help="The target speaker's recordings. Without them, only naturalness is asked.",
)
@click.option(
    "--sentences",
    default=24,
    show_default=True,
    type=click.IntRange(min=1),
    help="Sentences for each question, rounded to a multiple of the number of systems.",
)
@click.option(
    "--seed", default=0, show_default=True, type=click.IntRange(min=0), help="Picks the sentences."
)
def build(
    systems: tuple[str, ...], output: Path, target: Path | None, sentences: int, seed: int
) -> None:
    """Build a test of SYSTEMS: runs or folders of audio, each as PATH or NAME=PATH."""
    from hmmvc_core.listening.building import PAGE_FOLDER, build_test
    from hmmvc_core.listening.design import KEY_FILE
    from hmmvc_core.report.formats import counted, one_line

    key = build_test(systems, output, target=target, n_sentences=sentences, seed=seed)
    click.echo(
        f"Systems: {', '.join(map(one_line, key.systems))}\n"
        f"Each listener answers {counted(len(key.lists[0]), 'question')}. Number the listeners "
        f"from 1; any multiple of {len(key.lists)} is balanced.\n"
        f"Give them {click.format_filename(output / PAGE_FOLDER)}, and keep {KEY_FILE} to yourself."
    )
    if (n_sentences := len({trial.sentence for trial in key.lists[0]})) < len(key.systems):
        click.echo(
            f"Warning: the systems share only {counted(n_sentences, 'sentence')}, so no listener "
            f"rates all {len(key.systems)} on one question. Name fewer, or add sentences.",
            err=True,
        )


@listen.command()
@click.argument("test", type=options.PATH)
@click.argument("results", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path))
def analyse(test: Path, results: tuple[Path, ...]) -> None:
    """Analyse RESULTS, the files that listeners of TEST saved, or folders or ZIPs of them."""
    from hmmvc_core.listening.analysis import ANALYSIS_FOLDER, analyse_test
    from hmmvc_core.report.formats import one_line

    findings, remarks = analyse_test(test, results)
    for remark in remarks:
        click.echo(one_line(remark, 1000), err=True)
    for finding in findings:
        table = finding.scores_table()
        click.echo(f"{table.title} ({finding.warning})" if finding.warning else table.title)
        for system, mean, median, _ in table.rows:
            interval = f" ({mean.detail})" if mean.detail else ""
            click.echo(f"  {mean.text}{interval}, median {median.text:3}  {one_line(system.text)}")
        for caution in finding.cautions():
            click.echo(f"  {caution}")
    click.echo(f"See {click.format_filename(test / ANALYSIS_FOLDER / 'results.html')}")
