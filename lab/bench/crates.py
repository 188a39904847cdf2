"""Other libraries, from the crates that bundle their C sources. They stay in build/."""

from __future__ import annotations

import hashlib
import os
import shutil
import subprocess
import tarfile
import tempfile
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from lab import build
from lab.bench.model import UnavailableError

FOLDER = build.BUILD / "peers"


@dataclass(frozen=True)
class Crate:
    name: str
    version: str
    sha256: str

    def __str__(self) -> str:
        return f"{self.name}-{self.version}"


def _cached(crate: Crate) -> Path | None:
    home = Path(os.environ.get("CARGO_HOME", Path.home() / ".cargo"))
    return next(home.glob(f"registry/cache/*/{crate}.crate"), None)


@cache
def _download(crate: Crate) -> Path | str:
    """The archive, or why there is none. Cargo knows this machine's mirrors and proxies."""
    if archive := _cached(crate):
        return archive
    if not shutil.which("cargo"):
        return "it takes cargo 1.82 or later, and there is no cargo"
    try:
        command = ("cargo", "info", f"{crate.name}@{crate.version}")
        done = subprocess.run(command, capture_output=True, text=True, timeout=180, check=False)
    except subprocess.TimeoutExpired:
        return "cargo timed out"
    errors = (line for line in done.stderr.splitlines() if line.startswith("error"))
    return _cached(crate) or f"cargo, which must be 1.82 or later, says {next(errors, 'nothing')}"


def unpack(crate: Crate) -> Path:
    """The crate's folder, fetched and verified on first use."""
    folder = FOLDER / str(crate)
    if folder.exists():
        return folder
    archive = _download(crate)
    if isinstance(archive, str):
        raise UnavailableError(f"{crate} cannot be fetched: {archive}")
    if hashlib.sha256(archive.read_bytes()).hexdigest() != crate.sha256:
        raise UnavailableError(f"{archive} does not have the pinned checksum")
    FOLDER.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=FOLDER) as scratch, tarfile.open(archive) as contents:
        contents.extraction_filter = getattr(tarfile, "data_filter", None)  # new in 3.10.12
        contents.extractall(scratch)
        (Path(scratch) / folder.name).rename(folder)
    return folder
