"""Putting finished outputs in a folder and removing stale ones, but never a user's file."""

import hashlib
import json
from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Self

from hmmvc_core.errors import InputError, raise_all
from hmmvc_core.files import SCRATCH_PATTERN, replacing
from hmmvc_core.hashes import file_digest
from hmmvc_core.storage.origins import Origins, origins_in

WORK = ".hmmvc"
RUN = "a run"


@dataclass
class Ledger:
    """Which files in an output folder are hmmvc's.

    A file is entered before it is written, and its earlier content is forgotten only afterwards,
    so a kill at any moment leaves no file unaccounted for.
    """

    folder: Path
    purpose: str  # Such as "a run". Publishing for another would take its files for stale ones.
    edition: int = 0  # Counts the times that outputs were published.
    complete_for: str = ""  # The hash of the outputs, once they are all in place.
    hashes: dict[str, list[str]] = field(default_factory=dict)
    origins: Origins = field(default_factory=dict)  # Of a run's models.

    @classmethod
    def of(cls, folder: Path, purpose: str = RUN) -> Self:
        path = folder / WORK / "ledger.json"
        try:
            ledger = cls(folder, **json.loads(path.read_bytes()))
        except FileNotFoundError:
            return cls(folder, purpose)
        except (TypeError, ValueError) as error:
            raise InputError(
                f"{path}: this list of hmmvc's files is damaged. Delete it and run with "
                "--overwrite, or choose another folder."
            ) from error
        if ledger.purpose != purpose:
            raise InputError(f"{folder}: it holds {ledger.purpose}. Choose another folder.")
        if not ledger.origins and ledger._is_ours("run.json"):  # A run of 0.1 has them only there.
            ledger.origins = origins_in(json.loads((folder / "run.json").read_bytes()))
        return ledger

    def edition_for(self, outputs: str) -> int:
        """The present edition if it is whole and holds these outputs, or else the next."""
        whole = all(map(self._is_ours, self.hashes))
        return self.edition + (not whole or outputs != self.complete_for)

    def check_free(self, names: Iterable[str]) -> None:
        """Refuse to go on if writing these files would overwrite someone else's."""
        raise_all(
            [
                f"{self.folder / name}: hmmvc did not make this file, or it was edited since. "
                "Move it away, or choose another output folder."
                + " Or give --overwrite."
                * (self.purpose == RUN)
                for name in names
                if (self.folder / name).exists() and not self._is_ours(name)
            ]
        )

    def publish(
        self,
        groups: Iterable[Mapping[str, bytes]],
        edition: int,
        outputs: str,
        *,
        overwrite: bool = False,
    ) -> None:
        """Make the groups of files, given by relative path, the only outputs in the folder."""
        self.edition, self.complete_for = edition, ""
        current: dict[str, list[str]] = {}
        for files in groups:
            new = {name: hashlib.sha256(content).hexdigest() for name, content in files.items()}
            changed = [name for name in files if self._hash_on_disk(name) != new[name]]
            self.check_free([] if overwrite else changed)
            self.hashes |= {name: [*self.hashes.get(name, []), new[name]] for name in files}
            self._save()
            for name in changed:
                with replacing(self.folder / name) as scratch:
                    scratch.write_bytes(files[name])
            current |= {name: [new[name]] for name in files}
        for name in self.hashes.keys() - current.keys():
            if self._is_ours(name):
                (self.folder / name).unlink()
        self._tidy_folders()
        self.hashes, self.complete_for = current, outputs
        self._save()

    def _tidy_folders(self) -> None:
        folders = {self.folder / parent for name in self.hashes for parent in Path(name).parents}
        for folder in sorted(filter(Path.is_dir, folders), reverse=True):
            for scratch in folder.glob(SCRATCH_PATTERN):
                scratch.unlink(missing_ok=True)
            if not folder.is_symlink() and not any(folder.iterdir()):
                folder.rmdir()

    def _hash_on_disk(self, name: str) -> str | None:
        return file_digest(self.folder / name) if (self.folder / name).is_file() else None

    def _is_ours(self, name: str) -> bool:
        return self._hash_on_disk(name) in self.hashes.get(name, [])

    def _save(self) -> None:
        with replacing(self.folder / WORK / "ledger.json") as scratch:
            scratch.write_text(json.dumps({k: v for k, v in asdict(self).items() if k != "folder"}))
