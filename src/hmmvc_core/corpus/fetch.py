"""Downloading CMU ARCTIC, by John Kominek and Alan W Black."""

import re
import tarfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import pooch
import requests

from hmmvc_core import progress
from hmmvc_core.errors import InputError
from hmmvc_core.storage.ledger import WORK, Ledger

ARCTIC_URL = "http://festvox.org/cmu_arctic/packed"
# The SHA-256 of each speaker's archive, as torchaudio publishes them.
CHECKSUMS = {
    "aew": "645cb33c0f0b2ce41384fdd8d3db2c3f5fc15c1e688baeb74d2e08cab18ab406",
    "ahw": "024664adeb892809d646a3efd043625b46b5bfa3e6189b3500b2d0d59dfab06c",
    "aup": "2c55bc3050caa996758869126ad10cf42e1441212111db034b3a45189c18b6fc",
    "awb": "d74a950c9739a65f7bfc4dfa6187f2730fa03de5b8eb3f2da97a51b74df64d3c",
    "axb": "dd65c3d2907d1ee52f86e44f578319159e60f4bf722a9142be01161d84e330ff",
    "bdl": "26b91aaf48b2799b2956792b4632c2f926cd0542f402b5452d5adecb60942904",
    "clb": "3f16dc3f3b97955ea22623efb33b444341013fc660677b2e170efdcc959fa7c6",
    "eey": "8a0ee4e5acbd4b2f61a4fb947c1730ab3adcc9dc50b195981d99391d29928e8a",
    "fem": "3fcff629412b57233589cdb058f730594a62c4f3a75c20de14afe06621ef45e2",
    "gka": "dc82e7967cbd5eddbed33074b0699128dbd4482b41711916d58103707e38c67f",
    "jmk": "3a37c0e1dfc91e734fdbc88b562d9e2ebca621772402cdc693bbc9b09b211d73",
    "ksp": "8029cafce8296f9bed3022c44ef1e7953332b6bf6943c14b929f468122532717",
    "ljm": "b23993765cbf2b9e7bbc3c85b6c56eaf292ac81ee4bb887b638a24d104f921a0",
    "lnh": "4faf34d71aa7112813252fb20c5433e2fdd9a9de55a00701ffcbf05f24a5991a",
    "rms": "c6dc11235629c58441c071a7ba8a2d067903dfefbaabc4056d87da35b72ecda4",
    "rxr": "1fa4271c393e5998d200e56c102ff46fcfea169aaa2148ad9e9469616fbfdd9b",
    "slp": "54345ed55e45c23d419e9a823eef427f1cc93c83a710735ec667d068c916abf1",
    "slt": "7c173297916acf3cc7fcab2713be4c60b27312316765a90934651d367226b4ea",
}
_WANTED = re.compile(r"\w+/(?:wav/(\w+\.wav)|etc/(txt\.done\.data)|(COPYING))")


def fetch_arctic(speakers: Sequence[str], folder: Path, mirror: str | None = None) -> list[Path]:
    """Return each speaker's folder of recordings and prompts, downloading those not yet whole."""
    if unknown := [speaker for speaker in speakers if speaker not in CHECKSUMS]:
        raise InputError(
            f"{', '.join(unknown)}: ARCTIC has no such speaker. Choose from {', '.join(CHECKSUMS)}."
        )
    for speaker in speakers:
        ledger, checksum = Ledger.of(folder / speaker, "a corpus"), CHECKSUMS[speaker]
        if (edition := ledger.edition_for(checksum)) != ledger.edition:
            url = f"{(mirror or ARCTIC_URL).rstrip('/')}/cmu_us_{speaker}_arctic.tar.bz2"
            with progress.bar(f"Download {speaker}") as on_progress:
                archive = _download(url, checksum, ledger.folder / WORK, _Meter(on_progress))
            with progress.bar(f"Unpack {speaker}"):
                ledger.publish([_unpack(archive)], edition, checksum)
            archive.unlink()
    return [folder / speaker for speaker in speakers]


@dataclass
class _Meter:
    """What pooch expects of a progress bar."""

    on_progress: Callable[[int, int], None]
    total: int = 0
    done: int = 0

    def update(self, n_bytes: int) -> None:
        self.done += n_bytes
        self.on_progress(self.done, max(self.total, self.done))

    def reset(self) -> None:
        self.done = 0

    def close(self) -> None:
        """The bar goes when its block ends."""


def _download(url: str, checksum: str, folder: Path, meter: _Meter) -> Path:
    pooch.get_logger().setLevel("WARNING")
    downloader = pooch.HTTPDownloader(progressbar=meter, chunk_size=2**16)
    try:
        return Path(pooch.retrieve(url, checksum, "archive.tar.bz2", folder, downloader=downloader))
    except requests.RequestException as error:
        cause = type(error).__name__ if error.response is None else error.response.status_code
        raise InputError(
            f"{url}: the download failed ({cause}). Check the connection and try again, or give "
            "another address with --mirror."
        ) from error
    except ValueError as error:
        raise InputError(
            f"{url}: its checksum is not the published one, so it was discarded. Try again, or "
            "give another address with --mirror."
        ) from error


def _unpack(archive: Path) -> dict[str, bytes]:
    """The wanted files by their bare names. No path or link in the archive is ever followed."""
    files = {}
    with tarfile.open(archive, "r:bz2") as tar:
        for member in tar:
            wanted = member.isfile() and _WANTED.fullmatch(member.name.removeprefix("./"))
            if wanted and (file := tar.extractfile(member)):
                files["".join(wanted.groups(""))] = file.read()
    return files
