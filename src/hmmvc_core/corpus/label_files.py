"""Label files on disk."""

from collections.abc import Mapping
from pathlib import Path

from hmmvc_core.errors import InputError, explain
from hmmvc_core.files import read_text
from hmmvc_core.labels.hts import Label, is_master_label_file, parse_label, parse_labels

LABEL_SUFFIXES = frozenset({".lab", ".mlf"})
# No stem starts with a slash, so this name can stand beside stems among a job's files.
QUESTIONS = "/questions"


def read_labels(paths: Mapping[str, Path]) -> tuple[dict[str, tuple[Path, Label]], list[str]]:
    """Return each stem's file and label, master label files' too, and any problems."""
    found: dict[str, tuple[Path, Label]] = {}
    problems = []
    for own_stem, path in paths.items():
        try:
            text = read_text(path)
            is_master = is_master_label_file(text)
            labels = (
                parse_labels(text, str(path))
                if is_master
                else {own_stem: parse_label(text, str(path))}
            )
        except (InputError, OSError) as error:
            problems.append(explain(error))
            continue
        for stem, label in labels.items():
            if stem in found:
                problems.append(f"{found[stem][0]} and {path} both label {stem}. Remove one.")
            found[stem] = path, label
    return found, problems
