"""The hmmvc command. Its modules import nothing heavy until a command runs, so help is instant."""

import os
from typing import Any

import click

from hmmvc_core.cli import experiments, fetch, info, listen, say, score, speech
from hmmvc_core.errors import InputError, explain


class _Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise  # Click ends quietly on it.
        except (InputError, OSError) as error:
            raise click.ClickException(explain(error)) from error
        except UnicodeEncodeError as error:
            raise click.ClickException(
                f"{error.object!a}: this locale cannot spell it. Use a UTF-8 locale."
            ) from error

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)


@click.group(
    cls=_Commands,
    commands=[
        experiments.demo,
        experiments.train,
        speech.convert,
        score.score,
        experiments.voice,
        say.say,
        info.info,
        experiments.init,
        experiments.run,
        experiments.clean,
        fetch.fetch,
        listen.listen,
    ],
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(package_name="hmmvc")
def hmmvc() -> None:
    """Convert one voice into another, or build a synthetic voice, with HMMs on a CPU."""


def main() -> None:
    os.environ["OPENBLAS_NUM_THREADS"] = "1"  # Before NumPy loads, or its idle threads spin.
    hmmvc()
